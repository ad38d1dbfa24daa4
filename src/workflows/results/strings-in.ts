import { isRecord } from '../../core/support/json.js';

/** Every string in a parsed value, in order. A map's keys count, since they can be options or fields. */
export function* stringsIn(value: unknown, keys = true): Generator<string> {
  if (typeof value === 'string') yield value;
  else if (Array.isArray(value)) for (const item of value) yield* stringsIn(item, keys);
  else if (isRecord(value)) {
    for (const [key, inner] of Object.entries(value)) {
      if (keys) yield key;
      yield* stringsIn(inner, keys);
    }
  }
}
