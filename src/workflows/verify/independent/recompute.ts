// Nothing in this folder may import the analysis, even through another file: only its types.
// It follows the definitions in docs/, so that a bug in either shows as a disagreement.
import type { Summary } from '../../../analysis/summary/summary.js';
import type { Item } from '../../../core/item.js';
import { canonicalJson } from '../../../core/support/json.js';
import { regrouped } from '../../../data/to-items.js';
import type { Decision } from '../../../run/decision.js';
import type { RunWithData } from '../../../run/open-run.js';
import type { ResolvedSpec } from '../../../spec/schema.js';
import { sum } from './arithmetic.js';
import { Audit } from './audit.js';
import { auditDescriptions } from './descriptions.js';
import { gatherEvidence, NotRecomputed, type Context, type Evidence } from './rows.js';
import { chancesIn, namesIn, ruleHolds, valuesIn, verdictOf } from './rules.js';
import { withFitted } from './temperature.js';

type Judged = Pick<Summary, 'measures' | 'checks' | 'hypotheses'>;

interface Ending {
  stoppedEarly: boolean;
  /** A stop by hand also cuts short the probes and repeats, which are asked last. */
  stoppedByHand: boolean;
  /** The run was sequential, and no measure kept it from stopping early. */
  couldStop: boolean;
}

/**
 * Works out a summary's figures and verdicts again, from the decisions and the labels. `ordered` holds
 * the test items in the order in which the runner asks them.
 */
export function recompute(
  { lock, record, dataset }: Omit<RunWithData, 'folder'>,
  decisions: readonly Decision[],
  summary: Summary,
  ordered: Item[],
  audit: Audit,
): Context {
  const evidence = gatherEvidence(lock.resolved, dataset, decisions);
  if (record.stopped) evidence.test = scoredAtStop(evidence, ordered);
  else if (record.sequential) {
    // Decisions that were copied from an earlier run may reach beyond the stopping row.
    const asked = new Set(ordered.slice(0, record.sequential.rows));
    evidence.test = dataset.test.filter((item) => asked.has(item));
  }
  const context = withFitted(evidence, summary, audit);
  const isShort = context.test.length < dataset.test.length;
  const ending: Ending = {
    stoppedEarly: isShort,
    stoppedByHand: record.stopped !== undefined,
    couldStop: summary.sequential !== undefined && !summary.sequential.cannot_stop,
  };
  if (lock.resolved.sequential) {
    audit.same('sequential.of', summary.sequential?.of, dataset.test.length);
    audit.same('sequential.rows', summary.sequential?.rows, context.test.length);
  }
  const locked = record.stopped ? 'stopped' : lock.amendment ? 'amended' : 'confirmatory';
  audit.same('status', summary.status, record.status === 'exploratory' ? record.status : locked);
  audit.same('dataset.rows.test', summary.dataset.rows.test, context.test.length);
  auditRules('', summary, lock.resolved, context, audit, ending);
  const first = lock.earlier?.[0]?.resolved;
  if (first) {
    // The summary does not say whether the first lock could stop early, but its levels do.
    const couldStop = decidingNames(first).some(
      (name) => (summary.original?.measures[name]?.level ?? 0) > levelOf(first, name) + 1e-9,
    );
    const under = underRules(first, context);
    auditRules('original.', summary.original, first, under, audit, { ...ending, couldStop });
  }
  auditDescriptions(summary, context, audit);
  return context;
}

/** A run that was stopped by hand is scored up to the first item, in the seeded order, that lacks a decision. */
function scoredAtStop({ spec, test }: Evidence, ordered: Item[]): Item[] {
  if (spec.dataset.folds !== undefined) return test;
  const reached = new Set(test);
  const scored = new Set<Item>();
  for (const item of ordered) {
    if (!reached.has(item)) break;
    scored.add(item);
  }
  return test.filter((item) => scored.has(item));
}

