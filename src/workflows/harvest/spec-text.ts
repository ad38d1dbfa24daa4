import type { Harvest } from './harvest.js';

export const HARVEST_FILES = {
  data: 'data.jsonl',
  answers: 'answers.jsonl',
  provenance: 'provenance.json',
  spec: 'spec.yaml',
};

/** The smallest dataset that gets a time split, and the smallest that gets a calibration split. */
const MINIMUM = { distinctTimes: 20, rowsToCalibrate: 500, groupsToCalibrate: 50 };

/** JSON is YAML, so quoting a text this way keeps `no` and `010` as typed. */
const quoted = JSON.stringify;

/** Writes a spec for harvested rows. It depends only on their number and times, never on a result. */
export function specText(harvest: Harvest): string {
  const { source, title, question, rows, point } = harvest;
  const groups = new Set(rows.map((row) => row.group)).size;
  const calibrates = rows.length >= MINIMUM.rowsToCalibrate && groups >= MINIMUM.groupsToCalibrate;
  return `prereg: 1
id: harvest-${source}
title: ${quoted(title)}
seed: 7

dataset:
  # ${HARVEST_FILES.provenance} says how the labels were derived, and what they miss.
  file: ${HARVEST_FILES.data}
  id: id
  state: state
  group: group
  ${splitLines(harvest, groups, calibrates).join('\n  ')}

questions:
  ${question.name}:
    type: ${question.type}
    instructions: ${quoted(question.instructions)}
    ${['label: label', ...answerLines(harvest)].join('\n    ')}

${point ? POINT_SPECS[point] : accuracySpec(harvest, calibrates)}`;
}

function accuracySpec(harvest: Harvest, calibrates: boolean): string {
  const logged = `\n  logged: { kind: recorded, file: ${HARVEST_FILES.answers} }`;
  return `candidates:
  floor: { kind: majority }
  words: { kind: lexical }${harvest.answers ? logged : ''}
  # encoder: { kind: encoder, model: Xenova/all-MiniLM-L6-v2 }

${claims(harvest)}
${calibrates ? GATE : ''}`;
}

function splitLines({ rows, point }: Harvest, groups: number, calibrates: boolean): string[] {
  // A limit on harm is certified only on a random split, and it needs more rows than training does.
  if (point && calibrates) return ['split: { train: 0.3, calibration: 0.4, test: 0.3 }'];
  const starts = new Map(rows.map((row) => [row.group, row.created_at]));
  const timed =
    !point &&
    rows.every((row) => row.created_at) &&
    new Set(starts.values()).size >= MINIMUM.distinctTimes;
  // Unlabelled rows need their splits before anyone labels them, so they cannot use folds.
  if (!timed && !calibrates && rows.every((row) => row.label !== null)) {
    return [
      '# When labels are nearly tied, the majority baseline scores lower in folds than on all rows.',
      `folds: ${Math.max(2, Math.min(5, groups))}`,
    ];
  }
  return [
    `split: { ${calibrates ? 'train: 0.4, calibration: 0.3, test: 0.3' : 'train: 0.6, test: 0.4'} }`,
    ...(timed ? ['time: created_at # train is the earliest, test the latest'] : []),
  ];
}

function answerLines({ question }: Harvest): string[] {
  if (question.type === 'noul') return question.positive ? [`positive: ${question.positive}`] : [];
  const { options } = question;
  if (Array.isArray(options)) return [`options: [${options.map((one) => quoted(one)).join(', ')}]`];
  return ['options:', ...Object.entries(options).map(([name, text]) => `  ${name}: ${text}`)];
}

const CLAIMS = {
  logged: {
    measures: [
      'gain: { metric: accuracy, of: words, minus: logged }',
      'logged_gain: { metric: accuracy, of: logged, minus: floor }',
    ],
    claim: 'The lexical model is at most two points less accurate than the logged decisions.',
    name: 'gain',
    cutoff: -0.02,
  },
  noul: {
    measures: ['ranking: { metric: auroc_label, of: words }'],
    claim: 'The lexical model tells the two labels apart, with an AUROC above 0.6.',
    name: 'ranking',
    cutoff: 0.6,
  },
  choice: {
    measures: ['gain: { metric: accuracy, of: words, minus: floor }'],
    claim: 'The lexical model beats the majority answer by five points.',
    name: 'gain',
    cutoff: 0.05,
  },
};

function claims({ question, answers }: Harvest): string {
  const { measures, claim, name, cutoff } = CLAIMS[answers ? 'logged' : question.type];
  return `measures:
  ${measures.join('\n  ')}

# These cutoffs are examples. Set your own before you lock.
hypotheses:
  H1:
    claim: ${claim}
    go: ${name}.lower > ${cutoff}
    kill: ${name}.upper < ${cutoff}`;
}

const GATE = `
# A gate acts alone only where a wrong decision can be undone, and something would catch it.
# With \`time:\` its error is measured on later rows, but not guaranteed.
gate:
  candidates: [words]
  max_error: 0.05
  # reversible: true
  # verifier: What would catch a wrong decision.
`;

/** The part of a harvested spec that follows the question, for each decision point. */
const POINT_SPECS = {
  compaction: `point: { type: compaction, shortcut: no, size: output_chars, unit: characters }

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
    go: saved.lower > 0.15 and lost <= 0.1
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
`,

  approval: `point: { type: approval, shortcut: yes }

candidates:
  floor: { kind: majority }
  words: { kind: lexical, tokens: code }
  shell: { kind: shell }

measures:
  risky: { metric: risky_allowed, of: shell }
  allowed: { metric: shortcut_share, of: shell }

# These cutoffs are examples. Set your own before you lock.
hypotheses:
  H1:
    claim: The gate would allow a fifth of all commands, and at most 5% of the risky ones.
    go: allowed.lower > 0.2 and risky <= 0.05
    kill: allowed.upper < 0.2 or risky.lower > 0.05

gate:
  candidates: [shell]
  max_harm: 0.05 # the share of risky commands that may be allowed
  reversible: false # a command cannot be undone, so the exported gate never acts alone
`,
};
