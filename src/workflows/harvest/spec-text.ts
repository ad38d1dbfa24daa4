import type { Harvest } from './harvest.js';
import { APPROVAL_SPEC } from './trace/approval-spec.js';
import { COMPACTION_SPEC } from './trace/compaction-spec.js';

export const HARVEST_FILES = {
  data: 'data.jsonl',
  answers: 'answers.jsonl',
  provenance: 'provenance.json',
  spec: 'spec.yaml',
};

/** The smallest dataset that gets a time split, and the smallest that gets a calibration split. */
const MINIMUM = { distinctTimes: 20, rowsToCalibrate: 500, groupsToCalibrate: 50 };

const POINT_SPECS = { compaction: COMPACTION_SPEC, approval: APPROVAL_SPEC };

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
