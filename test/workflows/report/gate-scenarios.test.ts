import { expect, test } from 'vitest';
import { compareGates } from '../../../src/analysis/gate/compare-gates.js';
import { gatedStudy } from '../../../src/analysis/gate/gated-study.js';
import { openIntact } from '../../../src/run/open-intact.js';
import { scoreRun } from '../../../src/workflows/results/analyse-run.js';
import { gateScenarios } from '../../../src/workflows/results/gate-scenarios.js';
import { exploredStudy } from '../../report/explored-study.js';

// The browser tests check the printed commands. This checks that reusing fits and figures changes nothing.
test.each([
  'gate: { latency: { p50: 1s, p95: 100ms }, max_error: 0.05 }',
  'gate: { max_harm: 0.1 }\npoint: { type: compaction, size: size, shortcut: no }',
])('every scenario equals a fresh comparison: %s', async (more) => {
  const { out } = await exploredStudy({ test: 100, calibration: 150, more });
  const study = await scoreRun(await openIntact(out, {}));
  const { choices } = gateScenarios(study);
  expect(choices.size).toBeGreaterThan(30);
  for (const choice of choices.values())
    expect(compareGates(gatedStudy(study, choice.settings, false))).toMatchObject(choice);
});
