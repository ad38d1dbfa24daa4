# yaml-language-server: $schema=../schema/spec.schema.json
# `python3 scripts/jev-items.py data_full.json` writes the two data files from CLINC150.
prereg: 1
id: jev-paired
title: Our encoder against Jev and two LLMs on the same 200 items
disclosures:
  - The encoder had 15,100 labels and the others had none.
  - Their latencies were recorded on another machine, and include a network.
  - These items were also run during development.
seed: 0

dataset:
  train: data/jev-paired-train.jsonl
  test: data/jev-paired-test.jsonl
  id: id
  state: text

questions:
  intent: { type: choice, instructions: Which intent does this request express?, label: label }

candidates:
  encoder: { kind: encoder, model: balanced, threads: 1, out_of_scope: oos }
  jev:
    kind: recorded
    file: { use: jev-study }
    where: { method: jev }
    columns: { id: i, answer: pred, confidence: conf, latency_s: latency, cost_usd: cost }
  nano: &llm
    kind: recorded
    file: { use: jev-study }
    where: { method: nano }
    columns: { id: i, answer: pred, confidence: conf, latency_s: latency }
  terra:
    <<: *llm
    where: { method: terra }

measures:
  over_jev: { metric: accuracy, of: encoder, minus: jev }
  over_nano: { metric: accuracy, of: encoder, minus: nano }
  over_terra: { metric: accuracy, of: encoder, minus: terra }

correction: bonferroni
hypotheses:
  H1:
    claim: With labels, the encoder is more accurate than Jev without.
    go: over_jev.lower > 0
    kill: over_jev.upper < 0
  H2:
    claim: With labels, the encoder is at most two points behind the frontier LLM without.
    go: over_terra.lower > -0.02
    kill: over_terra.upper < -0.02
