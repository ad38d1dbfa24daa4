import { expect } from 'vitest';
import { runSpec } from '../../src/index.js';
import { folderWith } from '../helpers/folder.js';
import { dataFile, shipped, testWith } from '../helpers/resources.js';

// The figures that ickma2311/jev-baselines-eval published, and ECE computed apart from this code.
const PUBLISHED = {
  jev: {
    accuracy: 0.87,
    auroc: 0.734085,
    latency_p50: 425.284,
    latency_p95: 743.895,
    ece: 0.07645,
  },
  nano: {
    accuracy: 0.795,
    auroc: 0.816076,
    latency_p50: 883.726,
    latency_p95: 1501.429,
    ece: 0.06635,
  },
  terra: {
    accuracy: 0.915,
    auroc: 0.66972,
    latency_p50: 1198.496,
    latency_p95: 2459.741,
    ece: 0.06785,
  },
};

for (const [name, spec, explore] of [
  ["the study's own spec", dataFile('jev-study/replication.yaml'), true],
  ['the shipped, locked spec', 'jev-replication', false],
]) {
  testWith(['data'], `${name} gives the published figures`, async () => {
    const { summary } = await runSpec(explore ? spec : shipped(spec), {
      out: folderWith(),
      ...(explore && { explore, on: 'test' }),
    });
    for (const [candidate, figures] of Object.entries(PUBLISHED)) {
      for (const [metric, value] of Object.entries(figures)) {
        expect(summary.candidates[candidate].questions.intent[metric].estimate).toBeCloseTo(
          value,
          value > 1 ? 2 : 5,
        );
      }
    }
    const { saving, saving_at_parity, accuracy_gain, jev_oos_recall } = summary.measures;
    expect(saving.parts).toEqual({ nano: 0.485, jev: 0.22 });
    expect(saving_at_parity.parts).toEqual({ nano: 0.73, jev: 1 });
    expect(saving.lower).toBeCloseTo(-0.53, 1);
    expect(saving.upper).toBeCloseTo(0.59, 1);
    expect(accuracy_gain.lower).toBeCloseTo(0.03, 2);
    expect(accuracy_gain.upper).toBeCloseTo(0.125, 2);
    expect(jev_oos_recall).toMatchObject({ estimate: 25 / 35, n: 35 });
    // The Clopper-Pearson bound for 174 of 200.
    const { lower } = summary.candidates.jev.questions.intent.accuracy;
    expect(lower).toBeCloseTo(0.8153, 4);
    expect(accuracy_gain.mcnemar.p).toBeCloseTo(0.004077, 6);
    expect(summary.hypotheses.H1.sensitivity[0]).toMatchObject({
      change: 'margin 0 in place of 0.01',
      sign_changes: ['saving'],
    });
    expect(summary.hypotheses.H1.verdict).toBe('AMBIGUOUS');
  });
}
