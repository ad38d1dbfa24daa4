# yaml-language-server: $schema=../schema/spec.schema.json
prereg: 1
id: clinc150-baselines
title: Do the local baselines know CLINC150's intents, and what lies outside them?
seed: 0

dataset: { use: clinc150, calibration: 0 }

candidates:
  floor: { kind: majority }
  lexical: { kind: lexical }
  encoder: { kind: encoder, model: Xenova/all-MiniLM-L6-v2 }

measures:
  lexical_in_scope: { metric: accuracy, of: lexical, where: { label: { not: oos } } }
  encoder_in_scope: { metric: accuracy, of: encoder, where: { label: { not: oos } } }
  in_scope_gain: { metric: accuracy, of: encoder, minus: lexical, where: { label: { not: oos } } }
  lexical_oos_recall: { metric: recall, of: lexical, option: oos }
  encoder_oos_recall: { metric: recall, of: encoder, option: oos }

correction: bonferroni
hypotheses:
  H1:
    claim: In scope, the encoder is more accurate than the lexical model.
    go: in_scope_gain.lower > 0
    kill: in_scope_gain.lower <= 0 and in_scope_gain.upper < 0.005
  H2:
    claim: The encoder notices more out-of-scope requests than the 52.3% published for BERT.
    go: encoder_oos_recall.lower > 0.523
    kill: encoder_oos_recall.upper < 0.523
