import type { Dataset } from '../../core/item.js';
import { counted } from '../../core/support/format.js';
import { groupBy } from '../../core/support/records.js';
import type { DeclaredDataset } from '../../data/dataset-schema.js';
import type { QuestionSpec } from '../../spec/resolve-question.js';

export const SEED = 7;

const DATASET_COMMENTS: Partial<Record<keyof DeclaredDataset, string>> = {
  state: 'what candidates see',
  unlabelled: 'values that mean "no label"',
  folds: 'too few rows to split, so each is tested by models trained on the other folds',
  split: '`run --explore` scores a quarter of train, and leaves the rest alone',
  sample: 'of the test rows',
  group: 'rows that share it stay in one split',
  time: 'train is the earliest, and test the latest',
};

/** A value on one line of YAML. Text is quoted unless it is a plain word. */
function flow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (typeof value === 'object')
    return `{ ${Object.entries(value!)
      .map((pair) => pair.map(flow).join(': '))
      .join(', ')} }`;
  const isPlain = /^(?!(?:null|true|false)$)\p{L}[\p{L}\d_./-]*$/iu.test(value as string);
  return isPlain ? (value as string) : JSON.stringify(value);
}

interface TableStudy {
  /** The table's file name. */
  name: string;
  dataset: DeclaredDataset;
  question: QuestionSpec;
  encoder: string;
  items: Dataset;
}

export function tableSpec({ name, dataset, question, encoder, items }: TableStudy): string {
  const id = name
    .replace(/\..*/s, '')
    .replace(/[^\p{L}\p{N}_-]+/gu, '-')
    .replace(/^[_-]+|-$/g, '');
  const lines = (settings: object, comments: Record<string, string>): string[] =>
    Object.entries(settings)
      .filter(([, value]) => value !== undefined)
      .map(([key, value]) => `${key}: ${flow(value)}${comments[key] ? ` # ${comments[key]}` : ''}`);
  const questionComments = {
    instructions: 'hosted models read this, so say what you mean',
    options: 'or a map from each option to its description',
    aliases: 'other spellings of the options',
  };
  return `# yaml-language-server: $schema=spec.schema.json
prereg: 1
id: ${flow(id || 'table')}
title: ${flow(`Can a cheap model predict "${question.label}" in ${name}?`)}
seed: ${SEED}

dataset:
  ${lines(dataset, DATASET_COMMENTS).join('\n  ')}

questions:
  label:
    ${lines(question, questionComments).join('\n    ')}

candidates:
  floor: { kind: majority }
  words: { kind: lexical }
  encoder: { kind: encoder, model: ${encoder} }
  # Hosted models need a key, and cost money. \`prereg check\` estimates how much.
  # jev: { kind: systemone, model: jev-1.14.0 }
  # nano: { kind: chat, model: gpt-5.4-nano }

${claims(items)}

${gate(dataset, items)}
`;
}

/** The cutoffs follow from the shares of the labels and the number of rows, so that both can be decided. */
function claims({ train, test }: Dataset): string {
  const known = train.length > 0 ? train : test;
  const sizes = [...groupBy(known, ({ labels }) => labels.label).values()].map(
    ({ length }) => length,
  );
  const gain = Number(((1 - Math.max(...sizes) / known.length) / 10).toPrecision(1));
  // Three standard errors of a paired difference, if the two models differ on 15% of the rows.
  const units = new Set(test.map((item) => item.group ?? item)).size;
  const lead = Number(Math.max(0.02, 3 * Math.sqrt(0.15 / units)).toFixed(2));
  const points = (share: number): number => Number((100 * share).toPrecision(2));
  const second = `
  H2:
    claim: The encoder is less than ${points(lead)} points more accurate than the far faster lexical model.
    go: lead.upper < ${lead}
    kill: lead.lower > ${lead}
correction: bonferroni`;
  return `measures:
  gain: { metric: accuracy, of: encoder, minus: floor }
  lead: { metric: accuracy, of: encoder, minus: words }

# Set the cutoffs that would convince you, before you lock. Between go and kill lies AMBIGUOUS.
hypotheses:
  H1:
    claim: The encoder beats the most common label by more than ${counted(points(gain), 'point')} of accuracy.
    go: gain.lower > ${gain}
    kill: gain.upper < ${gain}${lead <= 0.1 ? second : ''}`;
}

function gate(dataset: DeclaredDataset, { calibration }: Dataset): string {
  const caveat =
    calibration.length === 0
      ? '\n# These rows are too few for a calibration split, so it can only run in shadow.'
      : dataset.time === undefined
        ? ''
        : '\n# With `time:` its error is measured on later rows, but not guaranteed.';
  return `# A gate lets a model decide alone where it is sure enough, and escalates the rest.${caveat}
gate:
  candidates: [words, encoder]
  max_error: ${calibration.length >= 500 ? 0.05 : 0.1} # among the decisions that it takes alone
  # It acts only if you declare that a wrong decision can be undone, and what would catch it.
  # reversible: true
  # verifier: A person sees every item later.`;
}
