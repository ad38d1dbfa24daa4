import { flooredLog } from './temperature.js';

/** A line from the log odds that were stated to those of being right. */
export interface PlattLine {
  slope: number;
  intercept: number;
}

const logOdds = (share: number): number => flooredLog(share) - flooredLog(1 - share);
const logistic = (x: number): number => 1 / (1 + Math.exp(-x));
const softplus = (x: number): number => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));

export function plattAt({ slope, intercept }: PlattLine, probability: number): number {
  return logistic(slope * logOdds(probability) + intercept);
}

/**
 * Platt scaling (Platt, 1999): logistic regression of right or wrong on the stated log odds. His
 * targets, (n + 1)/(n + 2) for n right answers and 1/(m + 2) for m wrong ones, keep the line finite
 * where the two do not overlap. Equal probabilities give a flat line.
 *
 * @example
 * plattAt(fitPlatt([0.9, 0.9], [1, 1]), 0.9); // 0.75
 */
export function fitPlatt(probabilities: readonly number[], right: readonly number[]): PlattLine {
  const [rows, hits] = [right.length, right.filter(Boolean).length];
  const targets = right.map((hit) => (hit ? (hits + 1) / (hits + 2) : 1 / (rows - hits + 2)));
  const xs = probabilities.map(logOdds);
  const mean = targets.reduce((sum, target) => sum + target, 0) / rows;
  let line = { slope: 0, intercept: Math.log(mean / (1 - mean)) };
  if (xs.every((x) => x === xs[0])) return line;

  const lossOf = ({ slope, intercept }: PlattLine): number =>
    xs.reduce((sum, x, row) => {
      const score = slope * x + intercept;
      return sum + softplus(score) - targets[row]! * score;
    }, 0);
  for (let step = 0; step < 100; step++) {
    const [from, loss, move] = [line, lossOf(line), newtonMove(line, xs, targets)];
    // A whole step can overshoot, so it is halved until the loss falls.
    for (let share = 1; share > 1e-9 && line === from; share /= 2) {
      const slope = from.slope + share * move.slope;
      const next = { slope, intercept: from.intercept + share * move.intercept };
      if (lossOf(next) < loss) line = next;
    }
    if (line === from) break;
  }
  return line;
}

function newtonMove(line: PlattLine, xs: number[], targets: number[]): PlattLine {
  let [error, errorX, weight, weightX, weightXX] = [0, 0, 0, 0, 0];
  xs.forEach((x, row) => {
    const fitted = logistic(line.slope * x + line.intercept);
    const [residual, variance] = [targets[row]! - fitted, fitted * (1 - fitted)];
    error += residual;
    errorX += residual * x;
    weight += variance;
    weightX += variance * x;
    weightXX += variance * x * x;
  });
  const determinant = weight * weightXX - weightX ** 2;
  return {
    slope: (weight * errorX - weightX * error) / determinant,
    intercept: (weightXX * error - weightX * errorX) / determinant,
  };
}
