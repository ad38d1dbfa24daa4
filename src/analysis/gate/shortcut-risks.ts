import { kindOf } from '../../candidates/kinds.js';
import { riskOf } from '../../core/policy.js';
import { shortcutsOf } from '../../points/point.js';
import type { Decision } from '../../run/decision.js';
import { FAILED } from '../columns.js';
import type { ScoredRun } from '../scored-run.js';

/** A column that is not fitted gives a rank and not a probability, so it keeps its own order. */
export function dividesBySize({ spec }: ScoredRun, candidate: string): boolean {
  const config = spec.candidates[candidate]!;
  return 'size' in spec.point! && kindOf(config).reads?.(config).learns !== false;
}

/** Each row's probability that it must not take the shortcut. It is Infinity for a failed call. */
export function shortcutRisks(
  { spec, decisionTable }: ScoredRun,
  ...place: [candidate: string, question: string, split: Decision['split'], arm?: string]
): Float64Array {
  const { options } = spec.questions[place[1]]!;
  const shortcuts = shortcutsOf(spec.point!);
  const isShortcut = options.map((option) => shortcuts.includes(option));
  const columns = decisionTable.columns(...place);
  const distributions = options.length > 2 ? decisionTable.distributions(...place) : undefined;
  const given = (value: number): number | undefined => (Number.isNaN(value) ? undefined : value);
  return Float64Array.from(columns.answer, (answer, row) => {
    if (answer === FAILED) return Infinity;
    const second = given(columns.yesProbability[row]!);
    const pair = second === undefined ? undefined : [1 - second, second];
    return riskOf(isShortcut, {
      answer,
      probabilities: distributions ? distributions[row] : pair,
      probability: given(columns.probability[row]!),
      confidence: given(columns.confidence[row]!),
    });
  });
}
