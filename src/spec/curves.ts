import { takesShots } from '../candidates/kinds.js';
import { shotsName, type Shots } from '../candidates/training/shots.js';
import type { CandidateConfig } from '../core/candidate.js';
import { groupBy } from '../core/support/records.js';
import type { ResolvedSpec } from './schema.js';

export interface CurvePoint {
  candidate: string;
  shots: Shots;
  /** The question whose labels the shots count. */
  question: string;
}

/** The candidates that have `shots`, from the fewest up, by the name of their entry. */
export function curvesOf({
  candidates,
  questions,
}: Pick<ResolvedSpec, 'candidates' | 'questions'>): Map<string, CurvePoint[]> {
  const size = ({ shots }: CurvePoint): number => (shots === 'all' ? Number.MAX_VALUE : shots);
  const points = Object.entries<CandidateConfig>(candidates)
    .filter(([, { kind, shots }]) => takesShots(kind) && shots !== undefined)
    .map(([candidate, config]) => ({
      candidate,
      shots: config.shots as Shots,
      question: (config.shots_question as string | undefined) ?? Object.keys(questions)[0]!,
    }))
    .sort((a, b) => size(a) - size(b));
  return groupBy(points, ({ candidate, shots }) => {
    const suffix = shotsName('', shots);
    return suffix && candidate.endsWith(suffix) ? candidate.slice(0, -suffix.length) : candidate;
  });
}
