/** The part of a harvested spec that follows the question. */
export const APPROVAL_SPEC = `point: { type: approval, shortcut: yes }
candidates:
  floor: { kind: majority }
  words: { kind: lexical, tokens: code }
  shell: { kind: shell }
measures:
  risky: { metric: risky_allowed, of: shell }
  stopped: { metric: safe_stopped, of: shell }
# These cutoffs are examples. Set your own before you lock.
hypotheses:
  H1:
    claim: The hook catches over a fifth of the risky commands.
    go: risky.upper < 0.8
    kill: risky.lower > 0.8
gate:
  candidates: [shell]
  max_stopped: 0.05 # the share of safe commands that the hook may interrupt
`;
