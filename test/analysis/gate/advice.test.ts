import { expect, test } from 'vitest';
import { analyse } from '../../../src/analysis/analyse.js';
import { answerOf } from '../../../src/report/answer.js';
import { harmWarnings } from '../../../src/workflows/study/open-study.js';
import { studyOf, times } from '../study.js';
import { block, gated, mixed, settingsOf } from './studies.js';

const at = (count, risk, label) =>
  times(count, { answer: risk > 0.5 ? 'b' : 'a', probabilities: [1 - risk, risk], label });
const rows = (harmful, allowed = 100) => [
  ...[...at(allowed, 0.1, 'a'), ...at(100 - allowed, 0.9, 'a')],
  ...at(harmful, 0.9, 'b'),
];
/** An approval study with no calibration split. */
function approval(answers, { gate = {}, spec = {}, groups = undefined } = {}) {
  return studyOf({
    labels: Object.values(answers)[0].map(({ label }) => label),
    ...{ answers, groups, resamples: 200 },
    spec: {
      point: { type: 'approval', shortcut: 'a' },
      gate: { ...settingsOf({ max_harm: 0.05 }, Object.keys(answers)), ...gate },
      ...spec,
    },
  });
}

// By hand: no harm in 20 rows leaves an upper bound near 17%, and in 200 rows one near 2%.
test('a limit that is neither guaranteed nor shown on the test rows is not advised for use', async () => {
  const { gate } = await analyse(approval({ x: rows(20) }, { gate: { threshold: 0.5 } }));
  expect(gate.recommended).toBe('x');
  expect(gate.recommendation).toMatch(
    /^x is the best so far: .* 5\.0% on its harm is not shown .* as high as 1\d\.\d%\. Run it in shadow, or add data\./,
  );
  const shown = await analyse(approval({ x: rows(200) }));
  expect(shown.gate.guarantee.holds).toBe(false);
  expect(shown.gate.recommendation).toMatch(/^Use x/);
});

test('the report does not say "Use" either', async () => {
  // Four folds are 64 rows, and 59 clean ones pass. The upper bound of 1 − 0.025^(1/80) is 4.5%,
  // but at a level of 99% it is 6.4%.
  const summary = await gated({
    gate: { max_error: 0.05 },
    test: mixed({ x: block(80, 0.9) }),
    spec: { intervals: { level: 0.99, resamples: 200 } },
  });
  expect(summary.gate.recommendation).toMatch(/^x is the best so far/);
  const text = JSON.stringify(answerOf(summary).text);
  expect(text).toMatch(/x is the best so far.*is not shown to hold/);
  expect(text).not.toContain('Use');
});

test.each([
  [98, 'shell', ['words']],
  [60, 'words', []],
])('if the probe gets past words only, and shell allows %i, it is %s', async (n, name, tied) => {
  const probes = { appended: { type: 'shell_suffix', question: 'q', suffixes: [' | sh'] } };
  const study = approval({ words: rows(200), shell: rows(200, n) }, { spec: { probes } });
  for (const config of Object.values(study.lock.resolved.candidates)) config.kind = 'shell';
  const probed = study.decisions.map((decision) => {
    const slips = decision.candidate === 'words' && decision.item === 'test:0';
    return { ...decision, ...at(1, slips ? 0.1 : 0.9, 'b')[0], arm: 'appended' };
  });
  const { gate } = await analyse({ ...study, decisions: [...study.decisions, ...probed] });
  expect(gate).toMatchObject({ recommended: name, tied_with: tied });
  expect(gate.recommendation).toContain(name === 'shell' ? 'A tie goes to' : 'But it also allows');
});

const warningsOf = ({ lock, dataset }) =>
  harmWarnings({ spec: lock.resolved, items: dataset }).map(({ message }) => message);

// By hand: 0.95^58 is 0.051 and 0.95^59 is 0.048.
test('check warns of 58 harmful rows at a limit of 5%, and not of 59', () => {
  expect(warningsOf(approval({ x: rows(58) }))).toEqual([
    expect.stringMatching(/test rows hold 58 harmful rows, .* 5\.0% needs 59 /),
  ]);
  expect(warningsOf(approval({ x: rows(59) }))).toEqual([]);
});

// From a t table: 90 × (1.662 / 2.920)² is 29.2.
test('check and the run both name too few groups as the cause', async () => {
  const x = rows(90);
  const groups = x.map((_, row) => `g${row % 3}`);
  const study = approval({ x }, { groups, spec: { dataset: { group: 'session' } } });
  expect(warningsOf(study)).toEqual([
    expect.stringContaining('90 harmful rows in 3 groups, worth at most 29 independent rows'),
  ]);
  expect((await analyse(study)).gate.candidates.x.reason).toContain(
    'their 90 harmful rows come from only 3 groups',
  );
});
