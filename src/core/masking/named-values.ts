import { NAME_HINT, nameKind, type NameKind } from './secret-names.js';

// Finds the values that a name or a flag marks as secret. Each is a name, a link and a value, so
// any name works in any syntax. Every pattern here is bounded or cannot backtrack.

/** A part of a text to mask. */
export interface Span {
  kind: string;
  start: number;
  end: number;
}

const QUOTE = String.raw`(?:\\{0,7}["']|&quot;)`;
const GAP = String.raw`(?:\s|\\[nrt]){0,80}`;
const sticky = (source: string): RegExp => new RegExp(source, 'iy');

/** What ties a name to its value. The first that matches is taken. */
const LINKS = Object.entries({
  // name: X, value: … in YAML, JSON or attributes, and <key>X</key><string>…
  pair: String.raw`${QUOTE}?(?: [\w:-]{1,40}="[^"<>]{0,80}"){0,4}?,?${GAP}${QUOTE}?(?:parameter)?value${QUOTE}? ?[:=] {0,8}`,
  element: String.raw`(?:</\w{1,20}>${GAP}<(?:value|string)|${QUOTE}?(?: [\w:-]{1,40}="[^"<>]{0,80}"){0,4})>${GAP}(?:<value>)?(?:<!\[CDATA\[)?(?=[^<]{1,1000}</)`,
  // A value on the next line.
  block: String.raw`(?:: [|>][+-]?|${QUOTE} ?:| ?=)\r?\n[ \t]{1,80}`,
  // = : := => and :- after an optional type, as in `token: string = …`.
  assignment: String.raw`(?:${QUOTE}\]?|\*\*)?(?::? &?(?:str|string)(?= =))?[ \t]{0,40}(?::[=-]|=>|\??=(?!=)|:(?!:)(?:\*\*(?= ))?|%3D)[ \t]{0,40}`,
  // setPassword("…"), set("X", "…") and a comparison with a literal.
  argument: String.raw`(?:\(|${QUOTE}, ?| [=!]==? )(?=${QUOTE})`,
  space: String.raw`(?: (?:is|by|\||\\\r?\n))?[ \t]{1,40}`,
}).map(([link, source]) => [link, sticky(source)] as const);

