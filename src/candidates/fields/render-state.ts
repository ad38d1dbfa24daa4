import type { State } from '../../core/item.js';
import { isRecord } from '../../core/support/json.js';
import { fieldText } from './field-values.js';
import {
  fieldsOf,
  PLAIN_TEXT,
  type FieldPolicy,
  type Fields,
  type WithFields,
} from './fields-schema.js';

/**
 * The views of a state that a candidate gets: one, or one for each chunk. Keys are put in a fixed
 * order, since the lock does not see the order in which a file wrote them.
 */
export function renderState(state: State, config: WithFields): State[] {
  const fields = fieldsOf(config);
  if (typeof state === 'string') return fieldViews(state, PLAIN_TEXT, fields) as State[];
  return recordViews(state, '', fields) as State[];
}

function recordViews(record: Record<string, unknown>, prefix: string, fields: Fields): unknown[] {
  const keep = (key: string): string | undefined => fields[prefix + key]?.keep;
  const order = (key: string): number => fields[prefix + key]?.order ?? 0;
  // Token truncation can keep only the end of the whole text, so a field whose end matters goes
  // last.
  const late = (key: string): number => Number(keep(key) === 'tail' || keep(key) === 'both');
  const keys = Object.keys(record)
    .filter((key) => keep(key) !== 'none')
    .sort()
    .sort((a, b) => order(a) - order(b) || late(a) - late(b));
  let views: [string, unknown][][] = [[]];
  for (const key of keys) {
    const values = fieldViews(record[key], prefix + key, fields);
    views = views.flatMap((view) => values.map((value): typeof view => [...view, [key, value]]));
  }
  return views.map((view) => Object.fromEntries(view));
}

function fieldViews(value: unknown, name: string, fields: Fields): unknown[] {
  const views = isRecord(value) ? recordViews(value, `${name}.`, fields) : [sortedWithin(value)];
  const policy = fields[name];
  if (policy?.max_chars === undefined) return views;
  return views.flatMap((view) => {
    const text = fieldText(view);
    const pieces = cutText(text, policy);
    return pieces[0] === text ? [view] : pieces;
  });
}

function sortedWithin(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(sortedWithin);
  return isRecord(value) ? recordViews(value, '', {})[0] : value;
}

/** The marker that replaces omitted text. */
const CUT_MARK = '[…]';

/** Created on first use, because that takes several milliseconds. */
let segmenter: Intl.Segmenter | undefined;
const graphemes = (): Intl.Segmenter =>
  (segmenter ??= new Intl.Segmenter('en', { granularity: 'grapheme' }));
/** In such text every code unit is a character, and segmenting would only cost time. */
const SIMPLE = /^[\t\n -\u02ff]*$/;

/** The text as a policy shows it: one piece, or one for each chunk. None exceeds `max_chars`. */
export function cutText(text: string, { keep, max_chars: most }: FieldPolicy): string[] {
  if (most === undefined || text.length <= most) return [text];
  const characters = charactersOf(text);
  const { length } = characters;
  if (length <= most) return [text];
  const part = (from: number, to: number): string => {
    const piece = characters.slice(from, to);
    return typeof piece === 'string' ? piece : piece.join('');
  };
  const room = most - CUT_MARK.length;
  if (keep === 'head') return [part(0, room) + CUT_MARK];
  if (keep === 'tail') return [CUT_MARK + part(length - room, length)];
  if (keep === 'both') {
    const tail = Math.floor(room / 2);
    return [part(0, room - tail) + CUT_MARK + part(length - tail, length)];
  }
  // Chunks have equal sizes, so that a short last chunk does not count as much as a full one.
  const count = Math.ceil(length / (room - CUT_MARK.length));
  const edge = (chunk: number): number => Math.round((chunk * length) / count);
  return Array.from({ length: count }, (_, chunk) => {
    const [before, after] = [chunk > 0 ? CUT_MARK : '', chunk < count - 1 ? CUT_MARK : ''];
    return before + part(edge(chunk), edge(chunk + 1)) + after;
  });
}

/** Node 20 takes quadratic time to segment one long string, so it is fed short runs. */
function charactersOf(text: string): string | string[] {
  if (SIMPLE.test(text)) return text;
  const characters: string[] = [];
  for (let at = 0, run = 256; at < text.length;) {
    const found = Array.from(graphemes().segment(text.slice(at, at + run)), (one) => one.segment);
    // The last two may change with what follows: a run can end inside a surrogate pair.
    const whole = at + run >= text.length ? found : found.slice(0, -2);
    for (const character of whole) characters.push(character);
    at += whole.join('').length;
    run = whole.length > 0 ? 256 : run * 2;
  }
  return characters;
}
