import { sentenceOf } from '../../core/note.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { seededRandom } from '../../stats/random.js';
import { emptyColumns, type Columns } from '../columns.js';
import { gatedStudy } from '../gate/gated-study.js';
import { candidatesOf, measureTarget } from '../measures/measure-target.js';
import type { ScoredRun } from '../scored-run.js';
import type { DecisionTable } from '../tabulate-decisions.js';
import { decisionTableOf, itemSampler, memoized, type StudyGenerator } from './study-generator.js';

/** Simulates studies by resampling a pilot run's test items and their decisions. */
export function studiesFromPilot(planned: ResolvedSpec, run: ScoredRun): StudyGenerator {
  // The gate is this spec's, fitted once on the pilot's calibration rows.
  const asPlanned = {
    ...run,
    spec: { ...run.spec, point: planned.point },
  };
  const pilot: ScoredRun = planned.gate ? gatedStudy(asPlanned, planned.gate) : run;
  // The pilot's decisions are indices of its own options.
  const spec = { ...planned, questions: pilot.spec.questions };
  const sample = itemSampler(pilot.dataset.test);
  const [decisionTable, calibrated] = [pilot.decisionTable, pilot.calibrated].map(
    (source) => source && memoized<Parameters<DecisionTable['columns']>, Columns>(source.columns),
  );
  return {
    obstacles: (measure) => lackedByPilot(pilot, measure),
    draw(n, seed) {
      const { items, rows } = sample(n, seededRandom(seed, 'items'));
      const resampled = (columnsOf: DecisionTable['columns']): DecisionTable['columns'] =>
        memoized((...place) =>
          place[2] === 'test' ? onRows(columnsOf(...place), rows) : columnsOf(...place),
        );
      return {
        spec: { ...spec, seed },
        dataset: { ...pilot.dataset, test: items },
        decisionTable: decisionTableOf(resampled(decisionTable!)),
        ...(calibrated && { calibrated: { columns: resampled(calibrated) } }),
        ...(pilot.gated && { gated: { ...pilot.gated, columns: resampled(pilot.gated.columns) } }),
      };
    },
  };
}

function lackedByPilot(pilot: ScoredRun, measure: Measure): string[] {
  const { candidates, questions, intervals } = pilot.spec;
  const absent = [...candidatesOf(measure), measure.fallback ?? []]
    .flat()
    .filter((name) => !Object.hasOwn(candidates, name))
    .map((name) => `the candidate "${name}"`);
  if (!Object.hasOwn(questions, measure.question!))
    absent.push(`the question "${measure.question}"`);
  if (measure.probe !== undefined) return ['rests on a probe, which a plan does not simulate'];
  if (measure.calibrated && !pilot.calibrated) absent.push('a recalibration');
  if (absent.length > 0) return [`needs ${absent.join(' and ')}, which the pilot lacks`];
  const { target } = measureTarget(pilot, measure, intervals.level);
  return 'reason' in target
    ? [`is undefined in the pilot: ${sentenceOf(target.reason).replace(/\.$/, '')}`]
    : [];
}

function onRows(columns: Columns, rows: readonly number[]): Columns {
  const drawn = emptyColumns(new Int32Array(rows.length));
  for (const name of Object.keys(columns) as (keyof Columns)[]) {
    const [from, to] = [columns[name]!, drawn[name]!];
    for (let place = 0; place < rows.length; place++) to[place] = from[rows[place]!]!;
  }
  return drawn;
}
