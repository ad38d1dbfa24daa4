# yaml-language-server: $schema=spec.schema.json
# First run `pip install -r requirements.txt`. Without a GPU, training takes some minutes.
prereg: 1
id: fine-tuned
title: Is fine-tuning an encoder worth it?
seed: 7

# A public dataset that brings its own question. For your own rows, copy `dataset:` and
# `questions:` from the spec that `prereg init TABLE` writes.
dataset: { use: banking77, calibration: 0 }

candidates:
  tuned:
    kind: command
    command: [python3, fine_tune.py]
    sources: [requirements.txt]
    train: true
    startup_timeout: 2h # training happens at the start, and is not counted as latency
    config:
      # The backbone of `balanced`. Any model of AutoModelForSequenceClassification will do.
      model: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      epochs: 8
      least_steps: 500 # few rows get more epochs
      batch_size: 32
      learning_rate: 0.0002 # a larger model needs less, such as 0.00003
      max_tokens: 256
  frozen: { kind: encoder, model: balanced }
  words: { kind: lexical }

measures:
  gain: { metric: accuracy, of: tuned, minus: frozen }
  p95: { metric: latency_p95, of: tuned }

hypotheses:
  H1:
    claim: Fine-tuning gains over half a point on the frozen encoder, and answers within 50 ms.
    go: gain.lower > 0.005 and p95.upper < 50
    kill: gain.upper < 0.005 or p95.lower > 50
