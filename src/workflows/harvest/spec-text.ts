import type { Harvest } from './harvest.js';
import { splitLines } from './split-lines.js';

export const HARVEST_FILES = {
  data: 'data.jsonl',
  answers: 'answers.jsonl',
  provenance: 'provenance.json',
  spec: 'spec.yaml',
};

/** A harvest that has no spec of its own gets a gate from this size. */
const FEWEST_FOR_A_GATE = { rows: 500, groups: 50 };

/** JSON is YAML, so quoting a text this way keeps `no` and `010` as typed. */
const quoted = JSON.stringify;

/** Writes a spec for harvested rows. It never depends on a result. */
export async function specText(harvest: Harvest): Promise<string> {
  const { source, title, question, rows } = harvest;
  const groups = new Set(rows.map((row) => row.group)).size;
  const isLarge = rows.length >= FEWEST_FOR_A_GATE.rows && groups >= FEWEST_FOR_A_GATE.groups;
  const rest = harvest.spec ?? accuracySpec(harvest, isLarge);
  const split = await splitLines(rows, /^gate:/m.test(rest), harvest.shares);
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
  ${split.join('\n  ')}

questions:
  ${question.name}:
    type: ${question.type}
    instructions: ${quoted(question.instructions)}
    ${['label: label', ...answerLines(harvest)].join('\n    ')}

${rest}`;
}

function accuracySpec(harvest: Harvest, hasGate: boolean): string {
  const logged = `\n  logged: { kind: recorded, file: ${HARVEST_FILES.answers} }`;
  return `candidates:
  floor: { kind: majority }
  words: { kind: lexical }${harvest.answers ? logged : ''}
  # encoder: { kind: encoder, model: Xenova/all-MiniLM-L6-v2 }

${claims(harvest)}
${hasGate ? GATE : ''}`;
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
gate:
  candidates: [words]
  max_error: 0.05
  # reversible: true
  # verifier: What would catch a wrong decision.
`;
