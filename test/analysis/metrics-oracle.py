"""Writes the values that metrics-oracle.test.ts expects: python test/analysis/metrics-oracle.py

They come from scikit-learn, SciPy and pandas, or from the definition by brute force.
Probabilities are whole percents, so that ties, zeros and bin edges are common and exact.
"""

import json
import warnings
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats
from sklearn import metrics as sk

warnings.simplefilter("ignore")  # scikit-learn warns of each undefined figure.
rng = np.random.default_rng(11)
FAILED = -1
GRID, MAX_ERROR, DELTA, DEARER = [0.5, 0.7, 0.9, 1], 0.4, 0.5, 1.25


def draw(labels, size, step, failing):
    """One candidate's decisions."""
    rows = []
    for label in labels:
        lean = rng.dirichlet(np.full(size, 0.4) + 0.6 * (np.arange(size) == label))
        percents = rng.multinomial(100 // step, lean) * step
        answer = FAILED if rng.random() < failing else int(percents.argmax())
        rows.append(
            {
                "label": label,
                "answer": answer,
                "right": int(answer == label),
                "again": answer if rng.random() < 0.8 else int(rng.integers(-1, size)),
                "percents": percents,
                "percent": percents.max(),
                "confidence": min(100, percents.max() + 10 * int(rng.integers(3))) / 100,
                "latency": int(rng.integers(1, 40)),
                "cost": int(rng.integers(5)) / 1e4,
            }
        )
    return pd.DataFrame(rows)


def equal_width(rows, bins):
    return np.maximum(0, -(-rows.percent * bins // 100) - 1)


def equal_mass(rows, bins):
    return (2 * stats.rankdata(rows.percent) - 1) * bins // (2 * len(rows))


def gap(rows):
    return abs(rows.right.mean() - rows.percent.mean() / 100)


def debiased_gap(rows):
    noise = rows.right.std(ddof=0) / np.sqrt(len(rows))
    noisy = stats.foldnorm.mean(gap(rows) / noise, scale=noise) if noise else gap(rows)
    return 2 * gap(rows) - noisy


def calibrated_gap(rows):
    chances, hits = rows.percent.to_numpy() / 100, np.arange(len(rows) + 1)
    return stats.poisson_binom(chances).pmf(hits) @ abs(hits / len(rows) - chances.mean())


def over_bins(rows, bins, figure):
    return sum(len(part) * figure(part) for _, part in rows.groupby(bins)) / len(rows)


def top_k(rows, size, k):
    """scikit-learn breaks ties by position, so take its mean over every order of the options."""
    shares = np.stack(rows.percents)
    if size == 2:  # Its binary case thresholds instead, so add an option that is always last.
        shares, size = np.c_[shares, np.full(len(rows), -1)], 3
    return np.mean(
        [
            sk.top_k_accuracy_score(
                np.argsort(order)[rows.label], shares[:, order], k=k, labels=range(size)
            )
            for order in permutations(range(size))
        ]
    )


def auroc(truth, scores):
    return sk.roc_auc_score(truth, scores) if truth.nunique() == 2 else np.nan


def risk(rows, threshold):
    return 1 - rows.right[rows.confidence >= threshold].mean()


def escalation(rows, fallback):
    sent = [(rows.confidence < cut) | (rows.answer == FAILED) for cut in [*rows.confidence, 2]]
    rights = fallback.right.sum()
    return min(s.mean() for s in sent if np.where(s, fallback.right, rows.right).sum() >= rights)


def lowest_certified(rows, max_error, risk):
    """Wiens's fallback procedure, down the grid."""
    lowest, handed = np.inf, 0
    for cut in sorted(GRID, reverse=True):
        acted = rows[rows.confidence >= cut]
        handed += risk / len(GRID)
        if len(acted) and stats.binom.cdf((1 - acted.right).sum(), len(acted), max_error) <= handed:
            lowest = cut
        else:
            handed = 0
    return lowest


def late_percentile(waits, q):
    value = np.percentile(np.minimum(waits, 1e30), q)
    return value if value < 1e15 else np.nan


def gate_figures(rows, fallback):
    """The calibration split is a copy of the test split. A retry adds 5 ms to every wait."""
    failed = rows.answer == FAILED
    costs = pd.Series(np.where(rows.answer == 1, DEARER, 1))
    acts = pd.Series(False, rows.index)
    for cost in (1, DEARER):
        own = ~failed & (costs == cost)
        acts |= own & (rows.confidence >= lowest_certified(rows[own], MAX_ERROR / cost, DELTA / 2))
    waits = np.where(failed, np.inf, rows.latency + 5)
    second = np.where(fallback.answer == FAILED, np.inf, fallback.latency + 5)
    both = rows.latency + 5 + np.where(acts, 0, second)
    return {
        **{f"wait_p{q}": late_percentile(waits, q) for q in (50, 95, 99)},
        "accuracy_within_budget": (rows.right * (waits <= 30)).mean(),
        "coverage": acts.mean(),
        "selective_error": 1 - rows.right[acts].mean(),
        "weighted_error": (costs * (1 - rows.right))[acts].mean(),
        "cascade_accuracy": np.where(acts, rows.right, fallback.right).mean(),
        **{f"cascade_latency_p{q}": late_percentile(both, q) for q in (50, 95)},
        "cascade_cost": (rows.cost + np.where(acts, 0, fallback.cost)).mean() * 1000,
    }


def by_option(rows, labels, average=None):
    return sk.precision_recall_fscore_support(
        rows.label, rows.answer, labels=labels, average=average, zero_division=np.nan
    )


def figures(rows, fallback, kind, size):
    """Every metric, for the option with index 1."""
    done = rows[rows.answer != FAILED]
    twice = done[done.again != FAILED]
    shares = np.stack(done.percents) / 100
    width = equal_width(done, 15)
    (quiet, alarms), _ = sk.confusion_matrix(done.label == 1, done.answer == 1, labels=[0, 1])
    top = done.confidence == done.confidence.max()
    return {
        "accuracy": sk.accuracy_score(rows.label, rows.answer),
        "accuracy_answered": sk.accuracy_score(done.label, done.answer),
        "completion": len(done) / len(rows),
        "recall": by_option(rows, [1])[1][0],
        "precision": by_option(done, [1])[0][0],
        "false_alarm_rate": alarms / (alarms + quiet),
        "macro_f1": by_option(rows, rows.label.unique(), "macro")[2],
        "top_k_accuracy": top_k(done, size, 1 if size == 2 else 2),
        "auroc": auroc(done.right, done.confidence),
        "aurc": np.mean([risk(done, threshold) for threshold in done.confidence]),
        "tied_at_top": top.mean() if top.sum() > 1 else 0,
        "ece": over_bins(done, width, gap),
        "ece_equal_mass": over_bins(done, equal_mass(done, 15), gap),
        "ece_debiased": max(0, over_bins(done, width, debiased_gap)),
        "ece_floor": over_bins(done, width, calibrated_gap),
        "nll": -np.log(shares[range(len(done)), done.label].clip(1e-6)).mean(),
        "brier": sk.brier_score_loss(done.label, shares, labels=range(size), scale_by_half=False),
        **{f"latency_p{q}": np.percentile(done.latency, q) for q in (50, 95, 99)},
        "cost": done.cost.mean() * 1000,
        "escalation_rate": escalation(rows, fallback),
        **gate_figures(rows, fallback),
        "flip_rate": (twice.answer != twice.again).mean(),
        **({"mae": sk.mean_absolute_error(done.label, done.answer)} if kind == "score" else {}),
        **({"auroc_label": auroc(done.label, shares[:, 1])} if kind == "noul" else {}),
    }


def diagnostics(rows):
    done = rows[rows.answer != FAILED]
    pairs = Counter(zip(done.label[done.right == 0], done.answer[done.right == 0]))
    return {
        "reliability": [
            [at / 15, (at + 1) / 15, len(part), part.percent.mean() / 100, part.right.mean()]
            for at, part in done.groupby(equal_width(done, 15))
        ],
        "curve": [
            [cut, (done.confidence >= cut).mean(), risk(done, cut)]
            for cut in sorted(set(done.confidence), reverse=True)
        ],
        "options": np.transpose(by_option(rows, sorted({*rows.label, *done.answer}))),
        "confusions": sorted(([*p, n] for p, n in pairs.items()), key=lambda c: (-c[2], c))[:10],
    }


def case(name, kind, size, count, step, failing=0.0, only=None):
    labels = rng.integers(size, size=count) if only is None else np.full(count, only)
    one, other = (draw(labels, size, step, failing) for _ in range(2))
    both = (one.answer != FAILED) & (other.answer != FAILED)
    precisions = [by_option(rows[both], [1])[0][0] for rows in (one, other)]
    given = ["answer", "again", "percents", "confidence", "latency", "cost"]
    return {
        "name": name,
        "type": kind,
        "size": size,
        "labels": labels,
        "one": one[given].to_numpy(),
        "other": other[given].to_numpy(),
        "figures": figures(one, other, kind, size),
        "precisionGain": precisions[0] - precisions[1],
        **diagnostics(one),
    }


cases = [
    case("ties, zeros, bin edges and failures", "choice", 4, 60, 20, 0.15),
    case("few ties", "choice", 3, 50, 1),
    case("a score", "score", 5, 40, 10, 0.1),
    case("a noul", "noul", 2, 60, 10, 0.1),
    case("bins of many rows", "noul", 2, 200, 25),
    case("only yes", "noul", 2, 12, 5, only=1),
    case("one class", "choice", 3, 12, 10, 0.2, only=0),
    case("one row", "score", 3, 1, 10),
]
text = json.dumps(cases, default=lambda value: value.tolist(), separators=(",", ":"))
out = Path(__file__).parent / "fixtures" / "metrics-oracle.json"
out.write_text(text.replace("NaN", "null") + "\n")
