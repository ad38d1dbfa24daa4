import { isUtf8 } from 'node:buffer';
import { getBOMEncoding, normalizeEncoding, TextDecoder } from '@exodus/bytes/encoding.js';
import { InputError } from '../core/support/errors.js';
import { firstBytes, type Bytes } from './bytes.js';

/** Text in pieces, in which every line ends with \n. */
export type Text = AsyncIterable<string>;

export interface Decoding {
  /** The encoding of a file that is not UTF-8 and has no byte-order mark. */
  encoding?: string;
  /** Where the user sets `encoding`, for messages. Without it, they must convert the file. */
  setting?: 'dataset.encoding' | '--encoding';
  /** Allows NUL characters anywhere, since test runners copy them into reports. */
  allowNul?: boolean;
}

export const ENCODING_NAMES =
  'Use a name from the WHATWG Encoding Standard, such as windows-1252, shift_jis or utf-16le.';

/** ISO-2022-JP is left out, because each of its files is also valid UTF-8. */
export function isEncoding(label: string): boolean {
  return ![null, 'replacement', 'iso-2022-jp'].includes(normalizeEncoding(label));
}

/**
 * Decodes a file by its byte-order mark, or else as UTF-8, or else in the declared encoding. Nothing
 * is guessed or replaced: invalid bytes are an error. CRLF and CR line ends become LF.
 */
export async function* decodeText(bytes: Bytes, file: string, decoding: Decoding): Text {
  const useUtf8 = decoding.encoding === undefined || (await isUtf8Stream(bytes));
  const decode = strictDecoder(await firstBytes(bytes), useUtf8, file, decoding);
  for await (const piece of bytes()) yield decode(piece);
  yield decode();
}

/** The same as `decodeText`, for a file that is held in memory. */
export function decodeWhole(bytes: Buffer, file: string, decoding: Decoding = {}): string {
  const decode = strictDecoder(bytes, isUtf8(bytes), file, decoding);
  return decode(bytes) + decode();
}

async function isUtf8Stream(bytes: Bytes): Promise<boolean> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  try {
    for await (const piece of bytes()) decoder.decode(piece, { stream: true });
    decoder.decode();
    return true;
  } catch (error) {
    if (error instanceof TypeError) return false;
    throw error;
  }
}

/** Returns a function that decodes the next piece of a file. Call it with no piece at the end. */
function strictDecoder(
  start: Buffer,
  useUtf8: boolean,
  file: string,
  { encoding: label = 'utf-8', setting, allowNul }: Decoding,
): (piece?: Buffer) => string {
  if (!isEncoding(label))
    throw new InputError({ message: `"${label}" is not a known encoding`, hint: ENCODING_NAMES });
  const declared = normalizeEncoding(label)!;
  const mark = getBOMEncoding(start);
  // ASCII text in UTF-16 is also valid UTF-8, with a NUL beside each character.
  const isUtf16 = declared.startsWith('utf-16') && start.includes(0);
  const encoding = mark ?? (useUtf8 && !isUtf16 ? 'utf-8' : declared);

  let [line, last] = [1, ''];
  const refuse = (hasNul: boolean): never => {
    const isBinary = hasNul && !allowNul;
    const message = isBinary
      ? 'this line holds a NUL character, as in a binary file or in UTF-16 with no byte-order mark'
      : `this line is not valid ${encoding.toUpperCase()}`;
    const hint = mark ? 'Fix this line.' : `Fix this line, or ${howToDeclare(setting, isBinary)}`;
    throw new InputError({ file, line, message, hint });
  };
  const withLineFeeds = (text: string): string => {
    const rest = last === '\r' && text.startsWith('\n') ? text.slice(1) : text;
    const lines = rest.replace(/\r\n?/g, '\n');
    // A pasted log can leave a lone NUL in a cell. Elsewhere it shows UTF-16 or binary data.
    const stray = line === 1 ? /^[^\n\0]*\0|[\r\n\0]\0/ : /[\r\n\0]\0/;
    const found = allowNul || !lines.includes('\0') ? null : stray.exec((last || ' ') + lines);
    last = text.at(-1) ?? last;
    line += countLines(found ? lines.slice(0, found.index + found[0].length - 1) : lines);
    return found ? refuse(true) : lines;
  };

  // A decoder does not say where it failed. `ahead` tries each piece first, so that `behind` can
  // go through an invalid piece byte by byte, and count the lines before the fault.
  const ahead = new TextDecoder(encoding, { fatal: true });
  const behind = new TextDecoder(encoding, { fatal: true });
  return (piece) => {
    const options = { stream: piece !== undefined };
    if (attempt(() => ahead.decode(piece, options)) !== undefined)
      return withLineFeeds(behind.decode(piece, options));
    for (let at = 0; at < (piece?.length ?? 0); at++) {
      const text = attempt(() => behind.decode(piece!.subarray(at, at + 1), options));
      if (text === undefined) break;
      withLineFeeds(text);
    }
    return refuse(encoding === 'utf-8' && start.includes(0));
  };
}

function attempt(decode: () => string): string | undefined {
  try {
    return decode();
  } catch {
    return undefined;
  }
}

function howToDeclare(setting: Decoding['setting'], hasNul: boolean): string {
  if (setting === undefined) return 'save the file as UTF-8.';
  const example = hasNul ? 'utf-16le' : 'windows-1252';
  const written =
    setting === '--encoding'
      ? `--encoding ${example}`
      : `\`encoding: ${example}\` under \`dataset:\``;
  return `name the file's encoding, as in ${written}.`;
}

export function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++;
  return count;
}
