import { once } from 'node:events';
import { connect, Server } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { InputError } from '../../../src/core/support/errors.js';
import { addressToBind } from '../../../src/gate/serve/access.js';
import { serveGate } from '../../../src/gate/serve/serve-gate.js';
import { ASKED, BODY, CARD, served, stubGate } from './helpers.js';
import zstd from './zstd-bodies.json';

const encoded = (encoding) => ({ headers: { 'content-encoding': encoding } });
const header = (name, value) => ({ headers: { [name]: value } });
const LARGE = JSON.stringify({ ...BODY, state: 'a'.repeat(5000) });
const DEEP = `{"state":${'{"a":'.repeat(200)}1${'}'.repeat(200)},"questions":{}}`;
const HEAD = 'POST /v1/systemone HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n';

function rawly(url, text) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  socket.write(text);
  return socket;
}
const replyOn = async (socket) => Buffer.concat(await socket.toArray()).toString();

/** A gate whose decisions wait until they are released. */
function heldGate() {
  let release;
  const released = new Promise((resolve) => (release = () => resolve(CARD)));
  const decide = vi.fn(() => released);
  const holds = (count) => vi.waitFor(() => expect(decide).toHaveBeenCalledTimes(count), 5000);
  return { gate: stubGate(decide), decide, release, holds };
}

test.each([
  [400, 'invalid_json', '{"state":', {}],
  [400, 'invalid_json', '', {}],
  [400, 'invalid_json', Buffer.from([0x22, 0xff, 0x22]), {}],
  [400, 'invalid_encoding', BODY, encoded('gzip')],
  [400, 'invalid_encoding', BODY, encoded('zstd')],
  [403, 'forbidden_host', BODY, header('host', 'localhost.example:80')],
  [403, 'forbidden_host', BODY, header('host', '127.0.0.1.example')],
  [403, 'forbidden_origin', BODY, header('origin', 'null')],
  [404, 'not_found', BODY, { path: '/v1/v1/systemone' }],
  [405, 'method_not_allowed', BODY, { method: 'GET' }],
  [405, 'method_not_allowed', BODY, { path: '/health' }],
  [413, 'request_too_large', LARGE, {}],
  [413, 'request_too_large', LARGE, header('transfer-encoding', 'chunked')],
  [413, 'request_too_large', gzipSync(LARGE), encoded('gzip')],
  [415, 'unsupported_media_type', BODY, header('content-type', 'text/plain')],
  [415, 'unsupported_encoding', BODY, encoded('br')],
  [431, 'headers_too_large', BODY, header('x-long', 'a'.repeat(20_000))],
])('%i %s, and the server goes on (%#)', async (status, error_type, body, more) => {
  const { send } = await served(stubGate(), { maxBody: 4000 });
  expect(await send(body, more)).toMatchObject({
    status,
    body: { tier: 'escalate', detail: { error_type, message: expect.any(String) } },
  });
  expect((await send()).status).toBe(200);
});

test.each([
  [[], []],
  [['state'], { questions: BODY.questions }],
  [['state'], { ...BODY, state: 7 }],
  [['state'], DEEP],
  [['questions'], { state: 'x' }],
  [['questions'], { state: 'x', questions: {} }],
  [['questions', 'q'], { state: 'x', questions: { q: null } }],
  [['questions', 'q', 'type'], { state: 'x', questions: { q: { type: 'box' } } }],
  [['questions', 'q', 'criteria'], { state: 'x', questions: { q: { ...ASKED, criteria: [] } } }],
  [['questions', 'r'], { state: 'x', questions: { q: ASKED, r: { type: 'noul' } } }],
])('a wrong shape gets a 422 at %j (%#)', async (path, body) => {
  const reply = await (await served()).send(body);
  expect([reply.status, reply.body.detail[0].loc]).toEqual([422, ['body', ...path]]);
});

test('a size is checked only by a gate whose point has one', async () => {
  const body = { ...BODY, size: 'large' };
  expect((await (await served()).send(body)).status).toBe(200);
  const point = { type: 'compaction', shortcut: ['no'], size: 'chars' };
  const sized = await served({ ...stubGate(() => {}), point });
  expect((await sized.send(body)).body.detail[0].loc).toEqual(['body', 'size']);
});

