prereg: 1
id: banking77
title: Which local model should route Banking77 in 50 ms?
disclosures:
  - This test split was also run during development.
seed: 0

dataset: { use: banking77, calibration: 0.1 }

candidates:
  floor: { kind: majority }
  lexical: { kind: lexical }
  zero-shot: { kind: zero-shot, threads: 1 }
  fast: { kind: encoder, model: fast, threads: 1 }
  balanced: { kind: encoder, model: balanced, threads: 1 }
  best: { kind: encoder, model: best, dtype: w8a8, threads: 1 }

calibration: { method: temperature }

gate:
  candidates: [ lexical, zero-shot, fast, balanced, best ]
  latency: { p95: 50ms }
  max_error: 0.05
  reversible: true
  verifier: The agent who gets a ticket reads it, and can route it again.

measures:
  gain: { metric: accuracy, of: balanced, minus: lexical }
  best_accuracy: { metric: accuracy, of: best }
  fast_loss: { metric: accuracy, of: balanced, minus: fast }
  fast_time: { metric: latency_p50, of: fast, over: balanced }
  acts_on: { metric: coverage, of: balanced }
  errs_on: { metric: selective_error, of: balanced }
  balanced_accuracy: { metric: accuracy, of: balanced }
  balanced_ece: { metric: ece, of: balanced, calibrated: true }
  lexical_ece: { metric: ece, of: lexical, calibrated: true }

correction: bonferroni
hypotheses:
  H1:
    claim: The balanced preset is more accurate than the lexical model.
    go: gain.lower > 0
    kill: gain.upper < 0
  H2:
    claim: The best preset passes 94.8%, the best published result that we found.
    go: best_accuracy.lower > 0.948
    kill: best_accuracy.upper < 0.948
  H3:
    claim: The fast preset is within a point of balanced, at half its latency or less.
    go: fast_loss.upper < 0.01 and fast_time.upper <= 0.5
    kill: fast_loss.lower > 0.01 or fast_time.lower > 0.5
  H4:
    claim: The balanced gate decides 85% of items alone, with under 5% error.
    go: acts_on.lower > 0.85 and errs_on.upper < 0.05
    kill: acts_on.upper < 0.85 or errs_on.lower > 0.05
