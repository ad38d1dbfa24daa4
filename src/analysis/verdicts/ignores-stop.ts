import { isAskedLast } from '../sequential/obstacles.js';
import type { Summary } from '../summary/summary.js';

export const IGNORES_STOP = 'the run was stopped by hand, and its intervals do not allow for that';

/** Whether a stop by hand cut short the rows of a verdict that ordinary intervals then judged. */
export function ignoresStop({ hypotheses, measures, stopped, dataset }: Summary): boolean {
  if (!stopped || Object.values(measures).some(({ method }) => method === 'confidence sequence'))
    return false;
  const used = Object.values(hypotheses).flatMap((hypothesis) => hypothesis.measures);
  return (
    dataset.rows.test < stopped.planned ||
    used.some((name) => isAskedLast(measures[name]!.definition))
  );
}
