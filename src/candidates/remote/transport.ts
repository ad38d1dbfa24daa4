import { promisify } from 'node:util';
import { brotliDecompress, gunzip, inflate } from 'node:zlib';
import { request, type Dispatcher } from 'undici';

/** A server's reply. `text` is undefined if the connection broke before the body ended. */
export interface HttpReply {
  status: number;
  headers: Dispatcher.ResponseData['headers'];
  text: string | undefined;
}

const MOST_REDIRECTS = 5;
const DECODER = new TextDecoder();
const DECOMPRESSORS = new Map([
  ['gzip', promisify(gunzip)],
  ['deflate', promisify(inflate)],
  ['br', promisify(brotliDecompress)],
]);
const ACCEPT_ENCODING = [...DECOMPRESSORS.keys()].join(', ');

/**
 * Sends a request for any remote kind, to any host, so that latencies can be compared. It avoids
 * the web streams of `fetch`, which would be a large part of a fast server's latency. It shares
 * the global dispatcher with `fetch`, and so uses the same proxy.
 *
 * Only a 307 or 308 to the same origin is followed. The server is part of the lock, and neither
 * the key nor the data may go to another one.
 */
export async function post(
  url: string,
  outgoing: { headers: Record<string, string>; body: string; signal: AbortSignal },
  redirects = 0,
): Promise<HttpReply> {
  const reply = await request(url, {
    ...outgoing,
    method: 'POST',
    headers: { ...outgoing.headers, 'accept-encoding': ACCEPT_ENCODING },
    // The candidate's `timeout` is the only time limit.
    headersTimeout: 0,
    bodyTimeout: 0,
  });
  const text = await readText(reply).catch(() => void outgoing.signal.throwIfAborted());
  const next = redirects < MOST_REDIRECTS ? sameOriginRedirect(url, reply) : undefined;
  if (next !== undefined) return post(next, outgoing, redirects + 1);
  return { status: reply.statusCode, headers: reply.headers, text };
}

async function readText({ headers, body }: Dispatcher.ResponseData): Promise<string> {
  const bytes = await body.arrayBuffer();
  const decompress = DECOMPRESSORS.get(String(headers['content-encoding']).toLowerCase());
  return DECODER.decode(decompress ? await decompress(bytes) : bytes);
}

function sameOriginRedirect(
  url: string,
  { statusCode, headers: { location } }: Dispatcher.ResponseData,
): string | undefined {
  if (statusCode !== 307 && statusCode !== 308) return undefined;
  if (typeof location !== 'string' || !URL.canParse(location, url)) return undefined;
  const next = new URL(location, url);
  return next.origin === new URL(url).origin ? next.href : undefined;
}
