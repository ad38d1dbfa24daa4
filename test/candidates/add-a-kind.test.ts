import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exportGate, loadGate, lockSpec, runSpec, verifyRun } from '../../src/index.js';
import { planSpec } from '../../src/workflows/plan/plan-spec.js';
import { smallStudy, ticketRows } from '../helpers/study.js';
import './added-kinds.js';

test('a kind defined in one file gets planning, intervals, reports and export', async () => {
  const study = smallStudy({
    'words.json': '{ "billing": "invoice", "login": "password" }',
    'test.csv': `id,text,topic\n${ticketRows(150, 100)}`,
  });
  const keywords = join(study.folder, 'words.json');
  study.edit('spec.yaml', 'kind: majority', 'kind: first-option');
  study.edit('spec.yaml', 'kind: lexical', `kind: keywords, keywords: ${JSON.stringify(keywords)}`);
  study.edit(
    'spec.yaml',
    /$/,
    'plan:\n  candidates: { words: { accuracy: 0.99 }, floor: { accuracy: 0.6 } }\n',
  );

  const plan = await planSpec(study.spec);
  expect(plan.hypotheses.H1.needed.verdict).toBe('GO');

  await lockSpec(study.spec);
  const lockFile = readdirSync(study.folder).find((name) => name.includes('lock'));
  expect(study.read(lockFile)).toContain('<absolute path 1>');

  const { summary, folder } = await runSpec(study.spec, { out: study.out });
  expect(summary.measures.gain.estimate).toBeCloseTo(1 / 3);
  expect(summary.measures.gain.lower).toBeGreaterThan(0.2);
  expect(summary.measures.gain.upper).toBeLessThan(0.45);
  expect(Object.values(summary.candidates).map((it) => it.baseline)).toEqual([true, undefined]);
  expect(readFileSync(join(folder, 'report.md'), 'utf8')).toContain('keywords');
  expect((await verifyRun(folder)).recomputed).toContain('measures.gain.estimate');

  const out = join(study.folder, 'gate');
  await exportGate(folder, { candidate: 'words', out });
  rmSync(keywords);
  const gate = loadGate(out);
  expect((await gate.decide('I forgot my password')).answer).toBe('login');
});

test('only the readers of old files test for the name of a kind', () => {
  const names =
    'majority|column|lexical|encoder|zero-shot|classifier|local-llm|systemone|openai-decisions|chat|module|command|recorded';
  const comparison = new RegExp(`\\bkind [!=]== '(${names})'`);
  const testing = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter(
    (name) => name.endsWith('.ts') && comparison.test(readFileSync(join('src', name), 'utf8')),
  );
  expect(testing).toEqual([
    join('gate', 'migrate-learnt.ts'),
    join('workflows', 'results', 'migrate.ts'),
  ]);
});
