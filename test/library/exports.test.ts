import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { METRICS } from '../../src/analysis/metrics/table.js';
import { ROOT } from '../helpers/cli.js';
import { consumer } from './consumer.js';
import ts from 'typescript';

const EXAMPLES = Array.from(
  readFileSync(`${ROOT}docs/api.md`, 'utf8').matchAll(/```ts\n(.*?)```/gs),
  ([, code]) => code,
);

// A name may be added to these lists, but never removed.
test.each([
  [
    'prereg-eval',
    `InputError IntegrityError PreregError UnfinishedError amendSpec checkSpec compareRun diffRuns exportGate
     listRuns loadGate lockSpec mergeRuns planSpec publishRun rebuildReport replayLogs runSpec scoreAnswers serveGate
     verifyRun writeSpec`,
  ],
  [
    'prereg-eval/stats',
    'auroc compareProportions expectedCalibrationError holmCorrection proportion',
  ],
])('%s exports exactly the listed values', (entry, names) => {
  const { node } = consumer({ 'main.js': `console.log(...Object.keys(await import('${entry}')))` });
  expect(node('main.js').trim().split(' ')).toEqual(names.split(/\s+/));
});

test('prereg-eval/stats loads only its own folder', () => {
  const { folder, node } = consumer({
    'main.js': `process.env.MODULE_LOG = 'log.txt';
      await import(${JSON.stringify(new URL('../../bench/support/log-modules.js', import.meta.url))});
      await import('prereg-eval/stats');`,
  });
  node('main.js');
  const loaded = readFileSync(join(folder, 'log.txt'), 'utf8').trim().split('\n');
  expect(loaded.length).toBeGreaterThan(5);
  expect(loaded.filter((url) => !url.includes('/dist/stats/'))).toEqual([]);
});

test('the examples of the API reference run', () => {
  const { node } = consumer({
    'tickets.csv': readFileSync(`${ROOT}datasets/demo/tickets.csv`),
    'main.js': EXAMPLES.join('\n'),
  });
  expect(node('main.js')).toBe('GO\n0.25 1\n0.5\n');
});

test('the examples compile, and mistakes in a spec do not', () => {
  const { folder } = consumer({
    'main.ts': `${EXAMPLES.join('\n')}
      import type { CandidateInput, SpecInput } from 'prereg-eval';
      export const candidates: CandidateInput[] = [
        { kind: 'encoder', model: 'fast', shots: [1, 5], fields: { log: { keep: 'none' } } },
        { kind: 'lexical', matrix: { tokens: ['words', 'code'] } },
        { kind: 'module', path: 'decide.ts' },
        // @ts-expect-error
        { kind: 'lexicon' },
        // @ts-expect-error
        { kind: 'lexical', model: 'fast' },
        // @ts-expect-error
        { kind: 'column', yes_when: 'middle' },
      ];
      type Measures = SpecInput['measures'] & import('prereg-eval').ScoreInput['measures'];
      export const every: Measures = { ${[...METRICS.keys()].map((name) => `${name}: { metric: '${name}', of: 'a' }`)} };
      // @ts-expect-error
      export const typo: SpecInput['measures'] = { a: { metric: 'acuracy', of: 'a' } };
      // @ts-expect-error
      scoreAnswers({ question: { type: 'noul' }, labels: [], answers: {}, measures: { a: { metric: 'acuracy', of: 'a' } } });
      // @ts-expect-error
      export const gate: SpecInput['gate'] = { error_costs: { no: 'high' } };
      // @ts-expect-error
      export const noDataset: SpecInput = { id: 'a', candidates: {} };`,
  });
  const program = ts.createProgram([join(folder, 'main.ts')], {
    strict: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
    skipLibCheck: true,
    types: [],
  });
  const messages = ts
    .getPreEmitDiagnostics(program)
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, '\n'));
  expect(messages).toEqual([]);
});
