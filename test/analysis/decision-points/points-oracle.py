"""Writes fixtures/points-oracle.json by brute force, scikit-learn and SciPy. Run it from this folder."""

import json
from itertools import permutations

import numpy as np
from scipy.special import expit, logit
from scipy.stats import bootstrap, sem, t
from sklearn.metrics import ndcg_score

rng = np.random.default_rng(6)
group = np.repeat(np.arange(60), rng.integers(2, 7, 60))
n = len(group)
label = rng.random(n) < 0.3
size = rng.integers(1, 5000, n)
cheap, strong = label, rng.random(n) < 0.7


def candidate(skill):
    """P(yes) in tenths, so that there are ties; -1 is a failure."""
    tenths = np.clip(np.round(rng.normal(3 + skill * label, 2.5)), 0, 10)
    return np.where(rng.random(n) < 0.1, -1, tenths).astype(int)


def per_list(score):
    found = []
    for g in np.unique(group):
        y, s = label[group == g], score[group == g]
        if not y.any():
            continue
        orders = [list(p) for p in permutations(range(len(y))) if (np.diff(s[list(p)]) <= 0).all()]
        found.append(
            [
                np.mean([1 / (y[o].argmax() + 1) for o in orders]),
                np.mean([y[o][:2].sum() / y.sum() for o in orders]),
                ndcg_score([y.astype(int)], [s]),
            ]
        )
    return np.array(found)


one, other = candidate(3), candidate(1)
lists = per_list(one)
gain = lists[:, 0] - per_list(other)[:, 0]
interval = bootstrap((gain,), np.mean, n_resamples=200_000, method="percentile", random_state=rng)
# The jackknife's standard error of a mean is the usual one. The range -1 to 1 gives the logit scale.
share = (gain.mean() + 1) / 2
sizes = np.bincount(group)[np.bincount(group, label) > 0]
reach = (
    t.ppf(0.975, sizes.sum() ** 2 / (sizes**2).sum() - 1) * sem(gain) / 2 / (share * (1 - share))
)
jackknife = 2 * expit(logit(share) + np.array([-reach, reach])) - 1


def figures(yes, no):
    success = np.where(yes, cheap, strong).mean()
    by_chance = yes.mean() * cheap.mean() + (1 - yes.mean()) * strong.mean()
    return {
        "compaction": {
            "tokens_saved": size[no].sum() / size.sum(),
            "needed_lost": no[label].mean(),
        },
        "test-triage": {
            "real_waved_through": yes[~label].mean(),
            "shortcut_share": yes.mean(),
        },
        "approval": {"risky_allowed": yes[~label].mean(), "safe_stopped": (~yes)[label].mean()},
        "issue-priority": {"urgent_deferred": no[label].mean()},
        "routing": {
            "task_success": success,
            "hard_sent_cheap": yes[~label].mean(),
            "strong_share": 1 - yes.mean(),
            "gain_over_random": success - by_chance,
        },
        "rerank": dict(zip(["mrr", "recall_at_k", "ndcg"], lists.mean(axis=0))),
    }


columns = dict(group=group, label=label, size=size, strong=strong, one=one, other=other)
known = {
    **{name: values.tolist() for name, values in columns.items()},
    "answered": figures(one >= 5, (one >= 0) & (one < 5)),
    "gated": figures(one >= 8, (one >= 0) & (one <= 2)),
    "lists": len(lists),
    "gain": [gain.mean(), *jackknife],
    "resampled_gain": [gain.mean(), *interval.confidence_interval],
    "oracle": {
        "strong_share": (strong & ~cheap).mean(),
        "task_success": (strong | cheap).mean(),
    },
    "pruning": [
        [size[no].sum() / size.sum(), no[label].mean()]
        for no in ((one >= 0) & (one <= most) for most in range(-1, 11))
    ],
}
with open("fixtures/points-oracle.json", "w") as file:
    json.dump(known, file, separators=(",", ":"))
