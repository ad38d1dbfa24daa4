import type { Answer } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { isRecord, type Json } from '../../core/support/json.js';
import { parsedCell } from '../../data/cell-path.js';
import { optionHint } from '../../data/labels.js';
import { cellText } from '../../data/table.js';
import { sumsToOne } from '../distribution.js';
import { NOTHING, numberIn, type Cells } from './cells.js';

const LABEL_KEYS = ['label', 'name', 'class', 'option', 'intent'];
const SCORE_KEYS = ['score', 'probability', 'prob', 'confidence'];

type Entry = [label: string, probability: Json | undefined];

export interface Distribution {
  byOption: Map<string, number>;
  /** Only the most probable options are listed, so the probabilities add up to less than 1. */
  partial: boolean;
}

/** A cell that is a plain array of numbers, which needs the order of its classes. */
export function bareArray(cell: Json | undefined): Json[] | undefined {
  const value = unnested(parsedCell(cell));
  const isBare = Array.isArray(value) && value.every((one) => typeof one !== 'object');
  return isBare && value.length > 0 ? value : undefined;
}

/** Reads a row's probabilities. `order` names the entries of a plain array. */
export function distributionIn(
  cells: Cells,
  question: Question,
  order: readonly string[],
  optionOf: (text: string, isName: boolean) => string | undefined,
): Distribution | undefined {
  const text = cells.text('probabilities').trim();
  if (NOTHING.test(text)) return undefined;
  if (question.type === 'noul' && !/^[[{]/.test(text)) {
    const yes = numberIn(cells, 'probabilities', 1);
    if (yes === undefined) return undefined;
    // 1 - 0.8 is not 0.2 in floats, and a broken tie would move AUROC.
    const no = Number((1 - yes).toFixed(15));
    return { byOption: new Map(Object.entries({ no, yes })), partial: false };
  }
  const value = unnested(parsedCell(cells.raw('probabilities')));
  const bare = bareArray(value);
  if (bare && bare.length !== order.length) {
    const hint = "List the model's classes in order under `classes:`.";
    return cells.fault(
      'probabilities',
      `has ${bare.length} entries for ${order.length} classes`,
      hint,
    );
  }
  const entries = bare?.map((cell, at): Entry => [order[at]!, cell]) ?? namedEntries(value);
  if (entries === undefined) {
    const hint = 'It can also be an array of numbers, or of { "label": …, "score": … } pairs.';
    return cells.fault('probabilities', 'is not a JSON object from option to probability', hint);
  }

  const byOption = new Map<string, number>();
  for (const [key, cell] of entries) {
    const probability = numberIn(cells, 'probabilities', 1, cell ?? null);
    if (probability === undefined)
      return cells.fault('probabilities', `gives "${key}" no probability`);
    const option =
      optionOf(key.normalize('NFC'), bare !== undefined) ?? (question.inferred ? key : undefined);
    if (option === undefined) {
      const hint = optionHint(key, question.options);
      return cells.fault('probabilities', `names "${key}", which is not an option`, hint);
    }
    byOption.set(option, Math.min(1, (byOption.get(option) ?? 0) + probability));
  }
  const listed = [...byOption.values()];
  if (sumsToOne(listed, Math.max(byOption.size, question.options.length)))
    return { byOption, partial: false };
  const total = listed.reduce((sum, probability) => sum + probability, 0);
  const isTopK =
    Array.isArray(value) && !bare && total < 1 && byOption.size < question.options.length;
  if (isTopK) return { byOption, partial: true };
  return cells.fault('probabilities', `adds up to ${Number(total.toFixed(4))}, not 1`);
}

/** Hugging Face pipelines and scikit-learn wrap one row's result in a list. */
function unnested(value: Json | undefined): Json | undefined {
  if (!Array.isArray(value) || value.length !== 1 || !Array.isArray(value[0])) return value;
  return typeof value[0][0] === 'string' ? value : value[0];
}

function namedEntries(value: Json | undefined): Entry[] | undefined {
  if (Array.isArray(value)) {
    const pairs = value.map(pairOf);
    return pairs.length > 0 && pairs.every((pair) => pair !== undefined) ? pairs : undefined;
  }
  if (!isRecord(value)) return undefined;
  const { labels, scores } = value;
  if (!Array.isArray(labels) || !Array.isArray(scores)) return Object.entries(value);
  return labels.map((label, at) => [cellText(label), scores[at]]);
}

function pairOf(pair: Json): Entry | undefined {
  if (Array.isArray(pair)) return pair.length === 2 ? [cellText(pair[0]), pair[1]] : undefined;
  if (!isRecord(pair)) return undefined;
  const [label, score] = [LABEL_KEYS, SCORE_KEYS].map((keys) => keys.find((key) => key in pair));
  return label && score ? [cellText(pair[label]), pair[score]] : undefined;
}

/** Returns a whole distribution only if all of its probability is on the question's options. */
export function toAnswer(
  { byOption, partial }: Distribution,
  question: Question,
  said?: string,
): Answer {
  const known = new Set(question.options);
  const entries = [...byOption];
  if (!partial && entries.every(([option, probability]) => probability === 0 || known.has(option)))
    return { answer: said, probabilities: question.options.map((one) => byOption.get(one) ?? 0) };
  const answer = said ?? entries.reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
  return { answer, probability: byOption.get(answer) ?? (partial ? undefined : 0) };
}
