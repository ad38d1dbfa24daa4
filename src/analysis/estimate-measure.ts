import { type Contrast, contrastStatistic } from '../stats/contrast-statistic.js';
import { meanStatistic } from '../stats/mean-statistic.js';
import { seededRandom } from '../stats/random.js';
import type { Groups } from '../stats/statistic.js';
import { InputError } from '../support/errors.js';
import { selectRows } from './columns.js';
import { countedRows, groupsOf, rowsWhere } from './counted-rows.js';
import { type Bounds, boundsOf, noBounds, type Target } from './interval.js';
import type { Measure } from './measure-schema.js';
import type { Metric, Sample, Undefined } from './metrics/metric.js';
import { METRICS } from './metrics/table.js';
import type { Study } from './study.js';
import type { Figure, MeasureResult } from './summary.js';

export type Estimate = Figure & Pick<MeasureResult, 'parts'>;

type Side = Target & { notes: string[] };

export function metricOf(measure: Measure): Metric {
  const metric = METRICS.get(measure.metric);
  if (metric !== undefined) return metric;
  throw new InputError({
    message: `The lock uses the metric "${measure.metric}", which this version lacks.`,
    hint: 'Use the version of prereg-eval that wrote the lock, or a later one.',
  });
}

/** The figure of a measure whose defaults are filled in. */
export function estimateMeasure(study: Study, measure: Measure, resamples: number): Estimate {
  const metric = metricOf(measure);
  const other = measure.minus ?? measure.over;
  const candidates = other === undefined ? [measure.of] : [measure.of, other];
  const { rows, notes, reason } = countedRows(study, measure, metric, candidates);
  const groups = groupsOf(study.dataset.test, rows);
  const figure = (estimate: number | null, bounds: Bounds): Figure => ({
    estimate,
    ...bounds,
    n: rows.length,
    ...(groups && { groups: groups.count }),
    unit: measure.over === undefined ? metric.unit : 'ratio',
    notes: [...new Set([...notes, ...bounds.notes])],
  });
  if (reason !== undefined) return figure(null, noBounds(reason));

  const sides = candidates.map((name) =>
    sideOf(metric, sampleOf(study, measure, name, rows, groups)),
  );
  notes.push(...sides.flatMap((side) => ('reason' in side ? [] : side.notes)));
  const [first, second] = sides;
  const target = second
    ? contrastOf(first!, measure.minus === undefined ? 'over' : 'minus', second)
    : first!;
  const parts = second && {
    parts: Object.fromEntries(
      sides.map((side, at) => [candidates[at]!, 'reason' in side ? null : side.estimate]),
    ),
  };
  if ('reason' in target) return { ...figure(null, noBounds(target.reason)), ...parts };

  // Named by the metric alone, so that no other measure, and no order of candidates, moves it.
  const random = seededRandom(study.spec.seed, 'bootstrap', measure.metric);
  const plan = { rows: rows.length, groups, resamples, level: study.spec.intervals.level, random };
  return { ...figure(target.estimate, boundsOf(target, plan)), ...parts };
}

function sampleOf(
  { spec, dataset, folded }: Study,
  measure: Measure,
  candidate: string,
  rows: Int32Array,
  groups: Groups | undefined,
): Sample {
  const question = measure.question!;
  const columnsOf: Sample['columnsOf'] = (name) =>
    selectRows(folded.columns(name, question, 'test'), rows);
  return {
    candidate,
    columns: columnsOf(candidate),
    measure,
    question: spec.questions[question]!,
    level: spec.intervals.level,
    groups,
    columnsOf,
    calibrationOf: (name) =>
      selectRows(
        folded.columns(name, question, 'calibration'),
        rowsWhere(dataset.calibration, measure.where),
      ),
  };
}

function sideOf(metric: Metric, sample: Sample): Side | Undefined {
  const built = metric.build(sample);
  if ('reason' in built) return built;
  const statistic = 'hits' in built ? meanStatistic(built.hits) : built.statistic;
  const rows = sample.columns.label.length;
  const estimate = statistic.at(new Int32Array(rows).fill(1), rows);
  if (!Number.isFinite(estimate)) {
    return {
      reason: `${sample.measure.metric} is undefined for ${sample.candidate} on these rows.`,
    };
  }
  const proportion = 'hits' in built ? { hits: built.hits } : undefined;
  return { statistic, estimate, range: metric.range, proportion, notes: built.notes ?? [] };
}

function contrastOf(
  a: Side | Undefined,
  contrast: Contrast,
  b: Side | Undefined,
): Target | Undefined {
  if ('reason' in a) return a;
  if ('reason' in b) return b;
  const statistic = contrastStatistic(a.statistic, contrast, b.statistic);
  if (contrast === 'over') {
    const estimate = a.estimate / b.estimate;
    if (!Number.isFinite(estimate)) return { reason: 'The figure to divide by is 0.' };
    return { statistic, estimate, range: [0, Infinity] };
  }
  const width = a.range[1] - a.range[0];
  return {
    statistic,
    estimate: a.estimate - b.estimate,
    range: [-width, width],
    proportion: a.proportion &&
      b.proportion && { hits: a.proportion.hits, minus: b.proportion.hits },
  };
}
