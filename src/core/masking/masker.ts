import { sha256 } from '../support/hash.js';
import type { Json, JsonObject } from '../support/json.js';
import { MOST_JSON_DEPTH } from '../support/limits.js';
import { Tally } from '../support/records.js';
import { flagValues, isSecret, literalLength, namedValues, type Span } from './named-values.js';
import { nameKind } from './secret-names.js';
import { shapedSecrets } from './secret-shapes.js';

export { SECRET_PATTERNS } from './secret-shapes.js';

const MASK = '[masked]';

/** A terminal's code for a colour or a move, raw or as JSON, a shell or XML writes it. */
const COLOUR =
  /(?:[^\s -\uffff]|\\(?:u001[bB]|x1[bB]|033|e)|\^\[|&#(?:27|x1[bB]);)(?:\[[\d;?]{0,40}[A-HJKhlm]|\(B)/g;

/** Masks and counts likely secrets. Mask before truncating, because half a key matches no pattern. */
export class Masker {
  readonly counts = new Tally();

  text(text: string): string {
    return this.replace(text, findSecrets(text));
  }

  /** Masks every text in a value, and keeps at most `maxChars` characters of each. */
  json(value: Json, maxChars = Infinity, field = ''): Json {
    const mask = (item: Json, name: string, depth: number, command = ''): Json => {
      if (typeof item === 'string')
        return truncate(this.replace(item, secretsInField(item, name, command)), maxChars);
      if (typeof item === 'number' && nameKind(name) === 'password' && item >= 1000)
        return this.counts.add('assignment') ?? MASK;
      if (typeof item !== 'object' || item === null) return item;
      if (depth > MOST_JSON_DEPTH) return MASK;
      if (Array.isArray(item))
        return item.map((one, at) => mask(one, name, depth + 1, precedingWords(item, at)));
      return Object.fromEntries(
        Object.entries(item).map(([key, one]) => [
          this.key(key),
          mask(one, fieldName(item, key, name), depth + 1),
        ]),
      );
    };
    return mask(value, field, 0);
  }

  /** Replaces an id or group that contains a secret with its hash, so that it stays distinct. */
  key(text: string): string {
    return this.text(text) === text ? text : sha256(text).slice(0, 16);
  }

  /** Overlapping spans become one mask, which is counted under the kind of the first. */
  private replace(text: string, spans: Span[]): string {
    let [masked, done] = ['', 0];
    for (const { kind, start, end } of spans.sort((a, b) => a.start - b.start)) {
      if (start >= done) {
        masked += text.slice(done, start) + MASK;
        this.counts.add(kind);
      }
      // The end of a URL's login and its host look like an email address.
      if (start >= done || kind !== 'email') done = Math.max(done, end);
    }
    return masked + text.slice(done);
  }
}

function findSecrets(text: string): Span[] {
  const find = (plain: string): Span[] => [
    ...shapedSecrets(plain),
    ...flagValues(plain),
    ...namedValues(plain),
  ];
  const plain = text.replace(COLOUR, '');
  if (plain.length === text.length) return find(text);
  // A colour code may split a secret, or be all that separates it from the word before.
  const positions = new Uint32Array(plain.length);
  let [from, to] = [0, 0];
  for (const { 0: code, index } of text.matchAll(COLOUR)) {
    while (from < index) positions[to++] = from++;
    from += code.length;
  }
  while (from < text.length) positions[to++] = from++;
  return [
    ...find(plain).map(({ kind, start, end }) => ({
      kind,
      start: positions[start]!,
      end: positions[end - 1]! + 1,
    })),
    ...shapedSecrets(text.replace(COLOUR, (code) => ' '.repeat(code.length))),
  ];
}

/** A field's name, or the words before an argument in a list, can mark its whole text as secret. */
function secretsInField(text: string, name: string, command: string): Span[] {
  const spans = findSecrets(text);
  const kind = nameKind(name);
  const literal = kind || command ? text.slice(0, literalLength(text)) : '';
  if (kind && isSecret(literal, kind))
    return [{ kind: 'assignment', start: 0, end: literal.length }, ...spans];
  if (command === '') return spans;
  const shift = command.length + 2;
  const marked = findSecrets(`${command} "${literal}"`)
    .map((span) => ({ ...span, start: span.start - shift, end: span.end - shift }))
    .filter(({ start, end }) => start >= 0 && end <= literal.length);
  return [...marked, ...spans];
}

/** In `["docker", "login", "-p", "…"]`, the start of the command and the flag before an argument. */
function precedingWords(list: readonly Json[], at: number): string {
  const flag = list[at - 1];
  if (typeof flag !== 'string' || !/^[\w.-]{1,60}$/.test(flag)) return '';
  const isWord = (one: Json): one is string =>
    typeof one === 'string' && /^\w[\w-]{0,20}$/.test(one);
  return [...list.slice(0, Math.min(2, at - 1)).filter(isWord), flag].join(' ');
}

/** In `{ name: "DB_PASSWORD", value: … }`, the value is named by its sibling, or else by its parent. */
function fieldName(record: JsonObject, key: string, parent: string): string {
  if (!/^(?:parameter)?value$/i.test(key)) return key;
  const name = Object.entries(record).find(([one]) => /^(?:parameter)?(?:name|key)$/i.test(one));
  return typeof name?.[1] === 'string' ? name[1] : parent;
}

/** Keeps the first `maxChars` characters of a text, without splitting a surrogate pair. */
export function truncate(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : text.slice(0, maxChars).replace(/[\uD800-\uDBFF]$/, '');
}
