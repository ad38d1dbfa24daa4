/**
 * What a name says about its value. Any literal under a `password` or a `key` is a secret, but a
 * password may have spaces. Under `maybe`, as in `key` or `tokenForCi`, only a random one is,
 * and under a `parameter` such as `session` or `sig` it must also follow an equals sign.
 */
export type NameKind = 'password' | 'key' | 'maybe' | 'parameter' | 'cookie' | 'authorization';

/** A part of every name that `nameKind` knows. Searching for these first keeps masking fast. */
export const NAME_HINT =
  /pass|pw|secret|token|key|cred|auth|cookie|sig|sess|sid|jwt|bearer|salt|pat\b|pin\b|identified(?= by )|code=/gi;

const PASSWORD =
  /(?:passw(?:or)?d|passphrase|passcode|secret)$|^(?:(?:store|key|require|ssh|db|bind|root)?(?:pass|pw|pwd)|masterauth)$/;
const KEY =
  /(?:token|credentials?|(?:api|access|account|app|auth|private|secret|license|master)key)$/;
const MAYBE = /^(?:keys?|auth|creds?|jwt|bearer|salt|pat|pin|secrets|passwords|tokens)$/;
const PARAMETER = /^(?:sig|signature|session|\w*sessid|j?sessionid|sid)$/;
/** A last word that makes the value a fact about a secret, as in `TOKEN_FILE`. */
const ABOUT_A_SECRET =
  /^(?:ids?|file|path|dir|url|uri|endpoint|host|name|type|kind|env|var|ref|arn|command|cmd|helper|stdin|count|usage|limit|length|size|ttl|at|expiry|time|timeout|prefix|pattern|regex|field|label|mode|method|format|version|provider|algorithm|policy|prompt|error|message|sock|store)$/;
/** A word before `key` or `token` that makes it no credential. */
const NOT_A_CREDENTIAL =
  /^(?:public|publishable|pub|primary|foreign|sort|partition|cache|hot|idempotency|object|row|page|next|eos|bos|pad|unk|sep|cls|mask|max|per)$/;
const KIND_OF_KEY =
  /^(?:api|access|account|app|auth|private|secret|signing|encryption|license|master|subscription|client|shared)$/;

/** Judges a name by its words, whether it is written `DB_PASSWORD`, `db.password` or `dbPassword`. */
export function nameKind(name: string): NameKind | undefined {
  const words = (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((one) => one.toLowerCase());
  const last = words.at(-1) ?? '';
  if (last === 'cookie' || last === 'cookies') return 'cookie';
  if (last === 'authorization') return 'authorization';
  if (PARAMETER.test(last) || name === 'code') return 'parameter';
  // `go test` prints PASS before each test's name.
  if (name === 'PASS' || ABOUT_A_SECRET.test(last)) return undefined;
  const isVariable = words.length > 1 && name === name.toUpperCase();
  for (let at = words.length - 1; at >= 0; at--) {
    const [before = '', word] = [words[at - 1], words[at]!];
    const isLast = at === words.length - 1;
    if (NOT_A_CREDENTIAL.test(before)) continue;
    if (PASSWORD.test(word))
      return (isLast || isVariable) && name !== 'pass' ? 'password' : 'maybe';
    if (KEY.test(word) || (word === 'key' && (isVariable || KIND_OF_KEY.test(before))))
      return isLast || isVariable ? 'key' : 'maybe';
    if (MAYBE.test(word) && (isLast || word === 'key')) return 'maybe';
  }
  return undefined;
}
