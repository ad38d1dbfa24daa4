import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { isRecord } from '../../core/support/json.js';
import { firstBytes, type Bytes } from '../bytes.js';

/**
 * Streams the lines of a log, leaving out blank ones. A log is UTF-8, or has a byte-order mark.
 * Invalid bytes are no error here, because a killed writer can cut a line inside a character.
 */
export async function* textLines(bytes: Bytes): AsyncGenerator<string> {
  const decoder = new TextDecoder(getBOMEncoding(await firstBytes(bytes)) ?? 'utf-8');
  let unfinished = '';
  for await (const piece of bytes()) {
    const parts = decoder.decode(piece, { stream: true }).split('\n');
    parts[0] = unfinished + parts[0];
    unfinished = parts.pop()!;
    yield* parts.filter((line) => line.trim() !== '');
  }
  if (unfinished.trim() !== '') yield unfinished;
}

/**
 * Parses a JSON object, or returns undefined for anything else, such as a line that was cut off.
 * A bare list is returned under the key `messages`, where mini-swe-agent now stores it.
 */
export function parseRecord(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    if (Array.isArray(value)) return { messages: value };
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
