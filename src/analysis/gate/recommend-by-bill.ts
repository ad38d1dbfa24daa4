import { kindOf } from '../../candidates/kinds.js';
import { forReading } from '../figure-text.js';
import { gateFigure, withBounds } from './assess-candidate.js';
import type { GateCandidate, GateComparison } from './comparison.js';
import type { GatedStudy } from './gated-study.js';

/**
 * Picks among candidates that are each shown to lower the bill. A rule needs no model, so it wins
 * unless a model is shown to save more.
 */
export function chooseByBill(
  study: GatedStudy,
  candidates: Record<string, GateCandidate>,
): { name: string; rest: string } & Pick<GateComparison, 'tied_with'> {
  const isRule = (name: string): boolean => kindOf(study.spec.candidates[name]!).baseline === true;
  const beats = (of: string, minus: string): boolean =>
    (gateFigure(study, { metric: 'bill_saved', of, minus }).lower ?? 0) > 0;
  const ranked = Object.keys(candidates)
    .filter((name) => candidates[name]!.qualifies)
    .sort((a, b) => candidates[b]!.saving!.estimate! - candidates[a]!.saving!.estimate!);
  const rule = ranked.find(isRule);
  const name = ranked.find((one) => !rule || one === rule || beats(one, rule))!;
  const { saving, dearer } = candidates[name]!;
  const hasModel = !Object.keys(candidates).every(isRule);
  const rival =
    name === rule
      ? hasModel && ' No model is shown to beat this rule.'
      : rule && ` It is shown to save more than ${rule}.`;
  return {
    name,
    tied_with: ranked.filter((other) => other !== name && !beats(name, other)),
    rest: `: on the test sessions it cuts the bill by ${withBounds(saving!)}, and ${forReading(dearer!).estimate} of them cost more.${rival || ''}`,
  };
}
