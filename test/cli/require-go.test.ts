import { expect, onTestFinished, test, vi } from 'vitest';
import { analyse } from '../../src/analysis/analyse.js';
import { showRun, whyNotGo } from '../../src/cli/show-run.js';
import { junitXml } from '../../src/workflows/report/junit.js';
import { studyOf, times } from '../analysis/study.js';

test.each([
  ['release 1', undefined, 5],
  ['this release', 2, 0],
])('a GO of a run that was stopped by hand, under a lock of %s', async (_, methods, exitCode) => {
  const input = studyOf({
    labels: times(100, 'a'),
    answers: { x: times(100, 'a') },
    measures: { right: { metric: 'accuracy', of: 'x' } },
    hypotheses: { H1: { claim: 'It works.', go: 'right.lower > 0.5', kill: 'right.upper < 0.5' } },
    spec: { methods },
  });
  const summary = await analyse({
    ...input,
    record: { ...input.record, stopped: { reason: 'It looks good.', planned: 101 } },
    planned: [...input.dataset.test, { id: 'unasked' }],
  });
  expect(summary.hypotheses.H1.verdict).toBe('GO');
  expect((await junitXml(summary)).includes('<error type="STOPPED"')).toBe(exitCode !== 0);

  for (const stream of [process.stdout, process.stderr])
    vi.spyOn(stream, 'write').mockReturnValue(true);
  onTestFinished(() => {
    vi.restoreAllMocks();
    process.exitCode = 0;
  });
  showRun({ folder: 'run', summary }, { json: true, require: 'go' });
  expect(process.exitCode ?? 0).toBe(exitCode);
});

const stoppedAt = (rows, definition, method = 'wilson') => ({
  stopped: { reason: 'It looks good.', planned: 100 },
  dataset: { rows: { test: rows } },
  measures: { figure: { definition, method } },
  hypotheses: { H1: { verdict: 'GO', measures: ['figure'] } },
});

test('a stopped run meets --require go only if its bounds allow for the stop', () => {
  const accuracy = { metric: 'accuracy', of: 'it' };
  expect(whyNotGo(stoppedAt(100, accuracy))).toBeUndefined();
  expect(whyNotGo(stoppedAt(40, accuracy, 'confidence sequence'))).toBeUndefined();
  expect(whyNotGo(stoppedAt(40, accuracy))).toContain('stopped by hand');
  expect(whyNotGo(stoppedAt(100, { ...accuracy, probe: 'padded' }))).toContain('stopped by hand');
  expect(whyNotGo(stoppedAt(100, { metric: 'flip_rate', of: 'it' }))).toContain('stopped by hand');
});
