# yaml-language-server: $schema=../schema/spec.schema.json
prereg: 1
id: banking77-baselines
title: Is a frozen sentence encoder worth its latency over TF-IDF on Banking77?
seed: 0

dataset: { use: banking77 }

candidates:
  floor: { kind: majority }
  lexical: { kind: lexical }
  encoder: { kind: encoder, model: Xenova/all-MiniLM-L6-v2 }

measures:
  lexical_accuracy: { metric: accuracy, of: lexical }
  encoder_accuracy: { metric: accuracy, of: encoder }
  gain: { metric: accuracy, of: encoder, minus: lexical }
  encoder_p95: { metric: latency_p95, of: encoder }

hypotheses:
  H1:
    claim: The encoder is more accurate than the lexical model, and decides within 50 ms.
    go: gain.lower > 0 and encoder_p95 <= 50
    kill: (gain.lower <= 0 and gain.upper < 0.005) or encoder_p95.lower > 50
