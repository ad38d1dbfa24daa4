import { InputError, messageOf, UnavailableError } from '../../core/support/errors.js';
import { shortDigest } from '../lock/lock.js';
import { addToken, timestampsPath, type TokenFacts } from './evidence.js';

export interface TimestampResult extends TokenFacts {
  /** The file that holds the token. */
  path: string;
}

export function authorityUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new InputError({
    message: '--timestamp takes an http or https URL, with no user name or password',
    hint: 'Give the address of an RFC 3161 time-stamping authority.',
  });
}

/** Requests a timestamp for a spec's lock, and stores the token beside it. */
export async function timestampLock(
  specPath: string,
  digest: string,
  authority: URL,
): Promise<TimestampResult> {
  const { requestToken } = await import('./request-token.js');
  const { der, facts } = await requestToken(authority, digest).catch((error: unknown) => {
    throw new UnavailableError({
      message: `no timestamp from ${authority.host}: ${messageOf(error)}`,
      hint: `The lock ${shortDigest(digest)} is saved. Before you run it, try this authority again, or another: prereg lock ${specPath} --timestamp URL`,
    });
  });
  const path = timestampsPath(specPath);
  await addToken(path, { lock: digest, token: der.toString('base64') });
  return { path, ...facts };
}
