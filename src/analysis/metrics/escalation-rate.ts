import { note, type Note } from '../../core/note.js';
import { percent } from '../../core/support/format.js';
import { sharedParameters } from '../../spec/sections/measure-schema.js';
import { certifiedEscalation, escalationStatistic } from '../../stats/escalation-statistic.js';
import { countWhere, FAILED, type Columns } from '../columns.js';
import { certainty } from './certainty.js';
import {
  ANY_QUESTION,
  type Estimator,
  type Metric,
  type Sample,
  type Undefined,
} from './metric.js';

const FOLDS = 5;
const SOURCES = {
  test: 'in hindsight',
  'cross-fit': 'cross-fitted',
  calibration: 'from calibration',
};

export const escalationRate: Metric = {
  unit: 'share',
  range: [0, 1],
  family: ({ threshold_from }) =>
    (threshold_from ?? 'test') === 'test' ? 'escalation' : 'proportion',
  assumes: () => ['accuracy', 'auroc'],
  questionTypes: ANY_QUESTION,
  parameters: sharedParameters('fallback', 'margin', 'threshold_from'),
  defaults: () => ({ margin: 0, threshold_from: 'test' }),
  describe: ({ fallback, margin, threshold_from }) =>
    `escalation rate (to ${fallback}, margin ${margin}, threshold ${SOURCES[threshold_from!]})`,
  crossFitted: (measure) =>
    measure.threshold_from === 'test'
      ? { ...measure, threshold_from: 'cross-fit', interval: undefined }
      : undefined,
  needs: () => [],
  build(sample) {
    const { measure } = sample;
    const test = cascadeOn('test', sample, (name) => sample.columnsOf(name));
    if ('reason' in test) return test;
    if (measure.threshold_from === 'calibration') return deployed(sample, test);
    if (measure.threshold_from === 'cross-fit') return crossFitted(sample, test);
    return {
      statistic: escalationStatistic(test, measure.margin!),
      leastUpper: (design) => certifiedEscalation(test, measure.margin!, design),
      notes: [
        note(
          'hindsight',
          'The threshold is chosen in hindsight, on the rows that score it, so a deployment may need to escalate more.',
        ),
        ...test.notes,
      ],
    };
  },
};

interface Stages {
  confidence: Float64Array;
  right: Uint8Array;
  fallbackRight: Uint8Array;
  notes: Note[];
}

function cascadeOn(
  split: string,
  { candidate, measure }: Sample,
  columnsOf: (candidate: string) => Columns,
): Stages | Undefined {
  const [columns, fallback] = [columnsOf(candidate), columnsOf(measure.fallback!)];
  const { values: confidence, notes } = certainty('confidence', { candidate, columns });
  const rows = confidence.length;
  if (rows === 0)
    return { reason: note('no_row', `No ${split} row is left to choose a threshold.`) };
  const ungated = countWhere(confidence, Number.isNaN);
  const failed = countWhere(columns.failure, Boolean);
  // If every call failed, the test rate is simply 1, but no threshold can be chosen.
  if (ungated === rows && (failed < rows || split !== 'test')) {
    return {
      reason: note('lacking', `gave no probability or confidence on any ${split} row.`, {
        candidate,
      }),
    };
  }
  const outages = countWhere(fallback.answer, (answer) => answer === FAILED);
  if (outages === rows)
    return {
      reason: note('lacking', `answered no ${split} row.`, { candidate: measure.fallback }),
    };
  if (ungated > 0) {
    const says = `failed or gave no confidence on ${ungated} of ${rows} ${split} rows, which always escalate.`;
    notes.push(note('always_escalated', says, { candidate, rows: ungated }));
  }
  if (outages > 0) {
    const says = `failed on ${outages} of ${rows} ${split} rows, which lowers the accuracy to reach.`;
    notes.push(note('fallback_failed', says, { candidate: measure.fallback, rows: outages }));
  }
  return { confidence, right: columns.right, fallbackRight: fallback.right, notes };
}

/**
 * With the threshold fixed beforehand, the rate is a plain proportion, but the margin may be
 * missed.
 */
function deployed(sample: Sample, test: Stages): Estimator {
  const margin = sample.measure.margin!;
  const calibration = cascadeOn('calibration', sample, (name) => sample.calibrationOf(name));
  if ('reason' in calibration) return calibration;
  const size = calibration.right.length;
  const ones = new Int32Array(size).fill(1);
  const threshold = escalationStatistic(calibration, margin).threshold(ones, size);

  const hits = Uint8Array.from(test.confidence, (confidence) => (confidence >= threshold ? 0 : 1));
  const rule =
    threshold === Infinity
      ? 'on every item'
      : `below confidence ${Number(threshold.toPrecision(6))}`;
  const says =
    `escalates ${rule}, as chosen on ${size} calibration rows; the interval takes that choice as fixed. ` +
    `On test the cascade ${marginOutcome(test, hits, margin)}.`;
  const chosen = note('fixed_threshold', says, { candidate: sample.candidate });
  return { hits, notes: [chosen, ...test.notes, ...calibration.notes] };
}

/** Each row is judged by a threshold that was chosen without its fold. Groups stay whole. */
function crossFitted({ candidate, measure, groups }: Sample, test: Stages): Estimator {
  const foldOf = Int32Array.from(test.right, (_, row) => (groups?.of[row] ?? row) % FOLDS);
  const statistic = escalationStatistic(test, measure.margin!);
  const thresholds = Array.from({ length: FOLDS }, (_, heldOut) => {
    const weights = foldOf.map((fold) => (fold === heldOut ? 0 : 1));
    return statistic.threshold(weights, countWhere(weights, Boolean));
  });
  const hits = Uint8Array.from(foldOf, (fold, row) =>
    test.confidence[row]! >= thresholds[fold]! ? 0 : 1,
  );
  const says =
    `With thresholds chosen on other test rows (five-fold cross-fit), ${candidate} escalates ${percent(countWhere(hits, Boolean) / hits.length)}, ` +
    `and the cascade ${marginOutcome(test, hits, measure.margin!)}.`;
  return { hits, notes: [note('cross_fitted', says), ...test.notes] };
}

function marginOutcome(
  { right, fallbackRight }: Stages,
  escalated: Uint8Array,
  margin: number,
): string {
  const accuracy = (rights: number): string => (rights / escalated.length).toFixed(4);
  const cascade = countWhere(escalated, (hit, row) => (hit ? fallbackRight : right)[row]);
  const fallback = countWhere(fallbackRight, Boolean);
  const outcome = fallback - cascade <= margin * escalated.length + 1e-7 ? 'keeps' : 'misses';
  return `${outcome} the margin: its accuracy is ${accuracy(cascade)} against ${accuracy(fallback)}`;
}
