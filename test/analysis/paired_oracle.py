"""Writes paired-oracle.json, the values that families.test.ts expects."""

import json
from pathlib import Path

from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

PAIRS = [(0, 0), (0, 1), (5, 5), (20, 5), (0, 30), (499, 560), (15000, 15300)]
FAMILIES = [[0.03], [0.04, 0.01], [0.02, 0.02, 0.0, 0.9], [0.011, 0.01, 0.4, 0.3, 1.0]]

expected = {
    "mcnemar": [
        {"wins": b, "losses": c, "p": float(mcnemar([[0, b], [c, 0]], exact=True).pvalue)}
        for b, c in PAIRS
    ],
    "holm": [{"p": p, "adjusted": list(multipletests(p, method="holm")[1])} for p in FAMILIES],
    "exact_39_of_40_at_a_third_of_the_risk": proportion_confint(39, 40, 0.05 / 3, "beta")[0],
}
Path(__file__).with_name("paired-oracle.json").write_text(json.dumps(expected) + "\n")