function auditRules(
  prefix: string,
  stored: Judged | undefined,
  rules: ResolvedSpec,
  context: Context,
  audit: Audit,
  ending: Ending,
): void {
  const figures = stored?.measures ?? {};
  for (const [name, measure] of Object.entries(rules.measures)) {
    const key = `${prefix}measures.${name}`;
    const { level, anytime } = sequentialLevel(rules, name, ending);
    const { candidates, questions, probes = {} } = context.spec;
    const { of, minus, over, fallback, question, probe, option } = measure;
    const gone =
      [of, minus, over, fallback].some((one) => one !== undefined && !(one in candidates)) ||
      !(question! in questions) ||
      (option !== undefined && !questions[question!]!.options.includes(option)) ||
      (probe !== undefined && probes[probe]?.type !== rules.probes![probe]!.type);
    if (gone) audit.skipped.set(key, 'an amendment removed what it measures');
    else
      audit.figure({ key, stored: figures[name], measure, context, precision: { level, anytime } });
    const crossFitted = figures[name]?.cross_fitted;
    if (crossFitted && !gone)
      audit.figure({
        key: `${key}.cross_fitted`,
        stored: crossFitted,
        measure: { ...measure, threshold_from: 'cross-fit', interval: undefined },
        context,
        precision: { level },
      });
    audit.same(`${key}.level`, figures[name]?.level, level);
  }
  // Bounds have no second implementation here, so the rules are applied to the stored figures.
  rules.checks.forEach((rule, at) =>
    audit.same(`${prefix}checks.${at}.held`, stored?.checks[at]?.held, ruleHolds(rule, figures)),
  );
  for (const [name, hypothesis] of Object.entries(rules.hypotheses)) {
    const isEarly = [hypothesis.go, hypothesis.kill]
      .flatMap(namesIn)
      .some((used) => wasCutShort(rules, used, ending) && figures[used]?.estimate !== null);
    const verdict = verdictOf(hypothesis, rules.checks, figures, isEarly);
    audit.same(`${prefix}hypotheses.${name}.verdict`, stored?.hypotheses[name]?.verdict, verdict);
  }
}

/** The measures of the hypotheses, and those whose bounds a check reads. */
export function decidingNames({ hypotheses, checks }: ResolvedSpec): string[] {
  const bounds = checks.flatMap(valuesIn).filter((value) => /\.(lower|upper)$/.test(value));
  return [
    ...Object.values(hypotheses).flatMap(({ go, kill }) => [go, kill].flatMap(namesIn)),
    ...bounds.map((value) => value.replace(/\.\w+$/, '')),
  ];
}

function wasCutShort({ measures }: ResolvedSpec, name: string, ending: Ending): boolean {
  const { probe, metric } = measures[name]!;
  const isLast = probe !== undefined || metric === 'flip_rate';
  return ending.stoppedEarly || (ending.stoppedByHand && isLast);
}

/** An early stop has a fifth of the risk, and the last row of a sequential run has the rest. */
export function sequentialLevel(
  rules: ResolvedSpec,
  name: string,
  ending: Ending,
): { level: number; anytime: boolean } {
  const stoppedEarly = wasCutShort(rules, name, ending);
  const level = levelOf(rules, name);
  if (!(stoppedEarly || ending.couldStop) || !decidingNames(rules).includes(name))
    return { level, anytime: false };
  return { level: 1 - (1 - level) * (stoppedEarly ? 0.2 : 0.8), anytime: stoppedEarly };
}

function levelOf(rules: ResolvedSpec, name: string): number {
  const { intervals, correction = 'none', hypotheses } = rules;
  const all = Object.values(hypotheses);
  const used = all.some(({ go, kill }) => [go, kill].flatMap(namesIn).includes(name));
  if (correction === 'none' || !used) return intervals.level;
  const sides = ['go', 'kill'] as const;
  const chances = sides.map((side) => sum(all.map((hypothesis) => chancesIn(hypothesis[side]))));
  return 1 - (1 - intervals.level) / Math.max(...chances);
}

/** The first lock's rules on this run's decisions. The summary holds only the last lock's fits. */
function underRules(rules: ResolvedSpec, context: Context): Context {
  const { candidates, questions, probes } = context.spec;
  const kept = (key: 'calibration' | 'gate' | 'seed'): boolean =>
    canonicalJson(rules[key] ?? null) === canonicalJson(context.spec[key] ?? null);
  // The summary stores only the thresholds of the current lock.
  const sameThresholds =
    (['calibration', 'gate', 'seed'] as const).every(kept) &&
    rules.dataset.group === context.spec.dataset.group;
  const amended = (): never => {
    throw new NotRecomputed('it rests on a recalibration or gate that was amended');
  };
  return {
    ...context,
    planned: regrouped(context.planned, rules.dataset.group),
    test: regrouped(context.test, rules.dataset.group),
    spec: { ...rules, candidates, questions, probes },
    temperature: kept('calibration') ? context.temperature : amended,
    acts: sameThresholds ? context.acts : amended,
  };
}
