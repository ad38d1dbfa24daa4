#!/usr/bin/env bash
# Runs zero-shot, classifier and local-llm on real weights, and compares them with PyTorch.
# Needs a build, the hub, and a PYTHON with torch, transformers, sentence-transformers and onnx.
# Exports (1.2 GB) are kept in MODELS.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
python=${PYTHON:-python3}
models=${MODELS:-${XDG_CACHE_HOME:-$HOME/.cache}/prereg-eval/exports}
mkdir -p "$models"
models=$(cd "$models" && pwd)

while read -r task name; do
  [ -f "$models/${name#*/}/model.onnx" ] ||
    "$python" "$here/export_onnx.py" "$task" "$name" "$models/${name#*/}"
done <<LIST
classify cross-encoder/nli-MiniLM2-L6-H768
classify cross-encoder/ms-marco-MiniLM-L6-v2
classify distilbert/distilbert-base-uncased-finetuned-sst-2-english
generate HuggingFaceTB/SmolLM2-135M-Instruct
LIST

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
ln -s "$models" models

# Model-written texts. The last is too long for the encoders.
cat >test.csv <<ROWS
id,text,topic,mood,urgent,happy
a,My card was stolen an hour ago and I am furious.,card_lost,negative,yes,no
b,"Thanks, the refund of £5 for the café came. Lovely service!",refund,positive,no,yes
c,How do I order a new card?,card,positive,no,yes
d,$(printf 'I still want my money back. %.0s' {1..80}),refund,negative,yes,no
ROWS

common='prereg: 1
dataset: { test: test.csv, id: id, state: text }
questions:
  mood: { type: score, instructions: How is the mood?, label: mood, levels: [negative, positive] }
  happy: { type: noul, instructions: The customer is happy., label: happy }'

cat >open.yaml <<SPEC
id: open
$common
  urgent:
    type: noul
    instructions: Is it urgent?
    label: urgent
    criteria: { yes: This needs help at once., no: This can wait. }
  topic:
    type: choice
    instructions: What is it about?
    label: topic
    options: { card: null, card_lost: null, refund: The customer writes about a refund. }
candidates:
  similarity: { kind: zero-shot }
  nli: { kind: zero-shot, method: nli, model: ./models/nli-MiniLM2-L6-H768 }
  reranker: { kind: zero-shot, method: reranker, model: ./models/ms-marco-MiniLM-L6-v2 }
  llm: { kind: local-llm, model: ./models/SmolLM2-135M-Instruct }
measures:
  accuracy: { metric: accuracy, of: nli, question: topic }
hypotheses:
  H1: { claim: NLI beats a coin., go: accuracy.lower > 0.5, kill: accuracy.upper < 0.5 }
SPEC

cat >tuned.yaml <<SPEC
id: tuned
$common
candidates:
  classifier:
    kind: classifier
    model: ./models/distilbert-base-uncased-finetuned-sst-2-english
    labels: { NEGATIVE: [negative, no], POSITIVE: [positive, yes] }
measures:
  accuracy: { metric: accuracy, of: classifier, question: mood }
hypotheses:
  H1: { claim: It beats a coin., go: accuracy.lower > 0.5, kill: accuracy.upper < 0.5 }
SPEC

for spec in tuned open; do
  node "$here/../../dist/cli/prereg.js" lock $spec.yaml
  node "$here/../../dist/cli/prereg.js" run $spec.yaml --out $spec
done
"$python" "$here/compare_onnx.py" test.csv open/decisions.jsonl tuned/decisions.jsonl
