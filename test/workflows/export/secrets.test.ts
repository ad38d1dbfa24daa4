import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { publishRun } from '../../../src/workflows/publish/publish-run.js';
import { textsIn } from '../../helpers/folder.js';
import { gatedRun, OWN } from './gated-run.js';

const SECRET = /fake7pw|jane/i;
const train = Array.from({ length: 60 }, (_, at) => {
  const topic = at % 2 ? 'card' : 'loan';
  return `r${at},${topic} PASSWORD=FAKE7pw from jane@example.org,${at % 2},${topic}\n`;
});
const files = { 'study/train.csv': `id,text,plan,topic\n${train.join('')}` };

test.each([
  ['own code', { ...OWN, train: true }],
  ['lexical', { kind: 'lexical' }],
])('a gate of %s repeats its study, and holds no secret of its rows', async (_, candidate) => {
  const { out, exported } = await gatedRun(candidate, { files });
  expect((await exported({ candidate: 'it' })).replayed).toBeGreaterThan(0);
  expect(readdirSync(out).join()).toMatch(/train\.json|learnt\.bin/);
  expect(textsIn(out).filter((text) => SECRET.test(text))).toHaveLength(0);
});

test('a report holds no column that the spec does not name, and a bundle with data warns of it', async () => {
  const rows = Array.from({ length: 40 }, (_, at) => {
    const [topic, plan] = [at % 2 ? 'card' : 'loan', at % 3 ? 'gold' : 'free'];
    return `t${at},${topic} ${at},${plan},${topic},jane${at % 4}@example.org\n`;
  });
  const measures = {
    right: { metric: 'accuracy', of: 'it' },
    paying: { metric: 'accuracy', of: 'it', where: { plan: 'gold' } },
  };
  const { run, out } = await gatedRun(OWN, {
    files: { 'study/test.csv': `id,text,plan,topic,customer\n${rows.join('')}` },
    measures,
  });
  expect(readFileSync(join(run, 'report.html'), 'utf8')).toContain('"values":["free","gold"]');
  expect(textsIn(run).filter((text) => SECRET.test(text))).toHaveLength(0);
  const { warnings } = await publishRun(run, { to: out, withData: true });
  expect(warnings.map(({ message }) => message).join()).toMatch(/does not name: customer$/);
});
