"""Recomputes the decisions of onnx-models.sh in PyTorch, with no batch and no cache.

Usage: python compare_onnx.py TEST.csv DECISIONS.jsonl...
"""

import csv
import json
import sys
from functools import cache
from pathlib import Path

import torch
from sentence_transformers import SentenceTransformer
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

TOLERANCE = 1e-3
REFUND = "The customer writes about a refund."
URGENT = ["This can wait.", "This needs help at once."]
HAPPY = "The customer is happy."
TEXTS = {
    "mood": ["negative", "positive"],
    "topic": ["card", "card lost", REFUND],
    "urgent": URGENT,
    "happy": [HAPPY],
}
STATEMENTS = TEXTS | {
    "mood": ["This example is negative.", "This example is positive."],
    "topic": ["This example is about card.", "This example is about card lost.", REFUND],
}
ASKED = {
    "mood": ("How is the mood?", "- negative\n- positive", ["negative", "positive"]),
    "topic": (
        "What is it about?",
        f"- card\n- card_lost\n- refund: {REFUND}",
        ["card", "card_lost", "refund"],
    ),
    "urgent": (
        "Is it urgent?",
        f"- no: {URGENT[0]}\n- yes: {URGENT[1]}",
        ["no", "yes"],
    ),
    "happy": (HAPPY, "- no\n- yes", ["no", "yes"]),
}


@cache
def load(kind, name):
    return kind.from_pretrained(name, dtype=torch.float32), AutoTokenizer.from_pretrained(name)


@cache
def embedder():
    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")


def logits(name, *texts, limit=256):
    model, tokenizer = load(AutoModelForSequenceClassification, name)
    inputs = tokenizer(*texts, truncation="only_first", max_length=limit, return_tensors="pt")
    return model(**inputs).logits[0]


def similarity(text, question):
    options = ["something else", HAPPY] if question == "happy" else TEXTS[question]
    vectors = embedder().encode([text, *options], convert_to_tensor=True, normalize_embeddings=True)
    return (20 * vectors[1:] @ vectors[0]).softmax(0)


def nli(text, question):
    # Its labels are contradiction, entailment and neutral.
    rows = [logits("cross-encoder/nli-MiniLM2-L6-H768", text, one) for one in STATEMENTS[question]]
    return (rows[0][:2] if len(rows) == 1 else torch.stack(rows)[:, 1]).softmax(0)


def reranker(text, question):
    rows = [logits("cross-encoder/ms-marco-MiniLM-L6-v2", text, one) for one in TEXTS[question]]
    return torch.cat([torch.zeros(1), *rows] if len(rows) == 1 else rows).softmax(0)


def classifier(text, _question):
    name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    return logits(name, text, limit=512).softmax(0)


def llm(text, question):
    model, tokenizer = load(AutoModelForCausalLM, "HuggingFaceTB/SmolLM2-135M-Instruct")
    instructions, options, answers = ASKED[question]
    message = (
        f"Read the text and answer the question with one of these options:\n{options}\n\n"
        f"Text: {text}\n\nQuestion: {instructions}\nReply with the option only."
    )
    turns = [{"role": "user", "content": message}]
    prompt = tokenizer.apply_chat_template(turns, add_generation_prompt=True, tokenize=False)
    start = len(tokenizer(prompt).input_ids)

    def likelihood(answer):
        ids = tokenizer(f"{prompt}{answer}<|im_end|>", return_tensors="pt").input_ids
        scores = model(ids, logits_to_keep=ids.shape[1] - start + 1).logits[0, :-1]
        return scores.log_softmax(1).gather(1, ids[0, start:, None]).sum()

    totals = [likelihood(answer).logaddexp(likelihood(answer.capitalize())) for answer in answers]
    return torch.stack(totals).softmax(0)


torch.set_grad_enabled(False)
with open(sys.argv[1], encoding="utf8") as file:
    texts = {row["id"]: row["text"] for row in csv.DictReader(file)}
peers = {peer.__name__: peer for peer in (similarity, nli, reranker, classifier, llm)}
gaps = {name: [] for name in peers}
for path in sys.argv[2:]:
    for decision in map(json.loads, Path(path).read_text().splitlines()):
        name = decision["candidate"]
        expected = peers[name](texts[decision["item"]], decision["question"])
        gaps[name].append(float((expected - torch.tensor(decision["probabilities"])).abs().max()))
for name, found in gaps.items():
    print(f"{name}: {len(found)} decisions, largest gap in a probability {max(found):.1e}")
sys.exit(not all(gap <= TOLERANCE for found in gaps.values() for gap in found))
