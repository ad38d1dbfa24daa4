prereg: 1
id: clinc150
title: Can a local encoder know CLINC150's intents and what lies outside them?
disclosures:
  - This test split was also run during development.
seed: 0

dataset: { use: clinc150, calibration: 0 }

candidates:
  floor: { kind: majority }
  lexical: { kind: lexical }
  balanced: { kind: encoder, model: balanced, threads: 1, out_of_scope: oos }
  best: { kind: encoder, model: best, dtype: w8a8, threads: 1, out_of_scope: oos }

measures:
  in_scope: { metric: accuracy, of: balanced, where: { label: { not: oos } } }
  oos_recall: { metric: recall, of: balanced, option: oos }
  oos_precision: { metric: precision, of: balanced, option: oos }
  best_in_scope: { metric: accuracy, of: best, where: { label: { not: oos } } }
  best_oos_recall: { metric: recall, of: best, option: oos }
  lexical_in_scope: { metric: accuracy, of: lexical, where: { label: { not: oos } } }
  lexical_oos_recall: { metric: recall, of: lexical, option: oos }

correction: bonferroni
hypotheses:
  H1:
    claim: The balanced preset reaches 96% in scope and 75% out-of-scope recall at once.
    go: in_scope.lower > 0.96 and oos_recall.lower > 0.75
    kill: in_scope.upper < 0.96 or oos_recall.upper < 0.75
  H2:
    claim: The best preset reaches both at once.
    go: best_in_scope.lower > 0.96 and best_oos_recall.lower > 0.75
    kill: best_in_scope.upper < 0.96 or best_oos_recall.upper < 0.75
