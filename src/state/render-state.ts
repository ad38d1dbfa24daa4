import type { State } from '../data/item.js';
import { isRecord } from '../support/json.js';
import { cutText } from './cut-text.js';
import { fieldsOf, PLAIN_TEXT, type Fields, type WithFields } from './fields-schema.js';

/**
 * The views of a state that a candidate gets: one, or one for each chunk. Keys are put in a fixed
 * order, since the lock does not see the order in which a file wrote them.
 */
export function renderState(state: State, config: WithFields): State[] {
  const fields = fieldsOf(config);
  if (typeof state === 'string') {
    const policy = fields[PLAIN_TEXT];
    return policy ? cutText(state, policy) : [state];
  }
  let views: [string, unknown][][] = [[]];
  for (const name of shownFields(Object.keys(state), fields)) {
    const value = withSortedKeys(state[name]);
    const text = fieldText(value);
    const pieces = Object.hasOwn(fields, name) ? cutText(text, fields[name]!) : [text];
    const values = pieces[0] === text ? [value] : pieces;
    views = views.flatMap((view) => values.map((one): typeof view => [...view, [name, one]]));
  }
  return views.map((view) => Object.fromEntries(view) as State);
}

/** Those of the names that are not left out, in the order in which they are shown. */
export function shownFields(names: readonly string[], fields: Fields): string[] {
  const order = (name: string): number => fields[name]?.order ?? 0;
  return names
    .filter((name) => fields[name]?.keep !== 'none')
    .sort()
    .sort((a, b) => order(a) - order(b));
}

/** A field's value as text. A list of texts, such as a stack, is read as lines. */
export function fieldText(value: unknown): string {
  if (value === undefined || value === null) return '';
  if (typeof value === 'string') return value;
  if (Array.isArray(value) && value.every((line) => typeof line === 'string'))
    return value.join('\n');
  return JSON.stringify(value);
}

/** A state by field, plain text included. */
export function byField(state: State): Record<string, unknown> {
  return typeof state === 'string' ? { [PLAIN_TEXT]: state } : state;
}

function withSortedKeys(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withSortedKeys);
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, withSortedKeys(value[key])]));
}
