import type { Item, State } from '../core/item.js';
import { InputError, messageOf } from '../core/support/errors.js';
import { isRecord, type JsonObject } from '../core/support/json.js';
import { listSome } from '../core/support/suggest.js';
import type { DatasetSpec } from '../data/dataset-schema.js';
import { stateOf } from '../data/to-items.js';

/** The shape of the states that a gate was evaluated on. */
export interface StateShape {
  /** `columns`: an object of several columns. `object`: one column of objects. `either`: some of each. */
  form: 'text' | 'columns' | 'object' | 'either';
  /** Set if every state had the same fields in the same order. */
  fields?: string[];
}

export function stateShape(columns: DatasetSpec['state'], items: readonly Item[]): StateShape {
  if (Array.isArray(columns)) return { form: 'columns', fields: columns };
  const objects = items.map(({ state }) => state).filter((state) => typeof state !== 'string');
  if (objects.length === 0) return { form: 'text' };
  if (objects.length < items.length) return { form: 'either' };
  const layouts = new Set(objects.map((state) => JSON.stringify(Object.keys(state))));
  return { form: 'object', ...(layouts.size === 1 && { fields: Object.keys(objects[0]!) }) };
}

/** Copies a caller's state into the form and field order that a dataset row would have. */
export function normaliseState({ form, fields }: StateShape, given: unknown): State {
  const refuse = (fault: string): never => {
    const object = fields ? `an object with the fields ${listSome(fields)}` : 'an object';
    const wanted = { text: 'a text', columns: object, object, either: 'a text or an object' }[form];
    throw new InputError({
      message: `the state ${fault}`,
      hint: `The gate was evaluated on ${wanted}.`,
    });
  };
  // A dataset's cell that holds an array is read as its JSON text.
  if (Array.isArray(given) && (form === 'text' || form === 'either')) return JSON.stringify(given);
  if (form === 'text') return typeof given === 'string' ? given : refuse('is not a text');
  const state = typeof given === 'string' ? stateOf({ given }, 'given') : given;
  if (form === 'either' && typeof state === 'string') return state;
  if (!isRecord(state)) return refuse('is not an object');
  let cells: JsonObject;
  try {
    cells = JSON.parse(JSON.stringify(state)) as JsonObject;
  } catch (error) {
    return refuse(`cannot be written as JSON: ${messageOf(error)}`);
  }
  if (!isRecord(cells)) return refuse('is not a plain object');
  if (fields === undefined) return cells;
  const absent = fields.filter((field) => !Object.hasOwn(cells, field));
  if (absent.length > 0) refuse(`lacks ${listSome(absent)}`);
  const unknown = Object.keys(cells).filter((field) => !fields.includes(field));
  if (unknown.length > 0)
    refuse(`has the unknown field ${JSON.stringify(unknown[0]!.slice(0, 80))}`);
  if (form === 'columns') return stateOf(cells, fields);
  return Object.fromEntries(fields.map((field) => [field, cells[field]!]));
}
