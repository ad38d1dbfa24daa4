"""A paired percentile bootstrap of the difference of two AUROCs."""

import json
import time

import numpy as np
from common import report
from scipy.stats import bootstrap
from sklearn.metrics import roc_auc_score


def difference(right_a, confidence_a, right_b, confidence_b):
    return roc_auc_score(right_a, confidence_a) - roc_auc_score(right_b, confidence_b)


with open("scores.json") as file:
    scores = json.load(file)
columns = [np.array(scores[side][name]) for side in "ab" for name in ("right", "confidence")]
started = time.perf_counter()
figures = {"estimate": difference(*columns)}
figures["lower"], figures["upper"] = bootstrap(
    columns,
    difference,
    n_resamples=scores["resamples"],
    batch=100,
    paired=True,
    vectorized=False,
    method="percentile",
    rng=0,
).confidence_interval
figures["interval_s"] = time.perf_counter() - started
report(figures, "scipy", "scikit-learn")
