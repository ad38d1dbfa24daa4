"""Writes oracle.json, the values that oracle.test.ts expects: python test/stats/oracle.py"""

import json
from fractions import Fraction
from math import ceil
from pathlib import Path

import numpy as np
from scipy.stats import binom, binomtest, norm
from sklearn.metrics import roc_auc_score

rng = np.random.default_rng(7)


def interval(hits, trials, level, method):
    return list(binomtest(hits, trials).proportion_ci(level, method))


def ece(percents, right, bins):
    """In exact fractions, so that no bin edge depends on float error."""
    gaps = [Fraction(0)] * bins
    for percent, hit in zip(percents.tolist(), right.tolist()):
        probability = Fraction(percent, 100)
        gaps[max(0, ceil(probability * bins) - 1)] += hit - probability
    return float(sum(map(abs, gaps)) / len(right))


def escalation(percents, right, fallback, points):
    """Tries every threshold, in whole numbers."""
    return min(
        float(np.mean(percents < threshold))
        for threshold in range(102)
        if 100 * np.where(percents < threshold, fallback, right).sum()
        >= 100 * fallback.sum() - points * len(right)
    )


def sample(rows, step):
    percents = rng.integers(0, 100 // step + 1, rows) * step
    right = (rng.random(rows) < 0.3 + percents / 160).astype(int)
    fallback = (rng.random(rows) < 0.85).astype(int)
    weights = rng.multinomial(rows, np.full(rows, 1 / rows))
    p, r, f = (np.repeat(column, weights) for column in (percents, right, fallback))
    return {
        "scores": (percents / 100).tolist(),
        "right": right.tolist(),
        "fallbackRight": fallback.tolist(),
        "weights": weights.tolist(),
        "auroc": roc_auc_score(r, p) if len(set(r)) == 2 else None,
        "quantiles": np.quantile(p / 100, [0.5, 0.95, 0.99]).tolist(),
        "ece": [ece(p, r, bins) for bins in (10, 15, 25)],
        "escalation": [escalation(p, r, f, points) for points in (0, 5, 10)],
    }


counts = [(0, 1, 0.95), (10, 10, 0.95), (174, 200, 0.95), (3, 50, 0.9), (2900, 3080, 0.999)]
oracle = {
    "proportions": [
        {
            "arguments": case,
            "wilson": interval(*case, "wilson"),
            "exact": interval(*case, "exact"),
            "z": norm.ppf((1 + case[2]) / 2),
            "cdf": binom.cdf(case[0], case[1], 0.94),
        }
        for case in counts
    ],
    "samples": [sample(*case) for case in [(1, 1), (2, 50), (20, 20), (60, 4), (100, 1)]],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(oracle) + "\n")
