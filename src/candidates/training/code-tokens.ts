import { alphabetPattern } from './term-table.js';
import { rememberWords } from './terms.js';

const IDENTIFIER = alphabetPattern(
  ({ letter, mark, digit }) => `[${letter}_][${letter}${mark}${digit}_]*`,
);
const PART = alphabetPattern(
  ({ upper, lower, uncased, mark }) =>
    `[${upper}]+(?![${lower}])|[${upper}]?[${lower}${uncased}${mark}]+`,
);
/** A flag, a word, or a punctuation mark that may be doubled. */
const TOKEN = alphabetPattern(
  ({ letter, mark, digit }) =>
    `(?<![${letter}${digit}_-])--?[${letter}][${letter}${digit}-]*|[${letter}${mark}${digit}_]+|([^\\s${letter}${digit}])\\1?`,
);
const NUMBER_OR_HASH = /^(?=.*\d)[\da-f]{4,}$/i;

export const identifiersIn = (text: string): string[] => text.match(IDENTIFIER(text)) ?? [];

/** `parseHTTPHeader` and `parse_http_header` both give parse, http and header. */
export const partsOf = rememberWords((identifier): readonly string[] =>
  (identifier.match(PART(identifier)) ?? []).map((part) => part.toLowerCase()),
);

/**
 * Tokens for commands, code and logs. Punctuation counts, a flag keeps its dashes and its case, an
 * identifier gives its parts, and all long numbers and hashes are one token.
 */
export function codeTokens(text: string): string[] {
  const tokens: string[] = [];
  for (const token of text.match(TOKEN(text)) ?? []) {
    for (const part of splitToken(token)) tokens.push(part);
  }
  return tokens;
}

const splitToken = rememberWords((token): readonly string[] => {
  if (token.length === 1) return [token.toLowerCase()];
  if (NUMBER_OR_HASH.test(token)) return ['<number>'];
  if (token.startsWith('--') && token.length > 2) return [token, ...partsOf(token)];
  if (token.startsWith('-')) return [token];
  const parts = partsOf(token);
  return parts.length > 1 ? parts : [token.toLowerCase()];
});
