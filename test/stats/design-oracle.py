"""Writes design-oracle.json: the default intervals, from SciPy and their definitions."""

import json
from pathlib import Path

import numpy as np
from scipy import optimize, special, stats

rng = np.random.default_rng(1)
sizes = [40, 20, 12, 10, 8, 5, 3, 2] * 4
groups = np.repeat(np.arange(len(sizes)), sizes)
rows = len(groups)
ease = rng.normal(size=len(sizes))[groups] * 0.7
first = (ease + rng.normal(size=rows) > -0.6).astype(int)
second = (0.5 * ease + rng.normal(size=rows) > -0.3).astype(int)
scores = np.round(stats.norm.cdf(first + rng.normal(size=rows)), 2)
latency = np.round(np.exp(4 + 0.5 * (ease + rng.normal(size=rows))), 3)
freedom = rows**2 / np.sum(np.square(sizes)) - 1


def jackknife_variance(figure):
    values = [figure(groups != group) for group in range(len(sizes))]
    return np.var(values) * (len(sizes) - 1)


def effective(values):
    effect = jackknife_variance(lambda kept: values[kept].mean()) / (values.var(ddof=1) / rows)
    return rows / max(1, effect) * (stats.t.ppf(0.975, rows - 1) / stats.t.ppf(0.975, freedom)) ** 2


def score_interval(n, cell_values, bracket, estimate):
    """Inverts a score test whose constrained likelihood is maximised numerically."""
    seen = np.array([np.mean((first == a) & (second == b)) for a in (0, 1) for b in (0, 1)])

    def excess(value):
        v = np.array([cell_values(a, b, value) for a in (0, 1) for b in (0, 1)])
        fit = optimize.minimize(
            lambda p: -seen @ np.log(p),
            seen,
            bounds=[(1e-9, 1)] * 4,
            constraints={"type": "eq", "fun": lambda p: [p.sum() - 1, p @ v]},
            tol=1e-14,
        ).x
        return n * (seen @ v) ** 2 / (fit @ v**2) - stats.chi2.ppf(0.95, 1)

    return [optimize.brentq(excess, *sorted([end, estimate])) for end in bracket]


def auroc(kept):
    high, low = scores[kept & (first == 1)], scores[kept & (first == 0)]
    return stats.mannwhitneyu(high, low).statistic / len(high) / len(low)


def median_bound(n, chance):
    rank = optimize.brentq(lambda r: stats.beta.cdf(0.5, r, n + 1 - r) - chance, 1, n)
    return float(np.quantile(latency, rank / (n + 1), method="weibull"))


def kish_rows(values):
    means = np.bincount(groups, values) / sizes
    within = np.sum((values - means[groups]) ** 2) / (rows - len(sizes))
    return rows / (1 + (np.sum(np.square(sizes)) / rows - 1) * (1 - within / values.var(ddof=1)))


def effective_groups(weights):
    totals = np.bincount(groups, weights)
    return totals.sum() ** 2 / np.sum(totals**2)


def pruned_share(kept):
    return np.average(first[kept], weights=latency[kept])


def logit_interval(figure, *weights):
    estimate = figure(groups >= 0)
    cutoff = stats.t.ppf(0.975, min(freedom, *(effective_groups(w) - 1 for w in weights)))
    reach = cutoff * np.sqrt(jackknife_variance(figure)) / (estimate * (1 - estimate))
    return special.expit(special.logit(estimate) + np.array([-reach, reach]))


n = min(effective(first), kish_rows(first))
hits = first.mean() * n
# The latencies also serve as sizes. Four more rows of three times the largest size are kept, or are pruned.
unseen = 4 * 3 * latency.max()
saved = logit_interval(pruned_share, latency) * latency.sum() + [0, unseen]
ratio = first.mean() / second.mean()
beyond = effective((latency > np.median(latency)).astype(int))
oracle = {
    "groups": groups.tolist(),
    "first": first.tolist(),
    "second": second.tolist(),
    "scores": scores.tolist(),
    "latency": latency.tolist(),
    "beta": [
        [x, a, b, special.betainc(a, b, x)]
        for x, a, b in [(0.5, 2, 3), (0.01, 0.3, 40.7), (0.8, 80000, 20001), (0.999, 500.5, 0.5)]
    ],
    "student": [[df, stats.t.ppf(0.975, df)] for df in (1.3, 2.87, 55.5)],
    "accuracy": [
        stats.beta.ppf(0.025, hits, n - hits + 1),
        stats.beta.ppf(0.975, hits + 1, n - hits),
    ],
    "difference": score_interval(
        effective(first - second), lambda a, b, d: a - b - d, (-0.3, 0.5), np.mean(first - second)
    ),
    "ratio": score_interval(
        effective(first - ratio * second), lambda a, b, r: a - r * b, (0.6, 2), ratio
    ),
    "auroc": logit_interval(auroc, first, 1 - first).tolist(),
    "saved": (saved / (latency.sum() + unseen)).tolist(),
    "median": [median_bound(beyond, 0.975), median_bound(beyond, 0.025)],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(oracle) + "\n")
