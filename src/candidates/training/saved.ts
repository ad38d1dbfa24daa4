import { InputError } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';

const ARRAYS = { Float32Array, Int32Array, Uint32Array, Uint16Array, Uint8Array, Int8Array };
const LINE_BREAK = 10;
/** Each array starts at a multiple of this, so that it can be read in place. */
const ALIGNMENT = 4;

const aligned = (offset: number): number => Math.ceil(offset / ALIGNMENT) * ALIGNMENT;

/**
 * Writes a value as one line of JSON, followed by the bytes of its typed arrays. In the JSON, each
 * of those is `{ "$array": type, at, length }`.
 */
export function serialise(value: unknown): Uint8Array {
  const arrays = new Map<number, Uint8Array>();
  let size = 0;
  const json = JSON.stringify(value, (_, part: unknown) => {
    if (!ArrayBuffer.isView(part)) return part;
    const { buffer, byteOffset, byteLength, length, constructor } = part as Uint8Array;
    const at = size;
    arrays.set(at, new Uint8Array(buffer, byteOffset, byteLength));
    size = aligned(at + byteLength);
    return { $array: constructor.name, at, length };
  });
  if (arrays.size === 0) return new TextEncoder().encode(json);
  const line = new TextEncoder().encode(`${json}\n`);
  const start = aligned(line.length);
  const bytes = new Uint8Array(start + size);
  bytes.set(line);
  for (const [at, array] of arrays) bytes.set(array, start + at);
  return bytes;
}

export function deserialise(bytes: Uint8Array): unknown {
  const end = bytes.indexOf(LINE_BREAK) + 1;
  const json = new TextDecoder().decode(end > 0 ? bytes.subarray(0, end) : bytes);
  if (end === 0) return JSON.parse(json);
  // The copy is aligned, which a part of a larger buffer need not be.
  const { buffer } = new Uint8Array(bytes.subarray(aligned(end)));
  return JSON.parse(json, (_, part: unknown) => {
    if (!isRecord(part) || !('$array' in part)) return part;
    return new ARRAYS[part.$array as keyof typeof ARRAYS](
      buffer,
      Number(part.at),
      Number(part.length),
    );
  });
}

/** Serialises a trained model. Each kind has its own format version. */
export const toBytes = (format: number, model: unknown): Uint8Array => serialise({ format, model });

/** Reads a model of this format only. An earlier one is upgraded first, in gate/migrate-learnt.ts. */
export function fromBytes<Model>(format: number, bytes: Uint8Array): Model {
  const saved = deserialise(bytes) as { format: number; model: Model };
  if (saved.format === format) return saved.model;
  throw new InputError({
    message: `the trained model has format ${saved.format}, and this version reads format ${format}`,
    hint: 'Upgrade prereg-eval.',
  });
}

export type Integers = Uint8Array | Uint16Array | Uint32Array;

/** Copies whole numbers from 0 into the narrowest array that holds them. */
export function narrowest(values: readonly number[] | Integers): Integers {
  let largest = 0;
  for (let at = 0; at < values.length; at++) largest = Math.max(largest, values[at]!);
  if (largest < 2 ** 8) return new Uint8Array(values);
  return largest < 2 ** 16 ? new Uint16Array(values) : new Uint32Array(values);
}

/** A list of numbers, few of which are distinct. The one at `place` is `levels[codes[place]]`. */
export interface Coded {
  levels: Float32Array;
  codes: Integers;
}

export function coded(values: readonly number[]): Coded {
  const levels = [...new Set(values)];
  const codes = new Map(levels.map((level, code) => [level, code]));
  return {
    levels: new Float32Array(levels),
    codes: narrowest(values.map((one) => codes.get(one)!)),
  };
}
