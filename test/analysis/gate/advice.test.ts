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

test('a threshold that was set by hand or on the test rows is never advised for use', async () => {
  const { gate } = await analyse(approval({ x: rows(200) }, { gate: { threshold: 0.5 } }));
  expect(gate.recommended).toBe('x');
  expect(gate.recommendation).toMatch(/^Run x in shadow: .* set by hand certifies nothing\./);
  const crossFitted = await analyse(approval({ x: rows(200) }));
  expect(crossFitted.gate.guarantee.holds).toBe(false);
  expect(crossFitted.gate.recommendation).toMatch(/^Run x in shadow: .* add a calibration split/);
});

test('the report does not say "Use" either', async () => {
  // Four folds are 64 rows, and 59 clean ones pass.
  const summary = await gated({
    gate: { max_error: 0.05 },
    test: mixed({ x: block(80, 0.9) }),
  });
  expect(summary.gate.recommendation).toMatch(/^Run x in shadow/);
  const text = JSON.stringify(answerOf(summary).text);
  expect(text).toMatch(/Run x in shadow.*add a calibration split/);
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
