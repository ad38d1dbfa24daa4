import { timingWarnings } from '../../analysis/diagnostics/timing-warnings.js';
import { baselinesOf } from '../../analysis/gate/baselines.js';
import { compareGates } from '../../analysis/gate/compare-gates.js';
import type { Comparison } from '../../analysis/gate/comparison.js';
import { gatedStudy, type GatedStudy } from '../../analysis/gate/gated-study.js';
import { gateProblems, resolveGate } from '../../analysis/gate/resolve-gate.js';
import { shortRunWarnings } from '../../analysis/sequential/summarise-sequential.js';
import { tabulateDecisions } from '../../analysis/tabulate-decisions.js';
import { statusOf } from '../../analysis/verdicts/status.js';
import { gateSchema, type GateSettings } from '../../core/gate-schema.js';
import { milliseconds } from '../../core/support/duration.js';
import { InputError } from '../../core/support/errors.js';
import { canonicalJson, type JsonObject } from '../../core/support/json.js';
import { mapValues } from '../../core/support/records.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { openIntact } from '../../run/open-intact.js';
import type { OpenRunOptions, StoredRun } from '../../run/open-run.js';
import { shapeProblems } from '../../spec/shape-problems.js';
import { scoredPart } from '../run/finish-run.js';

export interface CompareOptions extends OpenRunOptions {
  /** In place of the locked gate's settings. A difference makes the result exploratory. */
  gate?: Partial<
    Pick<
      GateSettings,
      'question' | 'latency' | 'max_error' | 'max_harm' | 'max_cost' | 'fallback' | 'threshold'
    >
  >;
}

export interface OpenedGate {
  run: StoredRun;
  /** With the training rows and the spec's folder, from which a candidate can be made again. */
  source: LoadedStudy;
  study: GatedStudy;
  comparison: Comparison;
}

/** Compares the candidates of a finished run as gates. No model is called. */
export async function compareRun(
  folder: string,
  options: CompareOptions = {},
): Promise<Comparison> {
  const { comparison, study } = await openGated(folder, options);
  return { ...comparison, ...baselinesOf(study) };
}

export async function openGated(folder: string, options: CompareOptions): Promise<OpenedGate> {
  options.progress?.({ task: 'reading the data' });
  const run = await openIntact(folder, options);
  const spec = run.lock.resolved;
  const overrides = Object.entries(options.gate ?? {}).filter(
    ([key, value]) =>
      value !== undefined && !isSame(key, value, spec.gate?.[key as keyof GateSettings]),
  );
  const settings = settingsWith(spec, Object.fromEntries(overrides), options.gate ?? {});
  const source = run.study;
  options.progress?.({ task: 'comparing the candidates' });
  const { dataset, decisions, planned } = await scoredPart(run);
  const decisionTable = await tabulateDecisions(spec, dataset, decisions);
  const study = gatedStudy({ spec, dataset, decisionTable, planned }, settings, false);
  const comparison: Comparison = {
    format: 1,
    ...{ id: spec.id, title: spec.title, lock: run.lock.digest },
    status: spec.gate && overrides.length === 0 ? statusOf(run) : 'exploratory',
    overridden: overrides.map(([key]) => key),
    ...compareGates(study),
    warnings: [
      ...shortRunWarnings(study),
      ...timingWarnings({ ...spec, gate: settings }, run.record),
    ],
  };
  return { run, source, study, comparison };
}

function isSame(key: string, given: unknown, locked: unknown): boolean {
  const plain = (value: unknown): string =>
    canonicalJson(
      key === 'latency' ? mapValues(value as Record<string, string>, milliseconds) : value,
    );
  return locked !== undefined && plain(given) === plain(locked);
}

export function settingsWith(
  spec: GatedStudy['spec'],
  { threshold, ...overrides }: JsonObject,
  { max_error, max_harm }: NonNullable<CompareOptions['gate']>,
): GateSettings {
  // What was declared of one question says nothing of another.
  const other = overrides.question !== undefined && {
    max_harm: undefined,
    error_costs: undefined,
    reversible: false,
    verifier: undefined,
  };
  // A new limit replaces the locked limits of either kind.
  const limits = (overrides.max_error ?? overrides.max_harm) !== undefined && {
    ...{ max_error, max_harm },
    ...(max_harm !== undefined && { error_costs: undefined }),
  };
  const written = JSON.parse(
    JSON.stringify({ ...spec.gate, ...other, ...overrides, ...limits }),
  ) as JsonObject;
  const { problems } = shapeProblems(gateSchema, written);
  if (problems.length > 0) throw new InputError(problems);
  const gate = gateSchema.parse(written);
  const { questions, point } = spec;
  const known = { candidates: Object.keys(spec.candidates), questions, point };
  const faults = gateProblems(gate, known).filter(({ warning }) => !warning);
  if (faults.length > 0) throw new InputError(faults);
  if (threshold === undefined) return resolveGate(gate, known);
  if (typeof threshold !== 'number' || !(threshold >= 0) || threshold === Infinity)
    throw new InputError('The threshold must be a number of 0 or more.');
  return { ...resolveGate(gate, known), threshold };
}
