import { looksRandom, matchAt, type Span } from './named-values.js';

/**
 * A secret that is known by its own shape, or by the text just around it. To run in linear time,
 * a pattern starts at a literal or a word boundary, and uses unbounded repetition only where it
 * cannot backtrack over the same text.
 */
export interface SecretPattern {
  kind: string;
  /** The group `hide` is masked, and must end the match. Without it, the whole match is. */
  pattern: RegExp;
  /** A text without this is not searched, which is much faster. */
  hint?: RegExp;
  isSecret?: (hidden: string) => boolean;
}

/** Each is followed by at least 16 characters of a key. */
const PREFIXES = [
  'sk-(?=[\\w-]{0,80}[A-Z\\d])|[sr]k_(?:live|test)_|whsec_|sq0(?:atp|csp)-|shp(?:at|ca|pa|ss)_',
  'gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt|cbt|oas|soat)-|ATATT3|ATBB|CCIPAT_|bkua_',
  'AIza|ya29\\.|GOCSPX-|do[opr]_v1_|dapi(?=[\\da-f]{32})|hv[sbr]\\.(?=\\w{20})|dp\\.(?:pt|st|sa)\\.',
  'xox[abeprs]-|xapp-|SG\\.(?=[\\w-]{22}\\.)|xkeysib-|PMAK-|NRAK-|sntry[su]_|gl(?:c|sa)_|figd_',
  '(?:hf|npm|gsk|r8|ntn|sbp|nfp|vc[pikar]|ops|pcsk|re)_(?=\\w{0,12}[A-Za-z\\d]{20})|pypi-Ag|rubygems_',
  '(?:xai|pplx|nvapi|tvly|pul|tskey)-(?=[\\w-]{0,20}[A-Za-z\\d]{20})|lsv2_|pscale_|AGE-SECRET-KEY-',
];
/** Where a word starts, also after an escape such as \n or %20. */
const START = String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrt]|%[\dA-F]{2}))`;
/** Letters of most scripts. Compiling \p{L} would add milliseconds to a hook's start. */
const LETTER = String.raw`[\w\u00c0-\u1fff\u3040-\ud7ff]`;
const NAME = `(?<hide>${LETTER}(?:${LETTER}|[.-]){0,63})`;

const KEY_EDGE = (edge: string): string =>
  `-----${edge} [A-Z\\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----`;

export const SECRET_PATTERNS: readonly SecretPattern[] = [
  { kind: 'private key', pattern: new RegExp(KEY_EDGE('BEGIN'), 'g') },
  {
    kind: 'JWT',
    pattern: /eyJ(?<=(?:^|[^\w-]|\\[nrt]|%[\dA-F]{2})eyJ)[\w-]{8}[\w-]*\.[\w-]{8}[\w-]*\.[\w-]*/g,
  },
  {
    kind: 'provider key',
    hint: /[\w-]{16}/,
    pattern: new RegExp(
      String.raw`${START}(?:(?:${PREFIXES.join('|')})[\w-]{16}[\w-]*(?:\.\w[\w-]+){0,3}|A[KS]IA[A-Z\d]{16}\b)`,
      'g',
    ),
  },
  {
    // Vendors that are not listed above mostly follow the same scheme, as in acme_live_….
    kind: 'provider key',
    pattern: /(?<![A-Za-z\d])(?:sk|pat|key|api|tok|token|secret|live)[_-][A-Za-z\d]{24}[\w-]*/g,
    isSecret: (key) => looksRandom(key) && /\d/.test(key),
  },
  {
    kind: 'provider key',
    pattern:
      /(?:hooks\.slack\.com\/\w{1,12}\/|discord(?:app)?\.com\/api\/webhooks\/|api\.telegram\.org\/bot)(?<hide>[\w/:-]{20}[\w/:-]*)/g,
  },
  {
    kind: 'URL login',
    pattern:
      /:(?:\\?\/){2}(?<hide>[^\s/"'`;|<>()\\]+|[\w.-]{0,80}:(?!\d{1,5}\/|\/)[^\s@"'`;|<>()\\]{1,200})(?=@)/g,
    isSecret: (login) => !/^git$|^-|\$\{|(?:^|:)\$[A-Z_]+$|^\[masked\]$/.test(login),
  },
  {
    kind: 'login',
    pattern:
      /\b(?:echo|printf)(?: -n| ["']?%s["']?)? ["']?(?<hide>[^\s"'`$;|&<>]{3,400})(?=["']? ?\| ?(?:sudo -S|chpasswd|[^\n|;&]{0,200}--(?:password-stdin|with-token)))/g,
    isSecret: (password) => password !== '[masked]',
  },
  {
    // The host of `ssh me@host` or `me@host:path` says what the command does, so it stays.
    kind: 'email',
    hint: /\w(?:@|%40)\w/,
    pattern:
      /(?<![\w.+-])(?!git@)(?:[\w.+-]{1,64}(?=@)(?:(?=@[\w.-]{1,200}:[\w/~])|(?<=\b(?:ssh|scp|sftp|rsync) [^\n;&|]{0,200}))(?=@\w{1,63}[.-])|[\w.+-]{1,64}(?:@|%40)(?!\dx\.)(?:[A-Za-z\d-]{1,63}\.){1,8}[A-Za-z]{2,24}\b)/g,
  },
  {
    kind: 'user name',
    hint: /home|Users|pytest-of/,
    pattern: new RegExp(
      String.raw`(?:(?:(?<![\w.-])|(?<=\\[nrt]|/mnt/[a-z]|/[a-z]|/var))\\?/(?:home|Users)\\?/|:\\{1,4}Users\\{1,4}|%2F(?:home|Users)%2F|/pytest-of-)${NAME}`,
      'g',
    ),
  },
  // Agents name a project's folder after its path, as in -Users-me-code-shop.
  {
    kind: 'user name',
    pattern: /(?<![A-Za-z\d])(?:-Users|(?<! )-home)-(?<hide>\w{1,64})(?=[-/])/g,
  },
  // The owner in the output of `ls -l`, and a group of the same name.
  {
    kind: 'user name',
    pattern:
      /[r-][w-][xtT-][@+.]? {1,8}\d{1,6} (?<hide>(?!root )([a-z_][\w.-]{1,31})(?: {1,8}\2)?)(?= )(?<=[r-][w-][xsS-][r-][w-][xtT-][@+.]? .{1,90})/g,
  },
];

export function* shapedSecrets(text: string): Generator<Span> {
  for (const { kind, pattern, hint, isSecret } of SECRET_PATTERNS) {
    if (hint?.test(text) === false) continue;
    for (let end = 0, match; (match = matchAt(pattern, text, end));) {
      const hidden = match.groups?.hide ?? match[0];
      end = match.index + match[0].length;
      if (isSecret?.(hidden) ?? true) yield { kind, start: end - hidden.length, end };
    }
  }
  yield* keyBodies(text);
  yield* namesInSlugs(text);
}

const KEY_PARTS = new RegExp(
  String.raw`(${KEY_EDGE('BEGIN')})|(${KEY_EDGE('END')})|\\[nr]|[A-Za-z\d+/=]+`,
  'g',
);

/**
 * The base64 after a key's BEGIN line, whatever a log puts around each line. The END line may be
 * lost, so a key also ends where the base64 does. Other text stays, since it may be a command.
 */
function* keyBodies(text: string): Generator<Span> {
  if (!text.includes('PRIVATE KEY')) return;
  let last = -Infinity;
  for (const { 0: part, 1: begins, 2: ends, index } of text.matchAll(KEY_PARTS)) {
    const end = index + part.length;
    if (!begins && index - last > 200) continue;
    const isLast = /^(?:\s|\\[nr]){1,40}-----END/.test(text.slice(end, end + 50));
    if (!begins && !ends && !(/[A-Z]/.test(part) && (isLast || /=$|.{10}/.test(part)))) continue;
    const isNext = /^(?:\s|\\[nr])*$/.test(text.slice(Math.max(last, index - 201), index));
    yield { kind: 'private key', start: !begins && isNext ? last - 1 : index, end };
    last = ends ? -Infinity : end;
  }
}

/** In a folder's name, jane.doe becomes jane-doe, and only the path shows where the name ends. */
function* namesInSlugs(text: string): Generator<Span> {
  const [, name] = /\/(?:home|Users)\/(\w{1,30}[.-][\w.-]{1,30})\//.exec(text) ?? [];
  if (name === undefined) return;
  const slug = new RegExp(`(?<=-(?:home|Users)-)${name.replace(/[._]/g, '[._-]')}`, 'g');
  for (const { 0: found, index } of text.matchAll(slug))
    yield { kind: 'user name', start: index, end: index + found.length };
}
