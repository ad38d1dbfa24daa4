"""Word and character TF-IDF with logistic regression, set up as `kind: lexical` is."""

import sys
import time

from common import decide_each, read, report
from scipy.sparse import hstack
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

texts, labels = read("train")
started = time.perf_counter()
parts = [
    TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", sublinear_tf=True),
    TfidfVectorizer(ngram_range=(2, 5), analyzer="char_wb", sublinear_tf=True),
]
rows = hstack([part.fit_transform(texts) for part in parts], format="csr")
head = LogisticRegression(C=float(sys.argv[1]), max_iter=1000).fit(rows, labels)
fit_s = time.perf_counter() - started


def probabilities_of(text):
    return head.predict_proba(hstack([part.transform([text]) for part in parts], format="csr"))


report({**decide_each(probabilities_of, head.classes_), "fit_s": fit_s}, "scikit-learn")
