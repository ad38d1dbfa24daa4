import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { loadGate } from '../../../src/gate/index.js';
import { folderWith } from '../../helpers/folder.js';
import { FIXTURE_GATE, readLines } from '../helpers.js';
import { CARD, served, stubGate } from './helpers.js';

const DECIDE = { path: '/v1/decide' };

test('a batch is answered in order, as its items are alone, and an invalid item escalates', async () => {
  const log = join(folderWith(), 'log.jsonl');
  const { send } = await served(loadGate(FIXTURE_GATE), { log });
  const states = ['refund my invoice', 'reset my password'];
  const items = Array.from({ length: 30 }, (_, id) => ({ id, state: states[id % 2] }));
  const invalid = [{ id: 'bare' }, { state: { not: 'a text' } }, null];
  const { status, body } = await send([...items, ...invalid], DECIDE);
  expect(status).toBe(200);
  expect(
    readLines(log)
      .map(({ id }) => Number(id))
      .sort((a, b) => a - b),
  ).toEqual(items.map(({ id }) => id));
  for (const item of items.slice(-2)) {
    const alone = (await send(item, DECIDE)).body;
    expect(body[item.id]).toEqual({ ...alone, latency_ms: expect.any(Number) });
  }
  expect(body[0].answer).not.toBe(body[1].answer);
  expect(body.slice(30)).toMatchObject(
    [/with a "state"/, /is not a text/, /with a "state"/].map((cause) => ({
      answer: null,
      tier: 'escalate',
      reason: expect.stringMatching(cause),
    })),
  );
  expect(body[30].id).toBe('bare');
  expect(new Set(body.map(({ id }) => id)).size).toBe(33);
  expect((await send([], DECIDE)).body).toEqual([]);
  expect((await send(Array(1001).fill(items[0]), DECIDE)).status).toBe(413);
});

test('the items of a batch share its deadline, and only a few wait for the model at once', async () => {
  const left = [];
  let [waiting, most] = [0, 0];
  const decide = async (_, { deadlineMs }) => {
    left.push(deadlineMs);
    most = Math.max(most, ++waiting);
    await setTimeout(10);
    waiting--;
    return CARD;
  };
  const { send } = await served(stubGate(decide), { deadlineMs: 60_000 });
  await send(Array(24).fill({ state: 'card' }), DECIDE);
  expect([left.length, most]).toEqual([24, 8]);
  expect(left.at(-1)).toBeLessThan(left[0] - 10);
});
