import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { isRecord } from '../../core/support/json.js';
import { MEGABYTE, MOST_JSON_DEPTH } from '../../core/support/limits.js';
import type { Bytes } from '../bytes.js';

/** Bytes in one line of a log, or in a log that is one JSON value. */
export const MOST_RECORD_SIZE = 64 * MEGABYTE;

const NEWLINE = 0x0a;

/** Why a text gave no record. Each completes "this line is …". */
export const FAULTS = {
  invalid: 'not valid JSON',
  long: `over the limit of ${MOST_RECORD_SIZE / MEGABYTE} MB`,
  deep: `nested deeper than the limit of ${MOST_JSON_DEPTH} levels`,
};

export type Parsed =
  { record: Record<string, unknown>; fault?: undefined } | { record?: undefined; fault: string };

/**
 * Streams a JSONL log in bounded memory. Each line that is not blank gives its number, and either
 * a record or a fault. The lines after a fault are still read.
 */
export async function* jsonLines(bytes: Bytes): AsyncGenerator<Parsed & { line: number }> {
  let line = 0;
  for await (const text of boundedLines(bytes)) {
    line++;
    if (text === undefined) yield { line, fault: FAULTS.long };
    else if (text.trim() !== '') yield { line, ...parseLine(text) };
  }
}

/** A log is UTF-8, or has a byte-order mark. Invalid bytes are no error, because a killed writer can cut a character. */
export async function* boundedLines(bytes: Bytes): AsyncGenerator<string | undefined> {
  for await (const line of lineBytes(bytes)) yield line?.toString().replace(/^\ufeff/, '');
}

/** A line over the limit gives undefined, and is not held. */
export async function* lineBytes(bytes: Bytes): AsyncGenerator<Buffer | undefined> {
  let [held, size]: [Buffer[], number] = [[], 0];
  for await (const piece of utf8Pieces(bytes)) {
    for (let start = 0, end; ; start = end + 1) {
      end = piece.indexOf(NEWLINE, start);
      const part = piece.subarray(start, end < 0 ? undefined : end);
      size += part.length;
      if (size <= MOST_RECORD_SIZE) held.push(part);
      else held = [];
      if (end < 0) break;
      yield size > MOST_RECORD_SIZE ? undefined : Buffer.concat(held);
      [held, size] = [[], 0];
    }
  }
}

/** The text as UTF-8, with a line break at its end. */
async function* utf8Pieces(bytes: Bytes): AsyncGenerator<Buffer> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  for await (const piece of bytes()) {
    decoder ??= new TextDecoder(getBOMEncoding(piece) ?? 'utf-8');
    yield decoder.encoding === 'utf-8'
      ? piece
      : Buffer.from(decoder.decode(piece, { stream: true }));
  }
  yield Buffer.of(NEWLINE);
}

/** Parses a JSON object. A bare list is put under `messages`, where mini-swe-agent now stores it. */
export function parseLine(text: string): Parsed {
  if (nestsTooDeep(text)) return { fault: FAULTS.deep };
  try {
    const value: unknown = JSON.parse(text);
    if (Array.isArray(value)) return { record: { messages: value } };
    return isRecord(value) ? { record: value } : { fault: FAULTS.invalid };
  } catch {
    return { fault: FAULTS.invalid };
  }
}

/** Checked before parsing, because a parsed value of great depth overflows the stack wherever it goes. */
export function nestsTooDeep(json: string): boolean {
  for (let at = 0, depth = 0; at < json.length; at++) {
    const char = json[at];
    if (char === '"') at = closingQuote(json, at);
    else if (char === '}' || char === ']') depth--;
    else if ((char === '{' || char === '[') && ++depth > MOST_JSON_DEPTH) return true;
  }
  return false;
}

function closingQuote(json: string, opening: number): number {
  for (let at = json.indexOf('"', opening + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (json[at - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return json.length;
}
