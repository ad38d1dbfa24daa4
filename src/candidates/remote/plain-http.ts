import { Agent, request, type IncomingMessage } from 'node:http';
import type { Send } from './endpoint-fetch.js';

const LOOPBACK = /^http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?\//;
/** An idle connection is dropped as soon as `fetch` would: before the 5 s of many servers. */
const agent = new Agent({ keepAlive: true, timeout: 4000 });
const DECODER = new TextDecoder();

/** A reply that has been read whole. Only `text` gives its body, which is all that is asked of it. */
class ReadResponse extends Response {
  override readonly text: () => Promise<string>;

  constructor({ statusCode, rawHeaders }: IncomingMessage, text: () => Promise<string>) {
    super(null, { status: statusCode });
    for (let at = 0; at < rawHeaders.length; at += 2)
      this.headers.append(rawHeaders[at]!, rawHeaders[at + 1]!);
    this.text = text;
  }
}

/**
 * As much of `fetch` as OpenAI's SDK needs, for a server on this machine, where the web streams of
 * `fetch` would be a large part of the latency that is measured. It follows no redirect. Any other
 * server is left to `fetch`, with its proxies and compression.
 */
export const plainHttp: Send = (url, init) => {
  const { method, body, signal } = init;
  if (url instanceof Request || typeof body !== 'string' || !LOOPBACK.test(String(url)))
    return fetch(url, init);
  const headers = { ...init.headers, 'accept-encoding': 'identity' };
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const sent = request(url, { method, headers, agent }, (reply) => {
      const chunks: Buffer[] = [];
      const end = (text: () => Promise<string>): void => {
        try {
          resolve(new ReadResponse(reply, text));
        } catch (cause) {
          reject(new TypeError('the reply is not valid HTTP', { cause }));
        }
      };
      reply.on('data', (chunk: Buffer) => chunks.push(chunk));
      reply.on('end', () => end(() => Promise.resolve(DECODER.decode(Buffer.concat(chunks)))));
      // As with fetch, a body that is cut off leaves the status to be read, and has this message.
      reply.on('error', () => end(() => Promise.reject(new TypeError('terminated'))));
      sent.off('error', reject).on('error', () => {});
    });
    const abort = (): void => {
      reject(signal!.reason as Error);
      sent.destroy();
    };
    signal?.addEventListener('abort', abort);
    sent.on('close', () => signal?.removeEventListener('abort', abort));
    sent.on('error', reject).end(body);
  });
};
