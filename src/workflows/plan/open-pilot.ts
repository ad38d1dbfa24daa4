import { recalibratedStudy } from '../../analysis/calibration/recalibrated-study.js';
import type { ScoredRun } from '../../analysis/scored-run.js';
import { tabulateDecisions } from '../../analysis/tabulate-decisions.js';
import type { Item } from '../../core/item.js';
import type { Problem } from '../../core/support/errors.js';
import { count } from '../../core/support/format.js';
import { canonicalJson } from '../../core/support/json.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { openIntact } from '../../run/open-intact.js';
import type { OpenRunOptions } from '../../run/open-run.js';
import { scoredPart } from '../results/analyse-run.js';

export async function openPilot(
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
export function pilotWarnings({ spec, items }: LoadedStudy, pilot: ScoredRun): Problem[] {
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
