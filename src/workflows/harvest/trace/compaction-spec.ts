/** The part of a harvested spec that follows the question. */
export const COMPACTION_SPEC = `point: { type: compaction, shortcut: no, size: output_chars, unit: characters }

candidates:
  # Logistic regression on the tool's name and the numbers under \`history\`. It ignores the texts.
  history:
    kind: lexical
    fields: { task: { keep: none }, args: { keep: none }, output: { keep: none } }
  # The rules to beat, each at the same limit on harm:
  oldest: { kind: column, field: history.chars_since, yes_when: low, fit: false }
  largest: { kind: column, column: output_chars, yes_when: low, fit: false }

measures:
  saved: { metric: tokens_saved, of: history }
  lost: { metric: needed_lost, of: history }
  over_oldest: { metric: tokens_saved, of: history, minus: oldest }
  over_largest: { metric: tokens_saved, of: history, minus: largest }

# These cutoffs are examples. Set your own before you lock.
correction: bonferroni
hypotheses:
  H1:
    claim: The gate prunes over 15% of the text, and loses at most 10% of the needed outputs.
    go: saved.lower > 0.15 and lost.upper <= 0.1
    kill: saved.upper < 0.15 or lost.lower > 0.1
  H2:
    claim: At the same limit, it prunes more than oldest first and than largest first.
    go: over_oldest.lower > 0 and over_largest.lower > 0
    kill: over_oldest.upper < 0 or over_largest.upper < 0

gate:
  candidates: [history]
  max_harm: 0.1 # the share of needed outputs that may be pruned
  reversible: true
  verifier: A pruned output leaves a stub, from which the agent can call the tool again.
`;