test("a state that the gate refuses is the client's fault; a bug is not", async () => {
  const notify = vi.fn();
  const gate = stubGate((state) => {
    throw state === 'bug' ? new Error('inner detail') : new InputError('it lacks "title"');
  });
  const { send } = await served(gate, { notify });
  expect((await send()).body.detail[0].msg).toBe('it lacks "title"');
  const { status, body } = await send({ ...BODY, state: 'bug' });
  expect([status, body.tier]).toEqual([500, 'escalate']);
  expect(JSON.stringify(body)).not.toContain('inner detail');
  expect(notify.mock.calls[0][0]).toContain('inner detail');
});

test.each(Object.entries(zstd.frames))('%s zstd is read up to the limit', async (_, frame) => {
  const body = Buffer.from(frame, 'base64');
  const decide = vi.fn(() => CARD);
  const fits = await served(stubGate(decide), { maxBody: zstd.bytes });
  expect((await fits.send(body, encoded('zstd'))).status).toBe(200);
  expect(decide.mock.calls[0][0]).toBe('a'.repeat(2000));
  expect((await fits.send(Buffer.concat([body, body]), encoded('zstd'))).status).toBe(413);
  expect((await fits.send(body.subarray(0, 40), encoded('zstd'))).status).toBe(400);
  const tight = await served(stubGate(), { maxBody: zstd.bytes - 1 });
  expect((await tight.send(body, encoded('zstd'))).status).toBe(413);
});

test('gzip is read, and every name of loopback is accepted', async () => {
  const { send } = await served();
  expect((await send(gzipSync(LARGE), encoded('gzip'))).status).toBe(200);
  for (const host of ['localhost', 'LOCALHOST:80', '[::1]:80'])
    expect((await send(BODY, header('host', host))).status).toBe(200);
});

test('with a key, only /health is open', async () => {
  const { send } = await served(stubGate(), { key: 'sesame' });
  for (const headers of [{}, { authorization: 'Bearer sesam' }, { authorization: 'sesame' }])
    expect((await send(BODY, { headers })).status).toBe(401);
  const headers = { authorization: 'Bearer sesame', host: 'gate.example' };
  expect((await send(BODY, { headers })).status).toBe(200);
  const health = await send('', { method: 'GET', path: '/health' });
  expect(health.body).toEqual({ status: 'ok', in_flight: 0 });
});

test('without a key, nothing but loopback is bound', async () => {
  // Even if the guard were broken, no socket would open.
  const listen = vi.spyOn(Server.prototype, 'listen').mockImplementation(() => expect.fail());
  onTestFinished(() => listen.mockRestore());
  for (const host of ['0.0.0.0', '::', '192.0.2.1'])
    await expect(serveGate(stubGate(), { host, port: 0, key: '' })).rejects.toThrow('needs a key');
  await expect(serveGate(stubGate(), { host: '', port: 0 })).rejects.toThrow('has no address');
  expect(listen).not.toHaveBeenCalled();
  expect(await addressToBind('0.0.0.0', 'sesame')).toBe('0.0.0.0');
  expect(await addressToBind('::1', undefined)).toBe('::1');
});

test('a client that stalls gets 408, and one that sends no HTTP gets 400', async () => {
  const { url } = await served(stubGate(), { receiveMs: 40 });
  for (const text of [HEAD, `${HEAD}content-length: 9\r\n\r\n{`])
    expect(await replyOn(rawly(url, text))).toMatch(/^HTTP\/1.1 408.*request_timeout/s);
  expect(await replyOn(rawly(url, 'hello\r\n\r\n'))).toMatch(/^HTTP\/1.1 400.*invalid_http/s);
});

test('work beyond the bound gets 503 until there is room', async () => {
  const { gate, release, holds } = heldGate();
  const { send } = await served(gate, { maxInFlight: 2 });
  const held = [send(), send()];
  await holds(2);
  expect(await send()).toMatchObject({ status: 503, headers: { 'retry-after': '1' } });
  expect((await send('', { method: 'GET', path: '/health' })).body.in_flight).toBe(2);
  release();
  await Promise.all(held);
  expect((await send()).status).toBe(200);
});

test('a client that leaves ends the wait for its decision', async () => {
  const { gate, decide, release, holds } = heldGate();
  const body = JSON.stringify(BODY);
  const { url } = await served(gate);
  const socket = rawly(url, `${HEAD}content-length: ${body.length}\r\n\r\n${body}`);
  await holds(1);
  socket.destroy();
  await once(decide.mock.calls[0][1].signal, 'abort');
  release();
});

test('closing finishes what is in flight, and takes nothing new', async () => {
  const { gate, release, holds } = heldGate();
  const { send, close } = await served(gate);
  const held = send();
  await holds(1);
  const closed = close();
  await expect(send()).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  release();
  expect((await held).status).toBe(200);
  await closed;
});
