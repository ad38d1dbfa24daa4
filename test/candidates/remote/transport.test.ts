import { once } from 'node:events';
import { createServer } from 'node:http';
import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { post as transport } from '../../../src/candidates/remote/transport.js';

async function serving(handle) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as { port: number }).port}/v1`;
}

const POST = { body: '"é"', headers: { a: 'b' }, signal: new AbortController().signal };

async function withFetch(url, outgoing) {
  const reply = await fetch(url, { ...outgoing, method: 'POST' });
  const text = await reply.text().catch(() => undefined);
  return { status: reply.status, headers: Object.fromEntries(reply.headers), text };
}

// Node's own fetch is the oracle: each case must hold for both.
describe.each([
  ['fetch', withFetch],
  ['transport', transport],
])('%s', (_, send) => {
  test('sends the body with its length, and reads a character that spans two chunks', async () => {
    const url = await serving(async (request, response) => {
      const bytes = Buffer.concat(await request.toArray());
      response.writeHead(429, {
        'x-seen': `${request.headers.a}, ${request.headers['content-length']}`,
      });
      response.write(bytes.subarray(0, 2), () => response.end(bytes.subarray(2)));
    });
    const reply = await send(url, POST);
    expect([reply.status, reply.headers['x-seen']]).toEqual([429, 'b, 4']);
    expect(reply.text).toBe('"é"');
  });

  test.each([
    ['gzip', gzipSync],
    ['deflate', deflateSync],
    ['br', brotliCompressSync],
  ])('reads a reply that is compressed with %s', async (encoding, compress) => {
    const url = await serving((_, response) =>
      response.writeHead(200, { 'content-encoding': encoding }).end(compress('"é"')),
    );
    expect((await send(url, POST)).text).toBe('"é"');
  });

  test('sends the body again after a redirect within the server', async () => {
    const url = await serving((request, response) =>
      request.url === '/b'
        ? request.pipe(response)
        : response.writeHead(307, { location: '/b' }).end(),
    );
    expect((await send(url, POST)).text).toBe('"é"');
  });

  test('gives the status of a body that is cut off, and no text', async () => {
    const url = await serving((request, response) =>
      request.resume().on('end', () => response.write('{', () => response.destroy())),
    );
    const reply = await send(url, POST);
    expect(reply.status).toBe(200);
    expect(reply.text).toBeUndefined();
  });

  test('an abort closes the connection', async () => {
    const controller = new AbortController();
    let closed;
    const url = await serving((_, response) => {
      closed = once(response, 'close');
      controller.abort();
    });
    await expect(send(url, { ...POST, signal: controller.signal })).rejects.toMatchObject({
      name: 'AbortError',
    });
    await closed;
  });
});

test('a redirect to another server, or in a loop, is returned to the caller', async () => {
  const other = await serving(() => expect.fail('the other server was called'));
  for (const location of [other, '/v1']) {
    const url = await serving((_, response) => response.writeHead(307, { location }).end());
    expect((await transport(url, POST)).status).toBe(307);
  }
});
