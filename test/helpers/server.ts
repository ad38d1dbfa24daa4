import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';

export interface Seen {
  path: string;
  headers: IncomingHttpHeaders;
  /** The body as it was sent; parsing it would reorder integer-like keys. */
  text: string;
  body: ReturnType<typeof JSON.parse>;
}

export type Step = (response: ServerResponse, request: Seen) => unknown;

/** Replies with JSON: `body`, or what it gives for the request if it is a function. */
export const json =
  (body, status = 200, headers = {}): Step =>
  async (response, request) => {
    const value = typeof body === 'function' ? await body(request) : body;
    raw(JSON.stringify(value), status, headers)(response, request);
  };

export const raw =
  (text: string, status = 200, headers = {}): Step =>
  (response) =>
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(text);

export const html = (status = 200) =>
  raw('<!doctype html><title>Sign in</title>', status, { 'content-type': 'text/html' });

export const hang: Step = () => {};

export const reset: Step = (response) => response.destroy();

/** Sends the start of a body, and then nothing. */
export const stall: Step = (response) =>
  response.writeHead(200, { 'content-type': 'application/json' }).write('{"model":');

/** Sends the start of a body, and closes the connection. */
export const cut: Step = (response) =>
  response
    .writeHead(200, { 'content-type': 'application/json', 'content-length': 500 })
    .write('{"model":', () => response.destroy());

/** A loopback server that lasts for one test. Each request takes a step; the last one repeats. */
export async function serve(...steps: Step[]) {
  const requests: Seen[] = [];
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray().catch(() => [])).toString();
    const seen = { path: request.url!, headers: request.headers, text, body: parsed(text) };
    requests.push(seen);
    await steps[Math.min(requests.length, steps.length) - 1](response, seen);
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const close = () => new Promise((resolve) => server.close(resolve));
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, requests, close };
}

function parsed(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
