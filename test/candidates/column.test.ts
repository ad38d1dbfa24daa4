// Expected values: worked by hand from the definition in docs/candidates.md.
import { expect, test } from 'vitest';
import { column } from '../../src/candidates/column.js';
import { contextOf } from '../../src/run/loaded-study.js';

const question = { name: 'q', type: 'noul', options: ['no', 'yes'] };
const item = (id, x, yes, fold?) => ({
  ...{ id: String(id), fold, state: '', cells: { x } },
  labels: { q: yes ? 'yes' : 'no' },
});

async function yesOf(settings, items, heldOut?) {
  const config = column.schema.parse({ kind: 'column', column: 'x', ...settings });
  const study = {
    file: { folder: '.' },
    spec: { seed: 0, dataset: {}, questions: { q: question }, candidates: { it: config } },
    items: { train: [], calibration: [], ...items },
  };
  const candidate = await column.create(
    config,
    contextOf(study, 'it', () => {}, heldOut),
  );
  const replies = await Promise.all(items.test.map(({ id }) => candidate.decide({ id })));
  return replies.map(({ answers }) => answers.q.failure ?? answers.q.probabilities[1]);
}

test('without training rows, P(yes) is the percentile, and an empty cell fails', async () => {
  const rows = [1, '2', 2, 9, ''].map((x, at) => item(at, x, true));
  expect(await yesOf({ yes_when: 'low' }, { test: rows })).toEqual([
    7 / 8,
    0.5,
    0.5,
    1 / 8,
    'missing',
  ]);
});

test.each([true, false])('a fit keeps every rank, where labels agree: %s', async (agree) => {
  const train = Array.from({ length: 400 }, (_, x) => item(`t${x}`, x, x >= 200 === agree));
  const rows = [-1e300, -5, 0, 1e-9, 500, 500.0001, 1e300].map((x, at) => item(at, x, true));
  const yes = await yesOf({ yes_when: 'high' }, { train, test: rows });
  yes.slice(1).forEach((share, at) => expect(share - yes[at]).toBeGreaterThan(1e-7));
  expect([yes[0], yes[6]]).toEqual((agree ? [0, 1] : [0.5, 0.5]).map((p) => expect.closeTo(p, 2)));
});

test("under folds, a fold's own labels do not move its answers, and the others' do", async () => {
  const run = (flipped) => {
    const rows = Array.from({ length: 40 }, (_, x) =>
      item(x, x, x >= 20 !== (x % 2 === flipped), x % 2),
    );
    return yesOf({ yes_when: 'high' }, { test: rows }, 0);
  };
  expect(await run(0)).toEqual(await run(-1));
  expect(await run(1)).not.toEqual(await run(-1));
});
