prereg: 1
id: compaction-entire
title: Can a cheap gate prune a quarter of an agent's tool output, and lose under a tenth of what it needs?
disclosures:
  - An earlier prototype saw the transcripts of both entireio/cli and entireio/git-sync. It suggested the label, most features and the targets.
  - The final features and the model were chosen on the training split alone. Ten transcripts, from any split, were also used to test the log readers.
  - The label is a proxy. Nobody judged it, and no session was repeated with outputs pruned.
  - The intervals for grouped rows were widened after the first run, because simulations showed that they covered too little.
seed: 0

dataset: { use: compaction-entire }

point: { type: compaction, shortcut: no, size: output_chars, unit: characters }

candidates:
  history:
    kind: lexical
    fields: { task: { keep: none }, args: { keep: none }, output: { keep: none } }
  oldest: { kind: column, field: history.chars_since, yes_when: low, fit: false }
  largest: { kind: column, column: output_chars, yes_when: low, fit: false }

measures:
  saved: { metric: tokens_saved, of: history }
  lost: { metric: needed_lost, of: history }
  over_oldest: { metric: tokens_saved, of: history, minus: oldest }
  over_largest: { metric: tokens_saved, of: history, minus: largest }

correction: bonferroni
hypotheses:
  H1:
    claim: On these held-out transcripts, the gate prunes at least 25% of the characters and loses at most 10% of the needed outputs.
    go: saved >= 0.25 and lost <= 0.1
    kill: saved < 0.25 or lost > 0.1
  H2:
    claim: The test rows alone show that both targets also hold for further transcripts like them.
    go: saved.lower >= 0.25 and lost.upper <= 0.1
    kill: saved.upper < 0.25 or lost.lower > 0.1
  H3:
    claim: At the same limit, it prunes more than oldest first and than largest first.
    go: over_oldest.lower > 0 and over_largest.lower > 0
    kill: over_oldest.upper < 0 or over_largest.upper < 0

gate:
  candidates: [ history ]
  max_harm: 0.1
  reversible: true
  verifier: A pruned output leaves a stub, from which the agent can call the tool again.
