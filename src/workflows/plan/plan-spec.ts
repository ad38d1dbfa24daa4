import { studiesFromAssumptions } from '../../analysis/power/from-assumptions.js';
import { studiesFromPilot } from '../../analysis/power/from-pilot.js';
import { beyondAssumptions } from '../../analysis/power/missing-assumptions.js';
import { searchSizes, type Curve } from '../../analysis/power/search-sizes.js';
import { measuresRead, simulator } from '../../analysis/power/simulate.js';
import type { ScoredRun as Pilot } from '../../analysis/scored-run.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { count } from '../../core/support/format.js';
import type { Progress } from '../../core/support/progress.js';
import { mapValues } from '../../core/support/records.js';
import type { ResolvedSpec } from '../../spec/resolved.js';
import { DEFAULT_POWER } from '../../spec/sections/plan-schema.js';
import { openStudy } from '../study/open-study.js';
import { expectedStop, type ExpectedStop } from './expected-stop.js';
import { expenseOf, type Expense } from './expense.js';
import { openPilot, pilotWarnings } from './open-pilot.js';
import { planSnippet } from './plan-snippet.js';

export const PLAN_FORMAT = 1;

export interface PlanOptions {
  /** A finished run to resample, in place of the spec's assumptions. */
  pilot?: string;
  /** The folder of the pilot's spec, if it has moved. */
  data?: string;
  sizes?: readonly number[];
  /** For each size. By default, larger sizes get fewer. */
  simulations?: number;
  progress?: Progress;
}

export interface HypothesisPlan extends Omit<Curve, 'needed'> {
  claim: string;
  needed: (NonNullable<Curve['needed']> & Expense) | null;
}

export interface PlanResult {
  format: typeof PLAN_FORMAT;
  id: string;
  source: 'assumptions' | 'pilot';
  power: number;
  /** The spec's own test rows. */
  n: number;
  /** With those that `sample:` leaves out. */
  rows_at_hand: number;
  hypotheses: Record<string, HypothesisPlan>;
  /** The reasons, for each hypothesis that could not be simulated. */
  not_simulated: Record<string, string[]>;
  /** Present if the run can stop early. */
  sequential?: ExpectedStop;
  notes: string[];
  warnings: Problem[];
}

/** The chance of each verdict by sample size. No candidate is called, and nothing is written. */
export async function planSpec(specPath: string, options: PlanOptions = {}): Promise<PlanResult> {
  const { data, progress = () => {} } = options;
  progress({ task: 'reading the data' });
  const { study, warnings } = await openStudy(specPath, progress);
  const { spec, items, file } = study;
  if (Object.keys(spec.hypotheses).length === 0) {
    const hint = 'A plan simulates the go and kill rules under `hypotheses:`.';
    throw new InputError({ file: file.path, message: 'there is no hypothesis to plan for', hint });
  }
  const pilot =
    options.pilot === undefined
      ? undefined
      : await openPilot(options.pilot, { data, progress, point: spec.point });
  const generator = pilot ? studiesFromPilot(spec, pilot) : studiesFromAssumptions(spec, items);
  const simulation = simulator(spec, generator);
  if (Object.keys(spec.hypotheses).every((name) => Object.hasOwn(simulation.blocked, name))) {
    const problems = Object.entries(simulation.blocked).map(([name, reasons]) =>
      file.locate({
        path: ['hypotheses', name],
        message: `${name} cannot be simulated: ${reasons.join('; ')}`,
      }),
    );
    const assumable = Object.keys(spec.hypotheses).some((name) =>
      [...measuresRead(spec, [name])].every(
        ([measure, bounds]) => !beyondAssumptions(spec, spec.measures[measure]!, bounds),
      ),
    );
    throw new InputError(
      pilot || spec.plan?.candidates || !assumable ? problems : [...problems, howToPlan(spec)],
    );
  }

  const [own, power] = [items.test.length, spec.plan?.power ?? DEFAULT_POWER];
  const curves = searchSizes(simulation, { ...options, own, power, progress });
  if (spec.sequential) progress({ task: 'simulating the early stop' });
  return {
    format: PLAN_FORMAT,
    id: spec.id,
    source: pilot ? 'pilot' : 'assumptions',
    power,
    n: own,
    rows_at_hand: own + items.unused.length,
    hypotheses: mapValues(curves, ({ needed, ...curve }, name) => ({
      claim: spec.hypotheses[name]!.claim,
      ...curve,
      needed: needed && { ...needed, ...expenseOf(study, needed.n, pilot) },
    })),
    not_simulated: simulation.blocked,
    sequential: expectedStop(study, generator, pilot),
    notes: [
      ...(pilot ? pilotNotes(spec, pilot) : assumptionNotes(spec)),
      ...(items.test[0]?.time === undefined
        ? []
        : ['The simulation has no drift over time. If the real rows drift, more will be needed.']),
    ],
    warnings: [...warnings, ...(pilot ? pilotWarnings(study, pilot) : [])],
  };
}

function howToPlan(spec: ResolvedSpec): Problem {
  const snippet = planSnippet(spec);
  const paste = 'Or add this to the spec, with your own expectations for its numbers:\n';
  return {
    message: 'a plan needs a pilot or assumptions',
    hint: ['Name a finished run with --pilot.', ...(snippet.length > 0 ? [paste] : [])]
      .join(' ')
      .concat(...snippet.map((line) => `\n${line}`)),
  };
}

function assumptionNotes({ plan, candidates }: ResolvedSpec): string[] {
  const notes = [
    'These chances hold only if the assumptions under plan: do. Try less hopeful ones too.',
  ];
  if (plan?.error_overlap === undefined && Object.keys(candidates).length > 1)
    notes.push(
      'With no error_overlap, candidates err independently. Shared errors need fewer rows.',
    );
  return notes;
}

function pilotNotes({ measures, gate }: ResolvedSpec, { dataset }: Pilot): string[] {
  const notes = [
    `The pilot's ${count(dataset.test.length)} rows are taken for the truth, but its estimates are themselves uncertain, ` +
      'and ± leaves that out. A pilot that looked good by luck makes the n needed too small.',
  ];
  if (
    gate ||
    Object.values(measures).some((one) => one.calibrated || one.threshold_from === 'calibration')
  )
    notes.push('What the pilot fitted on its calibration rows is held fixed.');
  return notes;
}
