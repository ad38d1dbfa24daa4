import { plainNumber } from '../analysis/figure-text.js';
import type { CandidateOnQuestion, Summary } from '../analysis/summary/summary.js';
import { percent } from '../core/support/format.js';

const MANY_TIED = 0.2;

/** Notes that affect how to read the AUROC and ECE columns of the candidates' table. */
export function diagnosticNotes(
  { candidates }: Summary,
  results: Map<string, CandidateOnQuestion>,
): string[] {
  const tied: string[] = [];
  const atFloor: string[] = [];
  for (const [who, { diagnostics }] of results) {
    // A majority candidate has one confidence by design.
    if (!diagnostics || candidates[who]?.baseline) continue;
    const share = diagnostics.tied_at_top.estimate ?? 0;
    if (share >= MANY_TIED) tied.push(`${who} ${percent(share)}`);
    const floor = diagnostics.ece_floor.estimate;
    if (diagnostics.ece_at_floor && floor) atFloor.push(`${who} ${plainNumber(floor, 'score')}`);
  }
  const listed = (lead: string, items: string[]): string[] =>
    items.length > 0 ? [`${lead}: ${items.join(', ')}.`] : [];
  return [
    ...listed('Answers tied at the top confidence, which no threshold can split', tied),
    ...listed(
      'ECE is no higher than a perfectly calibrated model could show by chance at this sample size',
      atFloor,
    ),
  ];
}
