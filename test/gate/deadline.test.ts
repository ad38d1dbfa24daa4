import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkGateFiles, readGateFile } from '../../src/gate/gate-file.js';
import { loadGate } from '../../src/gate/index.js';
import { openGate } from '../../src/gate/open-gate.js';
import { createStage, Semaphore } from '../../src/gate/stages/stage.js';
import { FIXTURE_GATE } from './helpers.js';
import { served } from './serve/helpers.js';

const SURE = { answers: { topic: { probabilities: [1, 0, 0] } } };
const LATE = { answer: null, tier: 'escalate', reason: 'timeout: the deadline passed' };

/** The fixture's gate, with another model. It acts on every answer. */
const gateWith = (decide) =>
  openGate(
    readGateFile(FIXTURE_GATE),
    (source) => createStage(source, async () => ({ decide })),
    checkGateFiles,
  );

test('a late decision escalates while the model still works, and queued late work is dropped', async () => {
  const asked = [];
  let finish;
  const gate = gateWith(async ({ state }) => {
    asked.push(state);
    if (state === 'slow') await new Promise((resolve) => (finish = resolve));
    return SURE;
  });
  const slow = gate.decide('slow');
  await vi.waitFor(() => expect(asked).toEqual(['slow']));
  const { send } = await served(gate, { deadlineMs: 20 });
  const plain = await send({ id: 'a', state: 'queued' }, { path: '/v1/decide' });
  expect(plain).toMatchObject({ status: 200, body: { id: 'a', ...LATE } });
  const question = {
    type: 'choice',
    instructions: 'What is it about?',
    criteria: { billing: null, login: null, bug: null },
  };
  const jev = await send({ state: 'queued', questions: { q: question } });
  expect(jev).toMatchObject({ status: 424, headers: { 'x-prereg-tier': 'escalate' } });
  finish();
  expect((await slow).tier).toBe('act');
  expect((await gate.decide('next', { deadlineMs: 60_000 })).tier).toBe('act');
  expect(asked).toEqual(['slow', 'next']);
});

test('an answer that a blocking model gives late does not act', async () => {
  const gate = gateWith(async () => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60);
    return SURE;
  });
  await gate.ready();
  expect(await gate.decide('a', { deadlineMs: 50 })).toMatchObject(LATE);
});

test('the queue passes over a task that could not finish in time', async () => {
  const semaphore = new Semaphore(1);
  const { signal } = new AbortController();
  const order = [];
  let now = 0;
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const run = (name, deadline) =>
    semaphore.run({ signal, deadline }, async () => {
      await setTimeout();
      now += 100;
      order.push(name);
    });
  await Promise.all([run('first', 500), run('doomed', 110), run('third', 500), run('fourth', 500)]);
  expect(order).toEqual(['first', 'third', 'fourth']);
});

test('threads give the same decisions, and a large state does not hold up the others', async () => {
  const [direct, threaded] = [loadGate(FIXTURE_GATE), loadGate(FIXTURE_GATE, { threads: true })];
  onTestFinished(() => threaded.close());
  await threaded.ready();
  const states = ['my invoice is wrong '.repeat(50_000), 'I cannot log in'];
  const finished = [];
  const decisions = await Promise.all(
    states.map((state, at) => threaded.decide(state).finally(() => finished.push(at))),
  );
  expect(finished).toEqual([1, 0]);
  for (const [at, state] of states.entries())
    expect(decisions[at]).toEqual({
      ...(await direct.decide(state)),
      latency_ms: expect.any(Number),
    });
});

test('the plain route gives the decision, and refuses a wrong shape', async () => {
  const gate = gateWith(async () => ({ ...SURE, usage: { input_tokens: 12 } }));
  const { send } = await served(gate);
  const decide = (body) => send(body, { path: '/v1/decide' });
  const { body, headers } = await decide({ state: ['an', 'array'] });
  expect(body).toMatchObject({
    id: headers['x-typesafe-request-id'],
    answer: 'billing',
    tier: 'act',
    usage: { input_tokens: 12 },
  });
  expect(headers['x-prereg-tier']).toBe('act');
  for (const wrong of [
    {},
    7,
    { state: { a: 1 } },
    { state: 'a', size: '1' },
    { state: 'a', id: {} },
  ])
    expect(await decide(wrong)).toMatchObject({ status: 422, body: { tier: 'escalate' } });
});
