prereg: 1
id: ten-teams
title: Does pruning old tool outputs lower the bills of ten other teams?
disclosures:
  - No log of these repositories was read or replayed before the lock. The default policy was chosen on entireio/cli.
  - Each repository gives at most 30 sessions, drawn by the hash of their paths.
  - Our copies lack files of 4 MiB or more, so the longest sessions are cut at an earlier checkpoint, or missing.
  - The intervals are over sessions of these ten repositories, and not over repositories.
seed: 0

dataset: { use: ten-teams }

point:
  type: compaction
  shortcut: no
  size: output_chars
  unit: characters
  schedule: { apply: cold, repay: 3, every: 10, keep: 3 }
  requests: requests

candidates:
  rule: { kind: constant, option: no }
  history:
    kind: lexical
    fields: { task: { keep: none }, args: { keep: none }, output: { keep: none } }

measures:
  rule_saved: { metric: bill_saved, of: rule }
  rule_dearer: { metric: sessions_dearer, of: rule }
  saved: { metric: bill_saved, of: history }
  dearer: { metric: sessions_dearer, of: history }
  over_rule: { metric: bill_saved, of: history, minus: rule }

correction: bonferroni
hypotheses:
  H1:
    claim: The default rule lowers the bill.
    go: rule_saved.lower > 0
    kill: rule_saved.upper < 0
  H2:
    claim: It lowers the bill by over 4%.
    go: rule_saved.lower > 0.04
    kill: rule_saved.upper < 0.04
  H3:
    claim: It makes under 10% of sessions dearer.
    go: rule_dearer.upper < 0.1
    kill: rule_dearer.lower > 0.1
  H4:
    claim: A trained model lowers the bill by more than the rule does.
    go: over_rule.lower > 0
    kill: over_rule.upper < 0

gate:
  reversible: true
  verifier: A pruned output leaves a stub, which names a file that holds its text.
