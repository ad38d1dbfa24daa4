import { seededRandom } from '../../stats/random.js';
import { heldOutFolds } from './folds.js';
import { without, type TrainingSet } from './heads.js';
import { scoreRow, softmax } from './linear.js';
import { prepared, type Fitting } from './method.js';

const GRID = [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300];
const START = GRID.indexOf(30);
/** A loose tolerance is enough to rank neighbouring values of c. */
const SEARCH_TOLERANCE = 5e-3;
/** The search goes on while a step lowers the loss by this share. */
const LEAST_GAIN = 0.002;

export interface Choice {
  c: number;
  /** How many rows it was judged on. With 0, no fold could be made and c is the search's start. */
  held_out: number;
}

/** Steps through a grid of c while the held-out log loss keeps falling. */
export async function chooseC(
  set: TrainingSet,
  groups: readonly (string | undefined)[],
  fitting: Fitting,
): Promise<Choice> {
  const random = seededRandom(fitting.seed, 'folds');
  const folds = heldOutFolds(set.labels, groups, random, fitting.method.enoughHeldOut?.(set));
  // With one row for each label, a held-out label is never in training, and the least c would win.
  const noneRepeats = new Set(set.labels).size === set.labels.length;
  if (folds.length === 0 || noneRepeats) return { c: GRID[START]!, held_out: 0 };
  const judges: ((c: number) => Promise<number>)[] = [];
  for (const fold of folds) judges.push(await foldLoss(set, fold, fitting));
  const lossAt = async (place: number): Promise<number> => {
    let sum = 0;
    for (const judge of judges) sum += await judge(GRID[place]!);
    return sum;
  };

  let best = START;
  let bestLoss = await lossAt(START);
  for (const direction of [1, -1]) {
    for (let next = START + direction; next >= 0 && next < GRID.length; next += direction) {
      const loss = await lossAt(next);
      if (!(loss < bestLoss * (1 - LEAST_GAIN))) break;
      [best, bestLoss] = [next, loss];
    }
    if (best !== START) break;
  }
  return { c: GRID[best]!, held_out: folds.flat().length };
}

/** The summed log loss on a fold, of a head that was fitted to all other rows. */
async function foldLoss(
  set: TrainingSet,
  fold: readonly number[],
  { method, seed, onPass }: Fitting,
): Promise<(c: number) => Promise<number>> {
  const kept = await prepared(method, without(set, fold));
  const solver = method.solver(kept.set, seededRandom(seed, 'fold order'), onPass);
  const scores = new Float64Array(set.classes);
  return async (c) => {
    const head = await kept.restore((await solver.fit(c, SEARCH_TOLERANCE)).head);
    let loss = 0;
    for (const row of fold) {
      scoreRow(head, set.rows[row]!, scores);
      const score = scores[set.labels[row]!]!;
      loss += (softmax(scores) - score) * (set.weights?.[set.labels[row]!] ?? 1);
    }
    return loss;
  };
}
