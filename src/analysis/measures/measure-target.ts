import { kindOf } from '../../candidates/kinds.js';
import { note, type Note } from '../../core/note.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { groupMeanStatistics } from '../../stats/grouped-statistics.js';
import {
  contrastStatistic,
  estimateOf,
  meanStatistic,
  type Contrast,
  type Groups,
} from '../../stats/statistic.js';
import { selectRows } from '../columns.js';
import type { Target } from '../intervals/interval.js';
import type { Metric, Sample, Structure, Undefined } from '../metrics/metric.js';
import { metricOf } from '../metrics/table.js';
import { columnsFor, type ScoredRun } from '../scored-run.js';
import { countedRows, groupsOf, rowsWhere } from './counted-rows.js';

/** A measure as a statistic of its rows, with no interval yet. */
export interface MeasureTarget {
  /** Indices of test items. */
  rows: Int32Array;
  groups?: Groups;
  target: Target | Undefined;
  /** For `minus` and `over`: the estimate of each side. */
  parts?: Record<string, number | null>;
  notes: Note[];
  /** Each candidate's own target, if any row counts. */
  sides?: Side[];
}

type Side = Target | Undefined;

export function candidatesOf({ of, minus, over }: Measure): string[] {
  const other = minus ?? over;
  return other === undefined ? [of] : [of, other];
}

export function measureTarget(study: ScoredRun, measure: Measure, level: number): MeasureTarget {
  const metric = metricOf(measure);
  const candidates = candidatesOf(measure);
  const { rows, notes, reason } = countedRows(study, measure, metric, candidates);
  const groups = groupsOf(study.dataset.test, rows);
  if (reason !== undefined) return { rows, groups, notes, target: { reason } };

  let sides = candidates.map((name) =>
    sideOf(metric, sampleOf(study, measure, name, { rows, groups, level }), notes),
  );
  if (measure.average === 'groups' && groups) sides = averaged(sides, groups, notes);
  const [first, second] = sides as [Side, Side?];
  if (!second) return { rows, groups, notes, target: first, sides };
  const parts = Object.fromEntries(
    sides.map((side, at) => [candidates[at]!, 'reason' in side ? null : side.estimate]),
  );
  const target = contrastOf(first, measure.minus === undefined ? 'over' : 'minus', second);
  return { rows, groups, notes, target, parts, sides };
}

function sampleOf(
  study: ScoredRun,
  measure: Measure,
  candidate: string,
  { rows, groups, level }: { rows: Int32Array; groups?: Groups; level: number },
): Sample {
  const columnsOf: Sample['columnsOf'] = (name) =>
    selectRows(columnsFor(study, measure, name, 'test'), rows);
  return {
    candidate,
    isRemote: () => kindOf(study.spec.candidates[candidate]!).runs === 'remote',
    columns: columnsOf(candidate),
    measure,
    question: study.spec.questions[measure.question!]!,
    level,
    gate: study.gated?.settings,
    point: study.spec.point,
    itemAt: (row) => study.dataset.test[rows[row]!]!,
    groups,
    folds: foldsOf(study, rows),
    columnsOf,
    calibrationOf: (name) =>
      selectRows(
        columnsFor(study, measure, name, 'calibration'),
        rowsWhere(study.dataset.calibration, measure.where),
      ),
  };
}

/** Each row's fold, under cross-validation. */
export function foldsOf({ spec, dataset }: ScoredRun, rows: Int32Array): Int32Array | undefined {
  if (spec.dataset.folds === undefined) return undefined;
  return rows.map((row) => dataset.test[row]!.fold ?? 0);
}

function sideOf(metric: Metric, sample: Sample, notes: Note[]): Side {
  const built = metric.build(sample);
  if ('reason' in built) return built;
  const statistic = 'hits' in built ? meanStatistic(built.hits) : built.statistic;
  const estimate = estimateOf(statistic, sample.columns.label.length);
  if (!Number.isFinite(estimate)) {
    return {
      reason: note(
        'undefined',
        `${sample.measure.metric} is undefined for ${sample.candidate} on these rows.`,
      ),
    };
  }
  notes.push(...(built.notes ?? []));
  const proportion = 'hits' in built ? { hits: built.hits } : undefined;
  const { quantile, calibration, leastUpper, rowWeights, unseenPart, savings } =
    'statistic' in built ? built : ({} as Structure);
  return {
    statistic,
    estimate,
    range: metric.range,
    proportion,
    quantile,
    calibration,
    leastUpper,
    rowWeights,
    unseenPart,
    savings,
  };
}

/** Gives each group the same weight, whatever its size. */
function averaged(sides: Side[], groups: Groups, notes: Note[]): Side[] {
  if (!sides.every((side) => 'statistic' in side)) return sides;
  if (sides.some(({ statistic }) => statistic.corrected !== undefined)) {
    const reason = note(
      'no_group_mean',
      'This figure is biased upward in small samples, so a mean over groups misleads.',
    );
    return sides.map(() => ({ reason }));
  }
  const { statistics, left, firstRows } = groupMeanStatistics(
    sides.map(({ statistic }) => statistic),
    groups,
  );
  if (left === groups.count)
    return sides.map(() => ({ reason: note('undefined', 'It is undefined in every group.') }));
  if (left > 0)
    notes.push(
      note(
        'groups_left_out',
        `It is undefined in ${left} of ${groups.count} groups, which are left out.`,
        { groups: left },
      ),
    );
  const kept = new Uint8Array(groups.of.length);
  for (const row of firstRows) kept[row] = 1;
  return sides.map((side, at) => {
    const statistic = statistics[at]!;
    const estimate = estimateOf(statistic, groups.of.length);
    return {
      ...side,
      statistic,
      estimate,
      rowWeights: [kept],
      unseenPart: undefined,
      savings: undefined,
    };
  });
}

function contrastOf(a: Side, contrast: Contrast, b: Side): Side {
  if ('reason' in a) return a;
  if ('reason' in b) return b;
  const statistic = contrastStatistic(a.statistic, contrast, b.statistic);
  const rowWeights = [a, b].flatMap((side) => side.rowWeights ?? []);
  if (contrast === 'over') {
    const estimate = a.estimate / b.estimate;
    if (!Number.isFinite(estimate))
      return { reason: note('zero_divisor', 'The figure to divide by is 0.') };
    const ratio = a.proportion &&
      b.proportion && { hits: a.proportion.hits, over: b.proportion.hits };
    return { statistic, estimate, range: [0, Infinity], rowWeights, ratio };
  }
  const width = a.range[1] - a.range[0];
  return {
    statistic,
    estimate: a.estimate - b.estimate,
    range: [-width, width],
    rowWeights,
    unseenPart: a.unseenPart,
    savings: a.savings && {
      ...a.savings,
      saved: a.savings.saved.map((usd, row) => usd - b.savings!.saved[row]!),
    },
    proportion: a.proportion &&
      b.proportion && { hits: a.proportion.hits, minus: b.proportion.hits },
  };
}
