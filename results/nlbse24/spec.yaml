prereg: 1
id: nlbse24
title: Which local model should label GitHub issues in 100 ms?
disclosures:
  - Nobody read or scored a test row before the lock. The settings, and the presets' search for c, were tried on training rows.
  - Every candidate reads the title and the first 500 characters of the body.
seed: 0

dataset: { use: nlbse24, calibration: 0.25 }

fields:
  body: { keep: head, max_chars: 500 }

candidates:
  floor: { kind: majority }
  lexical: { kind: lexical }
  fast: { kind: encoder, model: fast }
  balanced: { kind: encoder, model: balanced }
  best: { kind: encoder, model: best }
  tuned:
    kind: command
    command: [ python3, ../templates/fine-tuned/fine_tune.py ]
    train: true
    startup_timeout: 2h
    config:
      model: sentence-transformers/all-MiniLM-L6-v2
      revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
      epochs: 4
      least_steps: 0
      batch_size: 16
      learning_rate: 0.0001
      max_tokens: 192
  smollm2:
    kind: chat
    model: smollm2
    base_url: http://127.0.0.1:8080/v1
    confidence: logprobs
    concurrency: 1
    timeout: 120s
    max_tokens: 60

calibration: { method: temperature }

gate:
  candidates: [ lexical, fast, balanced, best, tuned, smollm2 ]
  latency: { p95: 100ms }
  max_error: 0.2
  reversible: true
  verifier: A maintainer reads every issue, and can change its label.

measures:
  frozen_gain: { metric: accuracy, of: balanced, minus: lexical }
  tuned_gain: { metric: accuracy, of: tuned, minus: balanced }
  llm_gain: { metric: accuracy, of: smollm2, minus: lexical }
  best_gain: { metric: accuracy, of: best, minus: balanced }
  best_p95: { metric: latency_p95, of: best }
  llm_done: { metric: completion, of: smollm2 }

checks:
  - llm_done >= 0.95

correction: bonferroni
hypotheses:
  H1:
    claim: The balanced preset is more accurate than the lexical model.
    go: frozen_gain.lower > 0
    kill: frozen_gain.upper < 0
  H2:
    claim: Fine-tuning its backbone is more accurate than the balanced preset.
    go: tuned_gain.lower > 0
    kill: tuned_gain.upper < 0
  H3:
    claim: The best preset is more accurate than balanced, and answers within 100 ms at p95.
    go: best_gain.lower > 0 and best_p95.upper < 100
    kill: best_gain.upper < 0 or best_p95.lower > 100
  H4:
    claim: SmolLM2-135M, with no labels, is more accurate than the lexical model.
    go: llm_gain.lower > 0
    kill: llm_gain.upper < 0
