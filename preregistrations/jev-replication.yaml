# yaml-language-server: $schema=../schema/spec.schema.json
# The rules of the study ickma2311/jev-baselines-eval, applied to the answers that it recorded.
prereg: 1
id: jev-replication
title: Is Jev's confidence a cheaper escalation gate than a small LLM's?
disclosures:
  - The study's results were public before this spec was written, so this is a replication and no prediction.
  - These answers were also analysed during development.
seed: 0

dataset: { use: jev-study }

candidates:
  jev:
    kind: recorded
    file: { use: jev-study }
    where: { method: jev }
    columns: { id: i, answer: pred, confidence: conf, latency_s: latency, cost_usd: cost }
  nano: &llm
    kind: recorded
    file: { use: jev-study }
    where: { method: nano }
    columns: { id: i, answer: pred, confidence: conf, latency_s: latency }
  terra:
    <<: *llm
    where: { method: terra }

measures:
  saving: { metric: escalation_rate, of: nano, minus: jev, fallback: terra, margin: 0.01 }
  saving_at_parity: { metric: escalation_rate, of: nano, minus: jev, fallback: terra, margin: 0 }
  accuracy_gain: { metric: accuracy, of: jev, minus: nano }
  jev_auroc: { metric: auroc, of: jev }
  jev_ece: { metric: ece, of: jev }
  jev_oos_recall: { metric: recall, of: jev, option: oos }
  speedup: { metric: latency_p50, of: nano, over: jev }

hypotheses:
  H1:
    claim: To come within a point of the frontier model, Jev escalates fewer items than the small LLM.
    go: saving >= 0.10 and saving.lower > 0
    kill: saving <= 0 or saving.upper < 0.05
