import { recalibratedStudy } from '../../analysis/calibration/recalibrated-study.js';
import {
  assumptionsFor,
  beyondAssumptions,
  studiesFromAssumptions,
} from '../../analysis/power/from-assumptions.js';
import { studiesFromPilot } from '../../analysis/power/from-pilot.js';
import { measuresRead, searchSizes, simulator, type Curve } from '../../analysis/power/simulate.js';
import type { ScoredRun, ScoredRun as Pilot } from '../../analysis/scored-run.js';
import { tabulateDecisions } from '../../analysis/tabulate-decisions.js';
import type { Item } from '../../core/item.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { count } from '../../core/support/format.js';
import { canonicalJson } from '../../core/support/json.js';
import type { Progress } from '../../core/support/progress.js';
import { groupBy, mapValues } from '../../core/support/records.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { openIntact } from '../../run/open-intact.js';
import type { OpenRunOptions } from '../../run/open-run.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { DEFAULT_POWER, type Assumed } from '../../spec/sections/plan-schema.js';
import { scoredPart } from '../results/analyse-run.js';
import { openStudy } from '../study/open-study.js';
import { expectedStop, expenseOf, type ExpectedStop, type Expense } from './expense.js';

const PLAN_FORMAT = 1;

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
    dataset.calibration.length > 0 &&
    (gate ||
      Object.values(measures).some((one) => one.calibrated || one.threshold_from === 'calibration'))
  )
    notes.push('What the pilot fitted on its calibration rows is held fixed.');
  return notes;
}

async function openPilot(
  folder: string,
  options: OpenRunOptions & Pick<ScoredRun['spec'], 'point'>,
): Promise<ScoredRun> {
  options.progress?.({ task: 'reading the pilot' });
  const { lock, dataset, decisions } = await scoredPart(await openIntact(folder, options));
  const spec = lock.resolved;
  const decisionTable = await tabulateDecisions(
    { ...spec, point: options.point },
    dataset,
    decisions,
  );
  return recalibratedStudy({ spec, dataset, decisionTable });
}

/** Warns if the pilot overlaps this study's test rows or differs from it in design. */
function pilotWarnings({ spec, items }: LoadedStudy, pilot: ScoredRun): Problem[] {
  const warnings: Problem[] = [];
  // Default ids are row numbers, which unrelated files share.
  const content = ({ id, state, labels }: Item): string => canonicalJson(state || [id, labels]);
  const seen = new Set(pilot.dataset.test.map(content));
  const shared = items.test.filter((item) => seen.has(content(item))).length;
  if (shared > 0) {
    warnings.push({
      message: `the pilot used ${count(shared)} of this spec's ${count(items.test.length)} test rows`,
      hint: 'Rules chosen after seeing those results are not confirmed by them. Pilot on other rows.',
    });
  }
  if (spec.dataset.group !== pilot.spec.dataset.group) {
    warnings.push({
      message: 'the pilot and this spec do not group their rows by the same column',
      hint: "The simulation follows the pilot's groups, so its intervals may be too narrow or too wide.",
    });
  }
  for (const [name, { kind, model }] of Object.entries(spec.candidates)) {
    const tried = pilot.spec.candidates[name];
    if (tried && (tried.kind !== kind || tried.model !== model))
      warnings.push({ message: `"${name}" was another kind or model in the pilot` });
  }
  return warnings.map((warning) => ({ ...warning, warning: true }));
}

const EXAMPLES: Record<Exclude<keyof Assumed, 'recall'>, string> = {
  accuracy: '0.85',
  auroc: '0.8',
  overconfidence: '0.05',
  completion: '0.99',
  latency: '{ p50: 200ms, p95: 500ms }',
  cost: '0.1',
};

/** A `plan:` with the keys that this spec's rules need, and placeholders for values. */
function planSnippet(spec: ResolvedSpec): string[] {
  const needs = [...measuresRead(spec, Object.keys(spec.hypotheses)).keys()].flatMap((name) => {
    const measure = spec.measures[name]!;
    const option = JSON.stringify(measure.option ?? spec.questions[measure.question!]!.options[0]);
    return assumptionsFor(spec, measure).map(([candidate, key]) => ({ candidate, key, option }));
  });
  const candidates = [...groupBy(needs, ({ candidate }) => candidate)].map(([name, own]) => {
    const fields = [...groupBy(own, ({ key }) => key)].map(([key, uses]) => {
      if (key !== 'recall') return `${key}: ${EXAMPLES[key]}`;
      return `recall: { ${[...new Set(uses.map(({ option }) => `${option}: 0.85`))].join(', ')} }`;
    });
    return `    ${name}: { ${fields.join(', ')} }`;
  });
  if (candidates.length === 0) return [];
  return [
    'plan:',
    '  error_overlap: 0.3 # 0: candidates err independently; 1: on the same items',
    ...(spec.dataset.group === undefined ? [] : ['  group_correlation: 0.1']),
    '  candidates:',
    ...candidates,
  ];
}
