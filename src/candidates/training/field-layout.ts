import { z } from 'zod';
import type { Notation, State } from '../../core/item.js';
import { Masker } from '../../core/masking/masker.js';
import { isRecord } from '../../core/support/json.js';
import { cellNumber, notationOf } from '../../data/cell-number.js';
import { byField, fieldText, fieldValues } from '../fields/field-values.js';
import { pairsOf, pairsSchema, type Pair } from '../fields/pair-schema.js';
import { numberScaling, scaled, sideBySide, type Featuriser, type Scaling } from './method.js';
import { countTerms, pairMeasurer, PairText, type TermCounts } from './pair-features.js';
import {
  featureCount,
  fitTfidf,
  overwritingVectoriser,
  type Tfidf,
  type TfidfSettings,
} from './tfidf.js';

/** The settings of every kind that can read a state field by field. */
export const layoutFields = {
  features: z
    .enum(['auto', 'fields', 'joined'])
    .default('auto')
    .describe('Features of each field, or of one joined text. auto joins only plain text.'),
  pair: pairsSchema
    .optional()
    .describe('[query, document], or a list of such: adds features of how the two fields match.'),
};

export type LayoutConfig = Partial<z.infer<z.ZodObject<typeof layoutFields>>>;

/** The fields that were found in train, as plain data. */
export interface FieldLayout {
  texts: string[];
  numbers: string[];
  /** The numbers that train writes with a decimal comma. */
  commas?: string[];
  pairs: { fields: Pair; terms: TermCounts }[];
}

const POINT: Notation = { point: '0.5' };
const COMMA: Notation = { comma: '0,5' };

export function readsByField({ features, pair }: LayoutConfig, states: readonly State[]): boolean {
  if (pair !== undefined || features === 'fields') return true;
  return features === 'auto' && states.some((state) => typeof state !== 'string');
}

export function textsOf(states: readonly State[], field: string): string[] {
  return states.map((state) => fieldText(fieldValues(state).get(field)));
}

/** Vocabularies are fitted to these. A term's hash is no text, but a guess can be checked against it. */
export function withoutSecrets(states: readonly State[]): State[] {
  const masker = new Masker();
  return states.map((state) => masker.json(state) as State);
}

export function fitLayout(states: readonly State[], { pair }: LayoutConfig): FieldLayout {
  const rows = states.map(fieldValues);
  const present = (name: string): unknown[] =>
    rows.map((row) => row.get(name)).filter((value) => fieldText(value) !== '');
  // An object whose keys vary from row to row, such as a tool's arguments, is one text.
  const leaves = (name: string): string[] => {
    const values = present(name);
    if (values.length === 0) return [];
    const shapes = new Set(values.map((v) => (isRecord(v) ? Object.keys(v).sort().join() : '')));
    if (shapes.size > 1 || shapes.has('')) return [name];
    return Object.keys(values[0]!).flatMap((key) => leaves(`${name}.${key}`));
  };
  const tops = states.flatMap((state) => Object.keys(byField(state)));
  const names = [...new Set(tops)].flatMap(leaves).sort();
  const notations = new Map(names.map((name) => [name, notationOf(present(name).map(fieldText))]));
  const numbers = names.filter((name) =>
    present(name).every((value) => !Number.isNaN(numberIn(value, notations.get(name)))),
  );
  const commas = numbers.filter((name) => notations.get(name)!.comma);
  const masked = pair === undefined ? [] : withoutSecrets(states);
  return {
    texts: names.filter((name) => !numbers.includes(name)),
    numbers,
    ...(commas.length > 0 && { commas }),
    pairs: pairsOf(pair).map((fields) => ({
      fields,
      terms: countTerms(fields.flatMap((field) => textsOf(masked, field))),
    })),
  };
}

/** Returns a state's numbers: numeric fields, the shape of each text, and how each pair matches. */
export function stateMeasurer(layout: FieldLayout): (state: State) => number[] {
  const { texts, numbers, commas, pairs } = layout;
  const paired = [...new Set(pairs.flatMap(({ fields }) => fields))];
  const measurers = pairs.map(({ terms }) => pairMeasurer(terms));
  return (state) => {
    const values = fieldValues(state);
    const text = (name: string): string => fieldText(values.get(name));
    const sides = new Map(paired.map((name) => [name, new PairText(text(name))]));
    return [
      ...numbers.flatMap((name) => {
        const value = numberIn(values.get(name), commas?.includes(name) ? COMMA : POINT);
        // Counts and sizes have long tails, which would leave a linear head to a few rows.
        return [Math.asinh(value), Number(Number.isNaN(value))];
      }),
      ...texts.flatMap((name) => [text(name).length, lineCount(text(name))].map(Math.log1p)),
      ...pairs.flatMap(({ fields: [query, document] }, at) =>
        Object.values(measurers[at]!(sides.get(query)!, sides.get(document)!)),
      ),
    ];
  };
}

function lineCount(text: string): number {
  let lines = 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

/** A column gives its numbers as text. NaN where there is none. */
function numberIn(value: unknown, notation?: Notation): number {
  if (typeof value === 'number') return cellNumber(value);
  const text = fieldText(value).trim();
  if (/^(?:true|false)$/i.test(text)) return Number(text.toLowerCase() === 'true');
  return cellNumber(text, notation);
}

/** A TF-IDF for each text field, beside the state's numbers, as plain data. */
export interface FieldTerms {
  layout: FieldLayout;
  tfidfs: Tfidf[];
  numbers: Scaling;
}

export function fitFieldTerms(
  states: readonly State[],
  config: LayoutConfig,
  settings: TfidfSettings,
): FieldTerms {
  const layout = fitLayout(states, config);
  const masked = withoutSecrets(states);
  return {
    layout,
    tfidfs: layout.texts.map((field) => fitTfidf(textsOf(masked, field), settings)),
    numbers: numberScaling(states.map(stateMeasurer(layout))),
  };
}

export function termFeaturiser({ layout, tfidfs, numbers }: FieldTerms): Featuriser<State> {
  const measure = stateMeasurer(layout);
  const vectorisers = tfidfs.map(overwritingVectoriser);
  const sizes = [...tfidfs.map(featureCount), numbers.centre.length];
  // Together the fields are as long as one text, so that c means the same.
  const share = 1 / Math.sqrt(tfidfs.length);
  return {
    features: sizes.reduce((a, b) => a + b),
    rowOf(state) {
      const blocks = layout.texts.map((field, at) => {
        const { indices, values } = vectorisers[at]!(textsOf([state], field)[0]!);
        for (let place = 0; place < values.length; place++) values[place]! *= share;
        return { indices, values };
      });
      return sideBySide([...blocks, scaled(measure(state), numbers)], sizes);
    },
  };
}
