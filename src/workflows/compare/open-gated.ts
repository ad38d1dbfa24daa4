import { timingWarnings } from '../../analysis/diagnostics/timing-warnings.js';
import { baselinesOf, compareGates } from '../../analysis/gate/compare-gates.js';
import type { Comparison } from '../../analysis/gate/comparison.js';
import { gatedStudy, type GatedStudy } from '../../analysis/gate/gated-study.js';
import { whyNoSupport } from '../../analysis/gate/guarantee.js';
import { settingsWith } from '../../analysis/gate/resolve-gate.js';
import { shortRunWarnings } from '../../analysis/sequential/stopping-rule.js';
import { statusOf } from '../../analysis/verdicts/verdicts.js';
import type { GateSettings } from '../../core/gate-schema.js';
import { milliseconds } from '../../core/support/duration.js';
import { canonicalJson } from '../../core/support/json.js';
import { mapValues } from '../../core/support/records.js';
import { REANALYSED } from '../../report/sections/opening.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { hasCurrentMethods } from '../../run/migrate.js';
import { openIntact } from '../../run/open-intact.js';
import type { OpenRunOptions, StoredRun } from '../../run/open-run.js';
import { analyseRun, scoreRun } from '../results/analyse-run.js';
import { readSummary } from '../results/stored-summary.js';

export interface CompareOptions extends OpenRunOptions {
  /** In place of the locked gate's settings. A difference makes the result exploratory. */
  gate?: Partial<
    Pick<
      GateSettings,
      | 'question'
      | 'latency'
      | 'max_error'
      | 'max_harm'
      | 'max_stopped'
      | 'max_cost'
      | 'fallback'
      | 'threshold'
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
  const status = statusOf(run);
  // The checks are those of the locked gate, so no flag can make a failed one pass.
  const checks = spec.checks.length > 0 ? (await analyseRun(run, () => {})).checks : [];
  const noSupport = whyNoSupport({ status, checks });
  const study = gatedStudy({ ...(await scoreRun(run)), noSupport }, settings);
  const comparison: Comparison = {
    format: 1,
    id: spec.id,
    title: spec.title,
    lock: run.lock.digest,
    status: spec.gate && overrides.length === 0 ? status : 'exploratory',
    overridden: overrides.map(([key]) => key),
    ...compareGates(study),
    warnings: [
      ...(hasCurrentMethods(run.record) ? [] : [await reanalysedWarning(folder)]),
      ...shortRunWarnings(study),
      ...timingWarnings({ ...spec, gate: settings }, run.record),
    ],
  };
  return { run, source, study, comparison };
}

async function reanalysedWarning(folder: string): Promise<string> {
  const recorded = (await readSummary(folder))?.gate?.recommendation;
  return recorded === undefined
    ? REANALYSED
    : `${REANALYSED} The run recorded this advice: ${recorded}`;
}

function isSame(key: string, given: unknown, locked: unknown): boolean {
  const plain = (value: unknown): string =>
    canonicalJson(
      key === 'latency' ? mapValues(value as Record<string, string>, milliseconds) : value,
    );
  return locked !== undefined && plain(given) === plain(locked);
}
