"""Word and character TF-IDF with logistic regression, set up as `kind: lexical` is."""

import sys
import time

from common import decide_each, read, report
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union

texts, labels = read("train")
started = time.perf_counter()
model = make_pipeline(
    make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", sublinear_tf=True),
        TfidfVectorizer(ngram_range=(2, 5), analyzer="char_wb", sublinear_tf=True),
    ),
    LogisticRegression(C=float(sys.argv[1]), max_iter=1000),
).fit(texts, labels)
fit_s = time.perf_counter() - started
figures = decide_each(lambda text: model.predict_proba([text]), model.classes_)
report({**figures, "fit_s": fit_s}, "scikit-learn")
