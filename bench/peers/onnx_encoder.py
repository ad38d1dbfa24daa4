"""An encoder in onnxruntime, with tokenizers, scikit-learn and a NumPy head."""

import sys
import time

import numpy as np
import onnxruntime
from common import read, report, serve
from sklearn.linear_model import LogisticRegression
from tokenizers import Tokenizer

BATCH = 32

graph, vocabulary, every, threads = sys.argv[1:]
texts, labels = (column[:: int(every)] for column in read("train"))

started = time.perf_counter()
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = int(threads)
session = onnxruntime.InferenceSession(graph, options)
settings = Tokenizer.from_file(vocabulary)
settings.padding = None
tokenizer = settings.compile()


def embed(ids, mask):
    inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    sums = (mask[:, None, :].astype(np.float32) @ session.run(None, inputs)[0])[:, 0]
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def embed_batch(rows):
    ids = np.zeros((len(rows), max(map(len, rows))), dtype=np.int64)
    for at, row in enumerate(rows):
        ids[at, : len(row)] = row
    return embed(ids, (ids > 0).astype(np.int64))


# Sorting by length keeps padding to a minimum.
rows = sorted(zip((tokenizer.encode(text).ids for text in texts), labels), key=lambda r: len(r[0]))
ids, labels = zip(*rows)
vectors = np.vstack([embed_batch(ids[at : at + BATCH]) for at in range(0, len(ids), BATCH)])
head = LogisticRegression(C=30, max_iter=1000).fit(vectors, labels)
fit_s = time.perf_counter() - started
weights, intercepts = head.coef_.astype(np.float32), head.intercept_.astype(np.float32)


def answer_to(text):
    ids = np.array([tokenizer.encode(text).ids], dtype=np.int64)
    scores = weights @ embed(ids, np.ones_like(ids))[0] + intercepts
    shares = np.exp(scores - scores.max())
    return str(head.classes_[(shares / shares.sum()).argmax()])


report({"fit_s": fit_s}, "onnxruntime", "tokenizers", "scikit-learn")
serve(answer_to)
