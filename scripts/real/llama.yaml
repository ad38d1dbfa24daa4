prereg: 1
id: llama
title: Does the chat kind work against a real llama.cpp server? (model-written demo data)
seed: 7

dataset:
  file: tickets.csv
  split: { train: 0.5, test: 0.5 }
  id: id
  state: text
  sample: 20

questions:
  topic:
    type: choice
    instructions: What is the ticket about?
    label: topic
    options: [billing, login, shipping, bug]
  urgent: { type: noul, instructions: Does it need an answer today?, label: urgent }
  anger:
    type: score
    instructions: How angry is the writer?
    label: anger
    levels: [calm, annoyed, furious]

candidates:
  verbalized:
    kind: chat
    model: smollm2
    base_url: http://127.0.0.1:PORT/v1
    concurrency: 1
    timeout: 120s
    max_tokens: 120
  logprobs:
    kind: chat
    model: smollm2
    base_url: http://127.0.0.1:PORT/v1
    concurrency: 1
    timeout: 120s
    max_tokens: 120
    confidence: logprobs
    examples: 4
  votes:
    kind: chat
    model: smollm2
    base_url: http://127.0.0.1:PORT/v1
    concurrency: 1
    timeout: 120s
    max_tokens: 120
    confidence: votes
    votes: 3

measures:
  verbalized_done: { metric: completion, of: verbalized, question: topic }
  logprobs_done: { metric: completion, of: logprobs, question: topic }
  votes_done: { metric: completion, of: votes, question: topic }
  verbalized_ece: { metric: ece, of: verbalized, question: topic }
  logprobs_ece: { metric: ece, of: logprobs, question: topic }
  votes_ece: { metric: ece, of: votes, question: topic }

hypotheses:
  H1:
    claim: Each kind of confidence gets answers, and a probability for them.
    go: verbalized_ece.n >= 15 and logprobs_ece.n >= 18 and votes_ece.n >= 18
    kill: verbalized_ece.n < 15 or logprobs_ece.n < 18 or votes_ece.n < 18
