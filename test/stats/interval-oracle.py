"""Writes interval-oracle.json from SciPy and statsmodels: python test/stats/interval-oracle.py"""

import json
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy import optimize, special, stats

rng = np.random.default_rng(4)


def tango(wins, losses, n, level):
    """Inverts the score test, solving the likelihood equation numerically."""

    def score(d):
        def slope(q):
            return wins / (q + d) + losses / q - 2 * (n - wins - losses) / (1 - 2 * q - d)

        low, high = max(0, -d) + 1e-15, (1 - d) / 2 - 1e-15
        q = low if slope(low) <= 0 else optimize.brentq(slope, low, high, xtol=1e-15)
        return (wins - losses - n * d) / np.sqrt(n * (2 * q + d * (1 - d)))

    z, seen = stats.norm.ppf((1 + level) / 2), (wins - losses) / n
    return [
        optimize.brentq(lambda d: score(d) - z, -0.99, seen - 1e-6, xtol=1e-15),
        optimize.brentq(lambda d: score(d) + z, seen + 1e-6, 0.99, xtol=1e-15),
    ]


def order(n, share, level):
    found = stats.quantile_test(np.arange(1.0, n + 1), p=share).confidence_interval(level)
    return [None if np.isnan(bound) else float(bound) for bound in found]


# With equal groups, the jackknife's standard error of a mean is the cluster-robust one.
groups = np.repeat(np.arange(8), 6)
hits = (rng.normal(size=8)[groups] + rng.normal(size=48) < 0.8).astype(int)
fit = sm.OLS(hits, np.ones(48)).fit(cov_type="cluster", cov_kwds={"groups": groups})
mean, error, t = hits.mean(), fit.bse[0], stats.t.ppf(0.975, 7)
reach = np.array([-t, t]) * error
effective = 48 * (stats.sem(hits) / error * stats.t.ppf(0.975, 47) / t) ** 2

oracle = {
    "student": [
        [level, df, stats.t.ppf((1 + level) / 2, df)]
        for level in (0.95, 0.99)
        for df in (1, 2, 3, 4, 19, 999)
    ],
    "tango": [
        [*case, tango(*case)]
        for case in [
            (0, 0, 100, 0.95),
            (2, 0, 50, 0.95),
            (30, 20, 200, 0.99),
            (1.5, 4.2, 17.3, 0.9),
        ]
    ],
    "order": [
        [*case, order(*case)]
        for case in [
            (1, 0.5, 0.95),
            (6, 0.5, 0.95),
            (71, 0.95, 0.95),
            (72, 0.95, 0.95),
            (1000, 0.99, 0.9),
        ]
    ],
    "grouped": {
        "groups": groups.tolist(),
        "hits": hits.tolist(),
        "plain": (mean + reach).tolist(),
        "log": (mean * np.exp(reach / mean)).tolist(),
        "logit": special.expit(special.logit(mean) + reach / (mean * (1 - mean))).tolist(),
        "effective": effective,
        "score": list(sm.stats.proportion_confint(mean * effective, effective, method="wilson")),
        "stretch": t / stats.norm.ppf(0.975) * np.sqrt(8 / 7),
    },
    "exact": list(sm.stats.proportion_confint(49, 50, method="beta")),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(oracle) + "\n")
