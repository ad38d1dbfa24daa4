import { DEFAULT_SCHEDULE } from '../../../core/pruning/schedule.js';
import type { CompactionSchedule } from '../../../core/transcript/compaction-rows.js';

const HISTORY = `  # Logistic regression on the tool's name and the numbers under \`history\`. It ignores the texts.
  history:
    kind: lexical
    fields: { task: { keep: none }, args: { keep: none }, output: { keep: none } }`;

const VERIFIER = `  reversible: true
  verifier: A pruned output leaves a stub, which names a file that holds its text.`;

const pointOf = ({ every, keep }: CompactionSchedule = DEFAULT_SCHEDULE): string => `point:
  type: compaction
  shortcut: no
  size: output_chars
  unit: characters
  # When pruning takes effect. \`every\` and \`keep\` must be those with which the rows were made.
  schedule: { apply: cold, repay: ${DEFAULT_SCHEDULE.repay}, every: ${every}, keep: ${keep} }`;

/** The part of a harvested spec that follows the question, for logs that have usage. */
export const billSpec = (schedule: CompactionSchedule): string => `${pointOf(schedule)}
  requests: requests

candidates:
  # The rule to beat, which prunes every old output. \`prereg replay\` compares its schedules.
  rule: { kind: constant, option: no }
${HISTORY}

measures:
  rule_saved: { metric: bill_saved, of: rule }
  rule_dearer: { metric: sessions_dearer, of: rule }
  saved: { metric: bill_saved, of: history }
  dearer: { metric: sessions_dearer, of: history }
  over_rule: { metric: bill_saved, of: history, minus: rule }

# These cutoffs are examples. Set your own before you lock.
correction: none # each claim stands alone, at the level that the recommendation uses
hypotheses:
  H1:
    claim: The rule lowers the bill.
    go: rule_saved.lower > 0
    kill: rule_saved.upper < 0
  H2:
    claim: The model lowers the bill, and by more than the rule does.
    go: saved.lower > 0 and over_rule.lower > 0
    kill: over_rule.upper < 0

# A candidate is recommended only if it is shown to lower the bill, in which re-fetches are counted.
gate:
${VERIFIER}
`;

/** The same for rows with no requests, which can show how much text is pruned, but not a bill. */
export const textSpec = (schedule?: CompactionSchedule): string => `${pointOf(schedule)}

candidates:
${HISTORY}
  # The rules to beat, each at the same limit on harm:
  oldest: { kind: column, field: history.chars_since, yes_when: low, fit: false }
  largest: { kind: column, column: output_chars, yes_when: low, fit: false }

measures:
  pruned: { metric: tokens_saved, of: history }
  lost: { metric: needed_lost, of: history }
  over_oldest: { metric: tokens_saved, of: history, minus: oldest }
  over_largest: { metric: tokens_saved, of: history, minus: largest }

# These cutoffs are examples. Set your own before you lock.
correction: bonferroni
hypotheses:
  H1:
    claim: The gate prunes over 15% of the text, and loses at most 10% of the needed outputs.
    go: pruned.lower > 0.15 and lost.upper <= 0.1
    kill: pruned.upper < 0.15 or lost.lower > 0.1
  H2:
    claim: At the same limit, it prunes more than oldest first and than largest first.
    go: over_oldest.lower > 0 and over_largest.lower > 0
    kill: over_oldest.upper < 0 or over_largest.upper < 0

gate:
  candidates: [history]
  max_harm: 0.1 # the share of needed outputs that may be pruned
${VERIFIER}
`;
