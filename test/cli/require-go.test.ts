import { expect, onTestFinished, test, vi } from 'vitest';
import { analyse } from '../../src/analysis/analyse.js';
import { showRun } from '../../src/cli/show-run.js';
import { junitXml } from '../../src/workflows/report/junit.js';
import { studyOf, times } from '../analysis/study.js';

test.each([
  [100, 'GO', 0],
  // Clopper and Pearson would give 8 of 8 a lower bound of 0.63, which ignores the stop.
  [8, 'AMBIGUOUS', 5],
])(
  'a run that was stopped by hand after %i right answers is %s',
  async (rows, verdict, exitCode) => {
    const input = studyOf({
      labels: times(rows, 'a'),
      answers: { x: times(rows, 'a') },
      measures: { right: { metric: 'accuracy', of: 'x' } },
      hypotheses: {
        H1: { claim: 'It works.', go: 'right.lower > 0.5', kill: 'right.upper < 0.5' },
      },
    });
    const summary = await analyse({
      ...input,
      record: { ...input.record, stopped: { reason: 'It looks good.', planned: rows + 1 } },
      planned: [...input.dataset.test, { id: 'unasked' }],
    });
    expect(summary.measures.right.method).toBe('confidence sequence');
    expect(summary.hypotheses.H1.verdict).toBe(verdict);
    expect((await junitXml(summary)).includes('<failure')).toBe(exitCode !== 0);

    for (const stream of [process.stdout, process.stderr])
      vi.spyOn(stream, 'write').mockReturnValue(true);
    onTestFinished(() => {
      vi.restoreAllMocks();
      process.exitCode = 0;
    });
    showRun({ folder: 'run', summary }, { json: true, require: 'go' });
    expect(process.exitCode ?? 0).toBe(exitCode);
  },
);
