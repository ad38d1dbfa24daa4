// Expected values: scikit-learn, SciPy, pandas and brute force, through metrics-oracle.py.
import { expect, test } from 'vitest';
import { analyse } from '../../src/analysis/analyse.js';
import { METRICS } from '../../src/analysis/metrics/table.js';
import { settingsOf } from './gate/studies.js';
import points from './decision-points/fixtures/points-oracle.json' with { type: 'json' };
import cases from './fixtures/metrics-oracle.json' with { type: 'json' };
import { studyOf } from './study.js';

const near = (value) => {
  if (Array.isArray(value)) return value.map(near);
  return value === null ? null : expect.closeTo(value, 9);
};

function summaryOf(known, order) {
  const options = known.type === 'noul' ? ['no', 'yes'] : [...'abcde'].slice(0, known.size);
  const answered = (answer) => (answer < 0 ? { failure: 'error' } : { answer: options[answer] });
  const decision = ([answer, , percents, confidence, latency_ms, cost_usd]) => ({
    ...answered(answer),
    ...(answer >= 0 && { probabilities: percents.map((p) => p / 100), confidence, latency_ms }),
    wait_ms: latency_ms + 5,
    cost_usd,
  });
  const values = { option: options[1], k: known.size === 2 ? 1 : 2, fallback: 'other' };
  const measure = (metric) => {
    const taken = Object.entries(values).filter(
      ([key]) => key in (METRICS.get(metric).parameters ?? {}),
    );
    return { metric, of: 'one', ...Object.fromEntries(taken) };
  };
  const split = {
    labels: order(known.labels).map((label) => options[label]),
    answers: { one: order(known.one).map(decision), other: order(known.other).map(decision) },
  };
  const gate = {
    ...{ grid: [0.5, 0.7, 0.9, 1], max_error: 0.4, delta: 0.5, latency: { p95: '30ms' } },
    ...{ candidates: ['one'], error_costs: { [options[1]]: 1.25 } },
  };
  const study = studyOf({
    question: { type: known.type, options },
    ...split,
    calibration: split,
    spec: { gate: settingsOf(gate, ['one', 'other']) },
    measures: {
      ...Object.fromEntries(Object.keys(known.figures).map((name) => [name, measure(name)])),
      gain: { ...measure('precision'), minus: 'other' },
    },
    resamples: 100,
  });
  const repeats = order(known.one).map(([, again], row) => {
    const { format, candidate, item, split, question, arm } = study.decisions[row];
    return { format, candidate, item, split, question, arm, repeat: 1, ...answered(again) };
  });
  return analyse({ ...study, decisions: [...study.decisions, ...repeats] });
}

test('the oracle has a value for every metric', () => {
  const covered = cases.flatMap(({ figures }) =>
    Object.keys(figures).filter((name) => figures[name] !== null),
  );
  covered.push(...Object.values(points.answered).flatMap(Object.keys));
  // Those of the bill are held to the adapter's own bill, in test/gate/adapters/study-rows.test.ts.
  covered.push('bill_saved', 'sessions_dearer');
  // Those of probes are held to planted faults, in test/analysis/probes.
  const unprobed = [...METRICS].filter(([, { probed }]) => !probed).map(([name]) => name);
  expect(new Set(covered)).toEqual(new Set(unprobed));
});

const orders = { drawn: (rows) => rows, reversed: (rows) => rows.toReversed() };

test.each(cases.flatMap((known) => Object.keys(orders).map((order) => ({ ...known, order }))))(
  '$name, in $order order',
  async (known) => {
    const { measures, candidates, questions } = await summaryOf(known, orders[known.order]);
    for (const [name, value] of Object.entries({ ...known.figures, gain: known.precisionGain })) {
      expect(measures[name].estimate, name).toEqual(near(value));
      if (value === null) expect(measures[name].reason, name).toBeTruthy();
    }

    const found = candidates.one.questions.q.diagnostics;
    for (const name of ['macro_f1', 'nll', 'brier', 'ece_floor', 'aurc', 'tied_at_top']) {
      expect(found[name].estimate, name).toEqual(near(known.figures[name]));
    }
    expect(found.reliability.map(Object.values)).toEqual(near(known.reliability));
    expect(found.risk_coverage.map(Object.values)).toEqual(near(known.curve));
    expect(found.options.map((it) => [it.precision, it.recall, it.f1, it.support])).toEqual(
      near(known.options),
    );
    const index = (option) => questions.q.options.indexOf(option);
    expect(
      found.confusions.map(({ label, answer, n }) => [index(label), index(answer), n]),
    ).toEqual(known.confusions);
  },
);