const NAME_START = /[\w.-]{0,60}$/;
const NAME_END = /[\w.-]{0,60}/y;
const OPENING = sticky(String.raw`(?:[bru@$]?(${QUOTE})(?:\1\1)?|\[(${QUOTE}))`);
const SCHEME = /(?:basic|bearer|token|bot|apikey|key|negotiate|ntlm|ssws) +/iy;
/** Where an unquoted value ends, and the text around it goes on. */
const BARE_END =
  /[,.:\]}]{0,8}(?:\\{0,8}(?:[\s"'`;&|<>()]|$)|\\{1,8}[nrt])|\$[({]|,[\w.-]{1,40}[:=]|%26/g;
/** The rest of an unquoted password with punctuation in it. No command is spelled like this. */
const BARE_REST = /[;&|()](?=\d|\S{0,60}[A-Z])(?=\S{0,60}\d)[^\s"'`=/<>$]{1,60}(?=$|[\r\n])/y;

/** The shell runs these even inside double quotes. */
const SUBSTITUTION = /\$[({]|`|[<>]\(/;
const OPERATOR = /[;&|<>]/;
/** A program with a flag or a path, or any program with an argument after an operator. */
const COMMAND =
  /^\s{1,8}[;&|>]|^[;&|]+[a-z ]{0,40}(?:[;&|]|$)|(?:^|[;&|])\s{0,8}[a-z./~][\w./-]{0,80}(?: \w{1,20}){0,2} (?:--?\w|[./~*]|https?:)|[;&|]\s{0,8}[a-z./~][\w./-]{0,80}\s|\s[|&>]/;

/** A variable, a template, a placeholder, a keyword, a path or a URL. */
const NO_SECRET =
  /^(?:\$(?:env:)?(?:[A-Z_][A-Z\d_]*|[a-z_]+|\d)$|%\w+%$|%[-+#]?[a-z]\b|#?\{[{\w]*(?:[ .}]|$)|<[\w -]+>$|\[masked\]?$|[*xX.…_-]+$| ?\+ ?[A-Za-z_.]+(?:\w*[ +,)]|\w*$)|(?:~|\.{0,2})(?:\/[a-z.][\w.@-]*)+\/?$|\/(?:Users|home)\/|[a-z]+:\/\/)/;
const KEYWORD =
  /^(?:string|str|number|int|bool|boolean|true|false|null|nil|none|undefined|await|new|yes|no|on|off|required|optional|include|omit|same-origin|read|write|inherit|\[?redacted\]?)$/i;
const IDENTIFIER = /^[&*!]?[A-Za-z_]+(?:\??\.[A-Za-z_]\w*)*(?:\[.*)?[!?]?$/;

/** Whether a value mixes letters and digits, or cases, as no word, name or version does. */
export function looksRandom(value: string): boolean {
  if (value.length < 7 || /\s/.test(value)) return false;
  const changes = value.match(/[a-z][A-Z]/g)?.length ?? 0;
  if (value.length >= 16 && changes > value.length / 5) return true;
  return value
    .split(/[-_./:@]/)
    .some((part) => part.length >= 6 && /\d/.test(part) && /\D/.test(part));
}

/** How much of a quoted value is a literal. The rest is code, which must stay readable. */
export function literalLength(value: string, mayBeUnquoted = false): number {
  const ends = [SUBSTITUTION, COMMAND, ...(mayBeUnquoted ? [OPERATOR] : [])];
  return Math.min(value.length, ...ends.map((end) => end.exec(value)?.index ?? Infinity));
}

/** Whether a literal under a name of this kind is a secret. */
export function isSecret(value: string, kind: NameKind): boolean {
  if (value.length < 3 || KEYWORD.test(value) || NO_SECRET.test(value.slice(0, 200))) return false;
  if (kind === 'parameter') return false;
  if (kind === 'maybe') return looksRandom(value);
  // A key has no spaces, so this is a sentence or the text between two strings.
  return kind !== 'key' || !/\s/.test(value) || value.split(/\s+/).some(looksRandom);
}

interface Value {
  start: number;
  text: string;
  isQuoted: boolean;
}

export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Reads the literal at a position: a quoted string, or else one word. */
function valueAt(text: string, at: number): Value {
  const opening = matchAt(OPENING, text, at);
  const quote = opening?.[1] ?? opening?.[2];
  const start = at + (opening?.[0].length ?? 0);
  const inside = quote && quotedText(text, start, quote);
  if (inside !== undefined) {
    // In `echo "token="; rm x; echo ""` the quote closes a string, and what follows it is code.
    const before = text.slice(Math.max(0, at - 400), at);
    const closes = before.slice(before.lastIndexOf('\n') + 1).split(quote!).length % 2 === 0;
    return { start, text: inside.slice(0, literalLength(inside, closes)), isQuoted: true };
  }
  const end = matchAt(BARE_END, text, start)!.index;
  const rest = matchAt(BARE_REST, text, end)?.[0] ?? '';
  return { start, text: text.slice(start, end) + rest, isQuoted: false };
}

/** The text up to the closing quote, if that is on the same line. */
function quotedText(text: string, start: number, quote: string): string | undefined {
  for (let at = start; at < text.length && text[at] !== '\n'; at++) {
    if (text.startsWith(quote, at)) return text.slice(start, at);
    if (text[at] === '\\' && quote.length === 1) at++;
  }
  return undefined;
}

/** In source code, `token = next()`, `token: Token` and `f(token=mine)` hold no secret. */
function isSourceCode(text: string, value: Value, link: string, kind: NameKind): boolean {
  const next = text.charAt(value.start + value.text.length);
  if (next === '(' || link.includes(' := ') || /^[[{]/.test(value.text)) return true;
  if (value.text.length > 80 || !IDENTIFIER.test(value.text)) return false;
  if (value.text.includes('[') && link.includes(' ')) return true;
  if (looksRandom(value.text)) return false;
  const after = text.slice(value.start + value.text.length, value.start + value.text.length + 2);
  if (/^(?:\)|,(?!\w))/.test(after)) return true;
  if (!/[ :]/.test(link)) return /^\w+\.\w+\./.test(value.text);
  if (value.text.includes('.')) return true;
  if (kind === 'password')
    return next === ';' || /(?:^|_)password$|[a-z]Password$/.test(value.text);
  return /_|^[&*]?[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]+)*$/.test(value.text);
}

const REST_OF_LINE = /(?: [\w!@%^*+-]{1,40}){1,24}(?=\r?\n|$)/y;
const COOKIE = /(?:; ?)?([\w.%-]{1,80})=/y;
const COOKIE_ATTRIBUTE = /^(?:path|domain|expires|max-age|samesite)$/i;

/** The value of each cookie in `a=1; b=2`. */
export function cookieSpans(text: string, start: number): Span[] {
  const spans: Span[] = [];
  for (let at = start, name; (name = matchAt(COOKIE, text, at));) {
    const value = valueAt(text, at + name[0].length);
    at = value.start + value.text.length;
    if (!COOKIE_ATTRIBUTE.test(name[1]!) && isSecret(value.text, 'key'))
      spans.push({ kind: 'cookie', start: value.start, end: at });
  }
  return spans;
}

/** The secrets that follow a name which ends at `nameEnd`, and how far the text was read. */
function afterName(text: string, name: string, nameEnd: number): { spans: Span[]; end: number } {
  const none = { spans: [], end: nameEnd };
  let kind = /^identified$/i.test(name) ? 'password' : nameKind(name);
  if (kind === undefined) return none;
  const [form, pattern] = LINKS.find(([, one]) => matchAt(one, text, nameEnd)) ?? [];
  if (pattern === undefined) return none;
  const link = matchAt(pattern, text, nameEnd)![0];
  const at = nameEnd + link.length;
  if (kind === 'parameter' && /^(?:=|%3D)$/.test(link)) kind = 'maybe';
  const isFlag = /^--?[a-z]/i.test(name);
  const isBearer = /bearer$/i.test(name);
  if (isBearer && isFlag) kind = 'key';
  // After a mere space or comma the value may be the next word of a sentence, or the next name.
  const isLoose = (form === 'space' || form === 'argument') && !isFlag;
  if (kind === 'parameter' || (isLoose && kind === 'maybe' && !isBearer)) return none;
  const inQuotes = at + (matchAt(OPENING, text, at)?.[0].length ?? 0);
  if (kind === 'cookie') {
    const spans = cookieSpans(text, inQuotes);
    if (spans.length > 0) return { spans, end: spans.at(-1)!.end };
    kind = 'maybe';
  }
  const scheme =
    form === 'space' && inQuotes === at ? undefined : matchAt(SCHEME, text, inQuotes)?.[0];
  let value = valueAt(text, scheme ? inQuotes + scheme.length : at);
  if (form === 'element' && !scheme) {
    const inside = text
      .slice(at, text.indexOf('<', at))
      .replace(/\]\]>$/, '')
      .trimEnd();
    value = { start: at, text: inside.slice(0, literalLength(inside)), isQuoted: true };
    if (inside.includes('\n')) kind = 'key';
  }
  const isSql = value.isQuoted && /^(?:PASSWORD|identified)$/i.test(name);
  if (form === 'space' && /^-|^\w+=[^=]/.test(value.text)) return none;
  if (isLoose && !isSql && !scheme) kind = 'maybe';
  let end = value.start + value.text.length;
  const isCode = !value.isQuoted && !isFlag && !scheme && isSourceCode(text, value, link, kind);
  if (isCode || !isSecret(value.text, kind === 'authorization' ? 'key' : kind))
    // Reading a long value again for each name inside it would take quadratic time.
    return value.text.length > 200 && !value.isQuoted ? { spans: [], end } : none;
  const startsLine = /(?:^|\n)[ \t-]*$/.test(
    text.slice(Math.max(0, nameEnd - name.length - 40), nameEnd - name.length),
  );
  if (kind === 'password' && !value.isQuoted && startsLine && link.endsWith(' ') && !isFlag)
    end += matchAt(REST_OF_LINE, text, end)?.[0].length ?? 0;
  const counted = kind === 'authorization' || isBearer ? 'authorization' : 'assignment';
  return { spans: [{ kind: counted, start: value.start, end }], end };
}

/** A pair whose value comes first, as in `value="…" name="password"`. */
const VALUE_FIRST = new RegExp(
  String.raw`value${QUOTE}? ?[:=] ?(${QUOTE})(?=([^"'\n]{1,1000}?)\1,?\s{0,40}${QUOTE}?(?:name|key)${QUOTE}? ?[:=] ?${QUOTE}([\w.-]{1,80}))`,
  'gi',
);

/** The values of names such as `password`, `STRIPE_KEY` and `--access-token`. */
export function* namedValues(text: string): Generator<Span> {
  for (let at = 0, hint; (hint = matchAt(NAME_HINT, text, at));) {
    const start = NAME_START.exec(text.slice(Math.max(at, hint.index - 60), hint.index))![0];
    const rest = matchAt(NAME_END, text, hint.index)![0];
    // The letter of an escape such as \n is no part of the name.
    const isEscaped = text[hint.index - start.length - 1] === '\\' && /^[nrt]/.test(start);
    const name = start.slice(isEscaped ? 1 : 0) + rest;
    const { spans, end } = afterName(text, name, hint.index + rest.length);
    yield* spans;
    at = end;
  }
  for (const { 0: lead, 2: value, 3: name, index } of text.matchAll(VALUE_FIRST)) {
    const [kind, start, length] = [nameKind(name!), index + lead.length, literalLength(value!)];
    if (kind && isSecret(value!.slice(0, length), kind))
      yield { kind: 'assignment', start, end: start + length };
  }
}

/** Flags whose meaning depends on the program: `-p` is a password only for some. */
const FLAGS: [program: string, flag: string][] = [
  [
    'curl|http|https|xh|smbclient',
    '(?:-[a-zA-Z]{0,6}[uU]|--(?:proxy-)?user|-a|--auth)[ =]?(?=\\S{0,200}[:%])',
  ],
  ['mysql\\w{0,8}|mariadb|7za?', '-p'],
  ['login|sshpass|mongo\\w{0,8}', '-p ?'],
  ['redis-cli|valkey-cli', '-a '],
  ['zip|unzip|sqlcmd|bcp|mosquitto_[ps]ub|ipmitool', '-P ?'],
  ['ldap\\w{3,8}', '-w '],
  ['openssl', '(?:-k |-pass\\w{0,3} pass:)'],
  ['ssh-keygen', '-[NP] '],
  ['ConvertTo-SecureString', '(?:-String )?(?=["\'])'],
  ['secret set', '(?:-b|--body) '],
  ['htpasswd', '-\\w{0,4}b\\w{0,4} (?:\\S{1,200} ){1,2}(?=\\S{1,200}(?:$|\\s{1,4}[;&|>]|\\n))'],
  ['curl', '(?:-b|--cookie) [\'"]?\\w{1,80}='],
];
const PROGRAMS = new RegExp(
  String.raw`(?:\b|(?<=\\n))(?:${FLAGS.map(([program]) => program).join('|')})(?:\.exe)?(?= )`,
  'g',
);
const FLAG_PATTERNS = FLAGS.map(
  ([program, flag]) => [new RegExp(`^(?:${program})\\b`), new RegExp(` ${flag}`, 'g')] as const,
);
const ARGUMENTS = /(?:"[^"\n]{0,2000}"|'[^'\n]{0,2000}'|\\\r?\n|[^\n;&|]){0,2000}/y;

/** The passwords among the arguments of programs such as `curl -u` and `mysql -p`. */
export function* flagValues(text: string): Generator<Span> {
  for (let at = 0, program; (program = matchAt(PROGRAMS, text, at));) {
    const line = program[0] + matchAt(ARGUMENTS, text, program.index + program[0].length)![0];
    at = program.index + line.length;
    // One line may start several programs, as `sshpass -p … mysql -p…` does.
    const programs = [...line.matchAll(new RegExp(PROGRAMS))];
    for (const [name, flags] of FLAG_PATTERNS) {
      const from = programs.find(([one]) => name.test(one))?.index;
      for (const flag of from === undefined ? [] : line.slice(from).matchAll(flags)) {
        const { start, text: value } = valueAt(line, from! + flag.index + flag[0].length);
        const [first, end] = [program.index + start, program.index + start + value.length];
        const isReference = /^[^:]*:\$\w*$|^\$\w+:$/.test(value);
        if (isSecret(value, 'password') && !isReference && !value.startsWith('-'))
          yield { kind: 'login', start: first, end };
        // sshpass goes on with another command, whose -p is a port.
        if (name.test('sshpass')) break;
      }
    }
  }
}
