import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lockSpec, runSpec } from '../../src/index.js';
import { seededRandom, shuffled } from '../../src/stats/random.js';
import { folderWith, jsonl } from '../helpers/folder.js';
import { summarise } from './study.js';
import fc from 'fast-check';

const option = fc.constantFrom('a', 'b');
const answer = fc.oneof(
  { weight: 1, arbitrary: fc.constant({ failure: 'error' }) },
  {
    weight: 6,
    arbitrary: fc
      .tuple(fc.integer({ min: 0, max: 10 }), fc.nat(50))
      .map(([tenths, latency_ms]) => ({
        answer: tenths < 5 ? 'a' : 'b',
        probabilities: [1 - tenths / 10, tenths / 10],
        latency_ms,
      })),
  },
);
const row = fc.record({ label: option, group: fc.nat(5), x: answer, y: answer });
const METRICS = ['accuracy', 'auroc', 'ece', 'nll', 'brier', 'macro_f1', 'latency_p95'];

test('swapping the candidates negates a difference and mirrors its interval', async () => {
  const rows = fc.array(row, { minLength: 1, maxLength: 40, size: 'max' });
  await fc.assert(
    fc.asyncProperty(
      rows,
      fc.boolean(),
      fc.constantFrom(...METRICS),
      async (all, grouped, metric) => {
        const { measures } = await summarise({
          labels: all.map(({ label }) => label),
          groups: grouped ? all.map(({ group }) => `g${group}`) : undefined,
          answers: { x: all.map(({ x }) => x), y: all.map(({ y }) => y) },
          measures: { xy: { metric, of: 'x', minus: 'y' }, yx: { metric, of: 'y', minus: 'x' } },
          resamples: 200,
        });
        const negated = (value) => (value === null ? null : expect.closeTo(-value, 9));
        const { estimate, lower, upper, n } = measures.xy;
        expect(measures.yx).toMatchObject({
          estimate: negated(estimate),
          lower: negated(upper),
          upper: negated(lower),
          n,
        });
      },
    ),
    { seed: 4, numRuns: 60 },
  );
});

test('with explicit ids, the order of rows changes neither the lock nor a figure', async () => {
  const run = async (all, grouped) => {
    const folder = folderWith({
      'rows.jsonl': jsonl(
        all.map(({ id, label, group }) => ({
          id,
          label,
          group: `g${group}`,
          text: `${label} ${group}`,
        })),
      ),
      'answers.jsonl': jsonl(
        all.map(({ id, x }) => ({
          id,
          answer: x.answer,
          error: x.failure,
          confidence: x.probabilities?.[0],
        })),
      ),
      'spec.yaml': `prereg: 1
id: order
dataset: { file: rows.jsonl, split: { train: 0.5, test: 0.5 }, id: id, state: text${grouped ? ', group: group' : ''} }
questions: { q: { type: choice, instructions: Which?, label: label, options: [a, b] } }
candidates: { x: { kind: recorded, file: answers.jsonl }, words: { kind: lexical } }
intervals: { resamples: 1000 }
measures:
  gain: { metric: accuracy, of: words, minus: x }
  auroc: { metric: auroc, of: x }
  nll: { metric: nll, of: words }
`,
    });
    const { digest } = await lockSpec(join(folder, 'spec.yaml'));
    const { summary } = await runSpec(join(folder, 'spec.yaml'), { out: join(folder, 'out') });
    return { digest, measures: summary.measures };
  };
  const rows = fc.array(row, { minLength: 30, maxLength: 50 });
  await fc.assert(
    fc.asyncProperty(rows, fc.boolean(), fc.nat(), async (drawn, grouped, seed) => {
      const all = drawn.map((one, id) => ({ ...one, id: `r${id}` }));
      expect(await run(shuffled(all, seededRandom(seed)), grouped)).toEqual(
        await run(all, grouped),
      );
    }),
    { seed: 4, numRuns: 6 },
  );
});
