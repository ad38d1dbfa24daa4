# yaml-language-server: $schema=../schema/spec.schema.json
prereg: 1
id: banking77-calibration
title: Does one temperature calibrate the supervised baselines on Banking77?
seed: 0

dataset: { use: banking77, calibration: 0.1 }

candidates:
  lexical: { kind: lexical }
  encoder: { kind: encoder, model: Xenova/all-MiniLM-L6-v2 }

calibration: { method: temperature }

measures:
  lexical_ece: { metric: ece, of: lexical, calibrated: true }
  encoder_ece: { metric: ece, of: encoder, calibrated: true }

hypotheses:
  H1:
    claim: After temperature scaling, both have a measured ECE of 0.025 or less.
    go: lexical_ece <= 0.025 and encoder_ece <= 0.025
    kill: lexical_ece.lower > 0.025 or encoder_ece.lower > 0.025
