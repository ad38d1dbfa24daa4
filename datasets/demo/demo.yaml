prereg: 1
id: demo
title: Can word counts triage support tickets? (model-written demo data)
seed: 7

dataset:
  file: tickets.csv
  split: { train: 0.5, calibration: 0.1, test: 0.4 }
  id: id
  state: text

questions:
  topic:
    type: choice
    instructions: What is the ticket about?
    label: topic
    options:
      billing: Invoices, payments and refunds
      login: Passwords and signing in
      shipping: Parcels and deliveries
      bug: Faults in the product
  urgent:
    type: noul
    instructions: Does the ticket need an answer today?
    label: urgent
  anger:
    type: score
    instructions: How angry is the writer?
    label: anger
    levels: [calm, annoyed, furious]

candidates:
  floor: { kind: majority }
  words: { kind: lexical }

# A fit needs 50 answers, so the three questions pool their 24 calibration rows.
calibration: { method: temperature, by: global }

measures:
  topic_gain: { metric: accuracy, of: words, minus: floor, question: topic }
  speed: { metric: latency_p50, of: words, question: topic }
  urgent_auroc: { metric: auroc, of: words, question: urgent }
  urgent_ece: { metric: ece, of: words, question: urgent }
  anger_accuracy: { metric: accuracy, of: words, question: anger }

correction: bonferroni
hypotheses:
  H1:
    claim: Word counts beat the majority topic by 20 points, in a median time under 50 ms.
    go: topic_gain.lower > 0.2 and speed.upper < 50
    kill: topic_gain.upper < 0.2 or speed.lower > 100
  H2:
    claim: Their confidence about urgency can be trusted.
    go: urgent_auroc.lower > 0.8 and urgent_ece.upper < 0.1
    kill: urgent_auroc.upper < 0.7 or urgent_ece.lower > 0.2
  H3:
    claim: They read anger right 98 times in 100.
    go: anger_accuracy.lower > 0.98
    kill: anger_accuracy.upper < 0.98
