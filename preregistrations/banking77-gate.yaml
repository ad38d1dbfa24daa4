# yaml-language-server: $schema=../schema/spec.schema.json
prereg: 1
id: banking77-gate
title: How much of Banking77 can a local model decide alone, in 50 ms and at 5% error?
seed: 0

dataset: { use: banking77, calibration: 0.1 }

candidates:
  floor: { kind: majority }
  lexical: { kind: lexical }
  encoder: { kind: encoder, model: Xenova/all-MiniLM-L6-v2 }

calibration: { method: temperature }

gate:
  latency: { p95: 50ms }
  max_error: 0.05
  reversible: true
  verifier: The agent who gets a ticket reads it, and can route it again.

measures:
  lexical_coverage: { metric: coverage, of: lexical }
  encoder_coverage: { metric: coverage, of: encoder }
  gain: { metric: coverage, of: encoder, minus: lexical }

hypotheses:
  H1:
    claim: The lexical gate decides at least 75% of items alone, and the encoder's more.
    go: lexical_coverage.lower >= 0.75 and gain.lower > 0
    kill: lexical_coverage.upper < 0.75 or gain.upper <= 0
