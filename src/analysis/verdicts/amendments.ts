import { explained, note } from '../../core/note.js';
import { canonicalJson } from '../../core/support/json.js';
import { mapValues } from '../../core/support/records.js';
import { regrouped } from '../../data/to-items.js';
import { lockChanges } from '../../run/lock/lock-changes.js';
import type { Lock } from '../../run/lock/lock.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import { recalibratedStudy } from '../calibration/recalibrated-study.js';
import { gatedStudy } from '../gate/gated-study.js';
import { describeMeasure } from '../measures/declared-measures.js';
import { estimateMeasure } from '../measures/estimate-measure.js';
import { candidatesOf } from '../measures/measure-target.js';
import { metricOf } from '../metrics/table.js';
import type { ScoredRun } from '../scored-run.js';
import { isCutShort } from '../sequential/obstacles.js';
import type { MeasureResult, Summary } from '../summary/summary.js';
import { precisionOf, verdictsOf } from './verdicts.js';

/**
 * The spec to read decisions with. It keeps distributions if the original or the amended lock needs
 * them.
 */
export function specToTabulate({ resolved, earlier }: Lock): ResolvedSpec {
  return {
    ...resolved,
    point: resolved.point ?? earlier?.[0]?.resolved.point,
    calibration: resolved.calibration ?? earlier?.[0]?.resolved.calibration,
  };
}

export function summariseAmendments(
  lock: Lock,
  run: ScoredRun,
): Pick<Summary, 'amendments' | 'original'> {
  const [first] = lock.earlier ?? [];
  if (!first) return {};
  const chain = [...lock.earlier!, lock];
  const amendments = chain.slice(1).map((amended, at) => ({
    ...amended.amendment!,
    edits: lockChanges(chain[at]!, amended).map(({ code, path }) => ({ code, path })),
    lock: amended.digest,
    locked_at: amended.locked_at,
  }));
  const { dataset, decisionTable, planned } = run;
  const study = underRulesOf(first.resolved, {
    spec: lock.resolved,
    dataset,
    decisionTable,
    planned,
  });
  const measures = mapValues(first.resolved.measures, (measure, name): MeasureResult => {
    const precision = precisionOf(first.resolved, name, isCutShort(run, measure));
    const gone = whatIsGone(study, measure);
    const lost = {
      estimate: null,
      n: 0,
      unit: metricOf(measure).unit,
      lower: null,
      upper: null,
      method: 'none' as const,
      ...explained(note('removed', `An amendment removed ${gone}.`), []),
    };
    return {
      ...(gone === undefined ? estimateMeasure(study, measure, precision) : lost),
      level: precision.level,
      description: describeMeasure(measure, Object.keys(first.resolved.questions).length),
      definition: measure,
    };
  });
  const asked = ({ splits, inputs, resolved }: Lock): string =>
    canonicalJson([
      splits,
      resolved.dataset.state ?? null,
      resolved.questions,
      Object.keys(first.resolved.probes ?? {}).map((name) => resolved.probes?.[name] ?? null),
      Object.keys(first.inputs).map((name) => [
        inputs[name] ?? null,
        resolved.candidates[name] ?? null,
      ]),
    ]);
  const original = { lock: first.digest, measures, ...verdictsOf(first.resolved, measures) };
  return { amendments, original: { ...original, other_decisions: asked(first) !== asked(lock) } };
}

function underRulesOf(rules: ResolvedSpec, { spec: now, ...run }: ScoredRun): ScoredRun {
  const { candidates, questions, probes } = now;
  const dataset = mapValues(run.dataset, (items) => regrouped(items, rules.dataset.group));
  const study = recalibratedStudy({
    ...run,
    dataset,
    planned: run.planned && regrouped([...run.planned], rules.dataset.group),
    spec: { ...rules, candidates, questions, probes },
  });
  return rules.gate && rules.gate.question in questions ? gatedStudy(study, rules.gate) : study;
}

function whatIsGone({ spec }: ScoredRun, measure: Measure): string | undefined {
  const { question, option, probe, fallback } = measure;
  const candidate = [...candidatesOf(measure), ...(fallback ? [fallback] : [])].find(
    (name) => !(name in spec.candidates),
  );
  if (candidate !== undefined) return `the candidate "${candidate}"`;
  if (!(question! in spec.questions)) return `the question "${question}"`;
  if (option !== undefined && !spec.questions[question!]!.options.includes(option))
    return `the option "${option}"`;
  if (probe === undefined) return undefined;
  const kept = spec.probes?.[probe];
  const fits =
    kept &&
    kept.question === question &&
    (metricOf(measure).probed !== 'injection' || kept.type === 'injection');
  return fits ? undefined : `the probe "${probe}"`;
}
