prereg: 1
id: routing-swebench
title: Can a router tell from the issue which SWE-bench tasks the cheap model will resolve?
disclosures:
  - These rows were run with similar candidates during development, and those were near chance.
  - Each model tried each task once, and Django is 231 of the 500 tasks.
  - The intervals for grouped rows were widened after the first run, because simulations showed that they covered too little.
seed: 0

dataset: { use: routing-swebench }

point: { type: routing, shortcut: yes, cheap: cheap_resolved, strong: strong_resolved }

candidates:
  floor: { kind: majority }
  words: { kind: lexical, features: fields }
  encoder: { kind: encoder, model: Xenova/all-MiniLM-L6-v2, features: fields, threads: 1 }

measures:
  auroc: { metric: auroc_label, of: words }
  gain: { metric: gain_over_random, of: words }
  to_strong: { metric: strong_share, of: words }

correction: bonferroni
hypotheses:
  H1:
    claim: The lexical router tells which tasks the cheap model resolves, with an AUROC above 0.6.
    go: auroc.lower > 0.6
    kill: auroc.upper < 0.6
  H2:
    claim: Its gate beats random routing at the same share by two points of task success.
    go: gain.lower > 0.02
    kill: gain.upper < 0.02

gate:
  candidates: [ words ]
  max_harm: 0.2
  reversible: true
  verifier: A patch that fails its tests is tried again with the strong model.
