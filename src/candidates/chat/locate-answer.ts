import { endOfThinking } from './json-objects.js';
import type { OptionMatcher } from './match-option.js';
import { fromBytes } from './tokens.js';

export interface Span {
  start: number;
  end: number;
  quoted: boolean;
}

const FIELD = /"((?:[^"\\]|\\.)*)"\s*:\s*(?:"((?:[^"\\]|\\.)*)"|([\w.+-]+))?/dg;
const BARE = /^[ \t\r\n"'`*]*([^]*?)[ \t\r\n"'`*.]*$/d;

/**
 * Where the tokens, as bytes, first give the answer after any reasoning. A repeat of it would be
 * near certain, whatever the model thought.
 */
export function locateAnswer(
  bytes: string,
  isKey: (key: string) => boolean,
  match: OptionMatcher,
  answer: string,
): Span | undefined {
  const from = endOfThinking(bytes);
  const reply = bytes.slice(from);
  let under = false;
  for (const found of reply.matchAll(FIELD)) {
    const key = unescaped(found[1]!);
    const named: boolean = isKey(key) || (under && key === 'answer');
    const group = found[2] === undefined ? 3 : 2;
    under = named && found[group] === undefined;
    if (!named || under || match(unescaped(found[group]!)) !== answer) continue;
    const [start, end] = found.indices![group]!;
    return { start: from + start, end: from + end, quoted: group === 2 };
  }
  const bare = BARE.exec(reply)!;
  if (match(fromBytes(bare[1]!)) !== answer) return undefined;
  const [start, end] = bare.indices![1]!;
  return { start: from + start, end: from + end, quoted: false };
}

function unescaped(bytes: string): string {
  const text = fromBytes(bytes);
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    return text;
  }
}
