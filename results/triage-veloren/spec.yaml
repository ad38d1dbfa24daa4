prereg: 1
id: triage-veloren
title: Can a cheap model tell Veloren's flaky CI failures from its real ones?
disclosures:
  - These rows, the test split included, were run with similar candidates during development.
  - Most labels were made by reading these same logs, and the job's name alone predicts many of them.
  - The intervals for grouped rows were widened after the first run, because simulations showed that they covered too little.
seed: 0

dataset: { use: triage-veloren }

fields:
  log_tail: { keep: tail, max_chars: 800 }

point: { type: test-triage, shortcut: yes }

candidates:
  floor: { kind: majority }
  job-name: { kind: lexical, fields: { log_tail: { keep: none } } }
  words: { kind: lexical, tokens: code }

measures:
  waved: { metric: shortcut_share, of: words }
  missed: { metric: real_waved_through, of: words }
  gain: { metric: auroc_label, of: words, minus: job-name }

correction: bonferroni
hypotheses:
  H1:
    claim: The gate waves over a tenth of all failures through, and under a tenth of the real ones.
    go: waved.lower > 0.1 and missed.upper < 0.1
    kill: waved.upper < 0.1 or missed.lower > 0.1
  H2:
    claim: Reading the log ranks failures better than the job's name alone.
    go: gain.lower > 0
    kill: gain.upper < 0

gate:
  candidates: [ words ]
  max_harm: 0.1
  reversible: true
  verifier: The job is run again, and must pass before the merge.
