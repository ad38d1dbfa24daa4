"""A frozen sentence encoder with logistic regression."""

import sys

from common import decide_each, read, report
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression

encoder = SentenceTransformer(sys.argv[1], device="cpu")
texts, labels = read("train")
head = LogisticRegression(C=float(sys.argv[2]), max_iter=1000).fit(encoder.encode(texts), labels)
figures = decide_each(lambda text: head.predict_proba(encoder.encode([text])), head.classes_)
report(figures, "sentence-transformers", "torch", "scikit-learn")
