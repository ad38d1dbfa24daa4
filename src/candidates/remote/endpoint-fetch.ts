import type { Endpoint } from './endpoint.js';

/** The longest delay that a timer takes. The runner's signal ends a call, not an SDK's clock. */
export const NO_TIMEOUT = 2 ** 31 - 1;

/** The SDKs insist on a key. This one never leaves the process. */
export const NO_KEY = 'none';

export type Send = (
  url: Parameters<typeof fetch>[0],
  init: Omit<RequestInit, 'headers'> & { headers: Record<string, string> },
) => Promise<Response>;

const NEUTRAL_HEADERS = new Set(['accept', 'content-type', 'user-agent']);

/**
 * The fetch that an SDK is given. SDKs add headers from the environment, such as an organisation
 * or a gateway's token; these go to the provider alone. A redirect is not followed, since the
 * server is a part of the lock.
 */
export function endpointFetch({ key, hosted }: Endpoint, send?: Send): typeof fetch {
  return (url, init) => {
    const given = [
      ...(init?.headers instanceof Headers ? init.headers : new Headers(init?.headers)),
    ];
    const headers = Object.fromEntries(
      given.filter(([name]) => hosted || NEUTRAL_HEADERS.has(name)),
    );
    if (key !== undefined) headers.authorization = `Bearer ${key}`;
    return (send ?? fetch)(url, { ...init, headers, redirect: 'manual' });
  };
}
