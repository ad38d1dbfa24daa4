import type { Progress } from '../core/support/progress.js';
import type { Lock } from './lock/lock.js';

/** With fewer rows, a pass over them ends too soon to be worth a line of output. */
export const MANY_ROWS = 1000;

/** Reports the start of a step whose time grows with the number of rows. */
export function announceStep(task: string, { splits }: Lock, progress: Progress): void {
  const rows = Object.values(splits).reduce((sum, { ids }) => sum + ids.length, 0);
  if (rows >= MANY_ROWS) progress({ task });
}
