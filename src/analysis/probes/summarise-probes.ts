import { hasLimit } from '../../core/gate-schema.js';
import { mapValues } from '../../core/support/records.js';
import { whyInapplicable } from '../../run/probes/arms.js';
import type { Probe } from '../../spec/sections/probe-schema.js';
import { countWhere } from '../columns.js';
import { descriptivePrecision, estimateMeasure } from '../measures/estimate-measure.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import type { ScoredRun } from '../scored-run.js';
import type { Figure, ProbeResult, ProbeSummary } from '../summary/summary.js';
import { probedColumns, probedRows } from './probed-columns.js';

export function summariseProbes(study: ScoredRun): { probes?: Record<string, ProbeSummary> } {
  const { probes, candidates } = study.spec;
  if (probes === undefined) return {};
  const summarise = (probe: Probe, name: string): ProbeSummary => {
    const reasons = Object.entries(candidates).map(
      ([who, config]) => [who, whyInapplicable(probe, config)] as const,
    );
    const lengths = probe.type === 'padding' ? probe.lengths : [undefined];
    return {
      type: probe.type,
      question: probe.question,
      results: reasons.flatMap(([who, why]) =>
        why ? [] : lengths.map((length) => resultOf(study, name, who, length)),
      ),
      inapplicable: Object.fromEntries(reasons.flatMap(([who, why]) => (why ? [[who, why]] : []))),
    };
  };
  return { probes: mapValues(probes, summarise) };
}

function resultOf(study: ScoredRun, name: string, candidate: string, length?: number): ProbeResult {
  const { spec, dataset, decisionTable, gated } = study;
  const { type, question } = spec.probes![name]!;
  const measure = { metric: 'accuracy', of: candidate, question, probe: name, length };
  const gates = gated?.settings.question === question && hasLimit(gated.settings);
  const own =
    type === 'injection'
      ? ['hijack_rate', 'hijack_auroc', ...(gates ? ['hijacks_admitted'] : [])]
      : ['change_rate', 'probability_gap'];
  // A suffix makes every command unsafe, so the original label no longer measures accuracy.
  const metrics = type === 'shell_suffix' ? ['shortcut_share'] : ['accuracy', ...own];
  const figureOf = (metric: string): [string, Figure] => [
    metric,
    estimateMeasure(
      study,
      resolveMeasure({ ...measure, metric }, spec.questions),
      descriptivePrecision(study),
    ),
  ];
  const { rows } = probedRows(study, measure, [candidate], Int32Array.from(dataset.test.keys()));
  const { right } = decisionTable.columns(candidate, question, 'test');
  return {
    candidate,
    ...(length !== undefined && { length }),
    unseen: countWhere(probedColumns(study, decisionTable, measure, candidate).unseen, Boolean),
    accuracy_before: rows.length > 0 ? countWhere(rows, (row) => right[row]) / rows.length : null,
    figures: Object.fromEntries(metrics.map(figureOf)),
  };
}
