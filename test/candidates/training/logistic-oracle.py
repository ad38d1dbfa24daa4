"""Writes logistic-oracle.json, from NumPy and scikit-learn."""

import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

X = np.array(
    [
        [1.0, 0.3, 0.0, -0.9, 0.0],
        [-1.0, 0.0, 1.3, 0.0, -0.6],
        [0.5, 0.4, 1.1, 0.0, -0.0],
        [1.7, -1.3, -0.5, 0.0, 0.0],
        [-1.8, 0.8, 0.0, 0.3, 0.2],
        [-0.2, -2.5, 0.5, 0.0, 0.0],
        [-0.5, -0.5, -1.0, -0.8, 1.1],
        [0.0, 1.0, 0.0, 0.0, -0.1],
        [0.1, 0.1, -0.2, 0.1, 1.4],
        [-0.5, 0.9, 0.1, -0.6, 2.0],
        [0.8, 0.0, 0.1, 0.0, -0.2],
        [0.7, 0.0, 1.7, 1.4, 0.0],
    ]
)
# The weights give every class the same total, so the log priors shift all intercepts alike.
labels = np.array([0, 1, 0, 2, 0, 1] * 2)
weights = [1, 1.5, 3]


def probabilities(rows):
    rows = np.column_stack([rows, np.ones(len(rows))])
    model = LogisticRegression(
        C=10, fit_intercept=False, tol=1e-12, class_weight=dict(enumerate(weights))
    )
    return model.fit(rows, labels).predict_proba(rows).round(6).ravel().tolist()


count, size = X.shape
residuals = X - np.array([X[labels == label].mean(axis=0) for label in labels])
scatter = residuals.T @ residuals
ridge = np.trace(scatter) / size * (1 + 10 * size / count)
whitened = np.linalg.solve(
    np.linalg.cholesky(scatter + ridge * np.eye(size)), (X - X.mean(axis=0)).T
).T
oracle = {
    "rows": X.tolist(),
    "labels": labels.tolist(),
    "weights": weights,
    "raw": probabilities(X),
    "whitened": probabilities(whitened * np.sqrt(count / np.sum(whitened**2))),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(oracle) + "\n")
