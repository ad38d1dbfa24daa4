import { sha256 } from '../support/hash.js';
import { isRecord, type Json } from '../support/json.js';
import { Tally } from '../support/records.js';

/**
 * Each pattern's `hide` group is masked, and it must end the match. To run in linear time, a pattern
 * starts at a literal or a word boundary, and uses unbounded repetition only where it cannot
 * backtrack over the same text.
 */
export interface SecretPattern {
  kind: string;
  pattern: RegExp;
  /** Returns true for a match that is not a secret. */
  isHarmless?: (groups: Record<string, string | undefined>, next: string) => boolean;
}

const PROVIDER_KEYS = [
  /sk-(?=[\w-]{0,80}[A-Z\d])[\w-]{20,}/, // OpenAI, Anthropic
  /[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}/, // Stripe
  /gh[pousr]_\w{30,}|github_pat_\w{30,}|gl(?:pat|rt|dt)-[\w.-]{20,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/, // AWS
  /AIza[\w-]{35,}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}/, // Google
  /(?:xox[abeprs]|xapp)-[\w-]{10,}|hooks\.slack\.com\/services\/[\w/]{20,}/,
  /(?:hf|npm|gsk)_[A-Za-z\d]{30,}|xai-[A-Za-z\d]{40,}|pypi-AgE[\w-]{40,}/,
  /SG\.[\w-]{22}\.[\w-]{40,}/, // SendGrid
];

const NAME = String.raw`(?:passw(?:or)?d|passphrase|[_-]pass|[_-]pwd|secret|token|credentials?|(?:api|access|account|private|secret|signing)[_-]?key(?:_base)?)`;
const QUOTE = String.raw`\\?["'\x60]`;
const ASSIGNS = String.raw`(?<name>${NAME})(?:${QUOTE}\]?)?(?<sign>[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40})`;

/** The name of a field whose whole value is a secret. */
const SECRET_FIELD = new RegExp(`(?:${NAME}|authorization|cookie)$`, 'i');

const NO_VALUE =
  /^(?:\$[{(A-Z_]|\{\{|(?:string|str|number|int|bool|boolean|true|false|null|none|undefined|await|new)$)/i;

export const SECRET_PATTERNS: readonly SecretPattern[] = [
  {
    kind: 'private key',
    // A log may have lost the END line, so everything after an unmatched BEGIN is masked.
    pattern:
      /(?<hide>-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[^]*?(?:-----END [A-Z ]{0,40}-----|$))/g,
  },
  { kind: 'JWT', pattern: /(?<![\w-])(?<hide>eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g },
  {
    kind: 'provider key',
    pattern: new RegExp(
      String.raw`(?<=^|[^A-Za-z\d]|\\[nt])(?<hide>${PROVIDER_KEYS.map(({ source }) => source).join('|')})`,
      'g',
    ),
  },
  { kind: 'URL login', pattern: /:\/\/(?<hide>[^\s/"']+)(?=@)/g },
  {
    kind: 'authorization',
    pattern:
      /(?:authorization\\?["']?[ \t]{0,8}[:=][ \t]{0,8}\\?["']?(?:basic|bearer|token) |\bbearer (?=[\w.~+/-]{0,40}\d|[\w.~+/-]{20}))(?<hide>[\w.~+/=-]{6,})/gi,
  },
  {
    kind: 'assignment',
    pattern: new RegExp(
      String.raw`${ASSIGNS}\\?(?<quote>["'\x60])(?<hide>(?:(?!\\?\k<quote>)[^\n]){3,4000})`,
      'gi',
    ),
    isHarmless: ({ hide }) => /^(?:\$\{|\{\{)/.test(hide!),
  },
  {
    kind: 'assignment',
    pattern: new RegExp(
      String.raw`(?:${ASSIGNS}|--(?:password|token|api-key) (?!-))(?<hide>[^\s"'\x60=:>,;(){}[\]\\][^\s"'\x60,;(){}[\]]{3,})`,
      'gi',
    ),
    // In source code, `token = next()` and `token: Token` are not secrets.
    isHarmless: ({ name = '', sign = '', hide = '' }, next) =>
      next === '(' ||
      NO_VALUE.test(hide) ||
      (!/pass|pwd/i.test(name) && sign.includes(' ') && /^[A-Za-z_.]{1,24}$/.test(hide)),
  },
  {
    kind: 'email',
    pattern: /(?<![\w.+-])(?<hide>[\w.+-]{1,64}@(?:[A-Za-z\d-]{1,63}\.){1,8}[A-Za-z]{2,24})\b/g,
  },
  {
    kind: 'user name',
    pattern: /(?:(?<![\w.-])\/(?:home|Users)\/|:\\{1,2}Users\\{1,2})(?<hide>[\w.-]+)/g,
  },
];

const MASK = '[masked]';

/** Masks and counts likely secrets. Mask before truncating, because half a key matches no pattern. */
export class Masker {
  readonly counts = new Tally();

  text(text: string): string {
    let masked = text;
    for (const { kind, pattern, isHarmless } of SECRET_PATTERNS) {
      masked = masked.replace(pattern, (match, ...rest: unknown[]) => {
        const [at, whole, groups] = rest.slice(-3) as [number, string, Record<string, string>];
        if (groups.hide === MASK || isHarmless?.(groups, whole.charAt(at + match.length)))
          return match;
        this.counts.add(kind);
        return match.slice(0, -groups.hide!.length) + MASK;
      });
    }
    return masked;
  }

  /** Masks every text in a value, and keeps at most `maxChars` characters of each. */
  json(value: Json, maxChars = Infinity, field = ''): Json {
    if (typeof value === 'string') {
      if (value === '' || !SECRET_FIELD.test(field)) return truncate(this.text(value), maxChars);
      this.counts.add('assignment');
      return MASK;
    }
    if (Array.isArray(value)) return value.map((item) => this.json(item, maxChars, field));
    if (!isRecord(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([name, item]) => [
        this.key(name),
        this.json(item, maxChars, name),
      ]),
    );
  }

  /** Replaces an id or group that contains a secret with its hash, so that it stays distinct. */
  key(text: string): string {
    return this.text(text) === text ? text : sha256(text).slice(0, 16);
  }
}

/** Keeps the first `maxChars` characters of a text, without splitting a surrogate pair. */
export function truncate(text: string, maxChars: number): string {
  return text.length <= maxChars ? text : text.slice(0, maxChars).replace(/[\uD800-\uDBFF]$/, '');
}
