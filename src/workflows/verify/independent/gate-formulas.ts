import { ranksByRisk } from '../../../core/gate-schema.js';
import { groupBy } from '../../../core/support/records.js';
import type { Measure } from '../../../spec/sections/measure-schema.js';
import { byConfidence, isRight } from './answer-formulas.js';
import { count } from './arithmetic.js';
import { shortcuts } from './point-formulas.js';
import { descending } from './ranks.js';
import {
  answered,
  NotRecomputed,
  type Context,
  type Formulas,
  type Row,
  type Weights,
} from './rows.js';
import { recalibrated } from './temperature.js';

export function fallbackRight(
  { fallback, question }: Measure,
  context: Context,
): (row: Row) => boolean {
  const asked = { candidate: fallback!, question: question! };
  const items = [...context.calibration, ...context.test];
  const right = new Set(items.filter((item) => context.rowOf(item, asked)!.right));
  return (row) => right.has(row.item);
}

/** The lowest confidence that can be kept while the cascade stays within the margin. */
function leastKept(rows: Row[], rescued: (row: Row) => boolean, margin: number): number {
  let [least, lead] = [Infinity, 0];
  for (const tied of byConfidence(rows.filter(answered))) {
    lead += count(tied, isRight) - count(tied, rescued);
    if (lead >= -margin * rows.length - 1e-9) least = tied[0]!.confidence!;
  }
  return least;
}

/** The least share of rows to escalate for the cascade to stay within the margin. */
function hindsightRate(
  rows: Row[],
  rescued: (row: Row) => boolean,
  margin: number,
): (weights: Weights) => number {
  const leads = Int8Array.from(rows, (row) => Number(row.right) - Number(rescued(row)));
  const { order, last } = descending(
    [...rows.keys()].filter((at) => answered(rows[at]!)),
    (at) => rows[at]!.confidence!,
  );
  return (weights) => {
    const total = weights.reduce((all, weight) => all + weight, 0);
    let [lead, seen, kept] = [0, 0, 0];
    for (let place = 0; place < order.length; place++) {
      seen += weights[order[place]!]!;
      lead += weights[order[place]!]! * leads[order[place]!]!;
      if (last[place] && lead >= -margin * total - 1e-9) kept = seen;
    }
    return 1 - kept / total;
  };
}

export const GATE_FORMULAS: Formulas = {
  escalation_rate(measure, context) {
    const { of: candidate, question, margin = 0, calibrated, threshold_from } = measure;
    if (measure.probe !== undefined) throw new NotRecomputed('a cascade under a probe');
    const rescued = fallbackRight(measure, context);
    const sent = (row: Row, least: number): boolean => !answered(row) || row.confidence! < least;
    const counts = (row: Row): boolean => !answered(row) || row.confidence !== undefined;
    if (threshold_from === 'cross-fit') {
      let escalated = new Set<Row>();
      const fix = (rows: Row[]): void => {
        const units = [...groupBy(rows, ({ item }) => item.group ?? item).values()];
        const part = (test: (fold: number) => boolean): Row[] =>
          units.filter((_, at) => test(at % 5)).flat();
        escalated = new Set(
          [0, 1, 2, 3, 4].flatMap((held) => {
            const least = leastKept(
              part((fold) => fold !== held),
              rescued,
              margin,
            );
            return part((fold) => fold === held).filter((row) => sent(row, least));
          }),
        );
      };
      return { counts, fix, hit: (row) => escalated.has(row) };
    }
    if (threshold_from !== 'calibration')
      return { counts, weighted: (rows) => hindsightRate(rows, rescued, margin) };
    if (measure.where) throw new NotRecomputed('a threshold from a part of the calibration rows');
    const given = context.calibration
      .map((item) => context.rowOf(item, { candidate, question: question! })!)
      .filter(counts);
    const rows = calibrated
      ? given.map((row) => recalibrated(row, context.temperature(candidate, question!)))
      : given;
    const least = leastKept(rows, rescued, margin);
    return { counts, hit: (row) => sent(row, least) };
  },
  coverage: (_, { acts }) => ({ hit: acts }),
  selective_error: (_, context) => ({
    among: context.acts,
    hit: (row) =>
      !ranksByRisk(context.spec.gate) ? !row.right : !shortcuts(context).includes(row.label),
  }),
  cascade_accuracy(measure, context) {
    if (measure.probe !== undefined) throw new NotRecomputed('a cascade under a probe');
    const rescued = fallbackRight(measure, context);
    return { hit: (row) => (context.acts(row) ? row.right : rescued(row)) };
  },
};
