import { boundsOf } from '../../src/analysis/interval.js';
import { eceStatistic } from '../../src/stats/ece-statistic.js';
import { seededRandom } from '../../src/stats/random.js';

/**
 * Simulates a model whose probability is 1 − spread × u², with u uniform, and whose chance of being
 * right is `honesty` times that. Every bin errs the same way, so the true ECE is known.
 */
export function eceCoverage({ rows, spread, honesty, studies, resamples }) {
  const random = seededRandom('coverage', rows, spread, honesty);
  const truth = (1 - honesty) * (1 - spread / 3);
  const ones = new Int32Array(rows).fill(1);
  let [tooHigh, tooLow] = [0, 0];
  for (let study = 0; study < studies; study++) {
    const probabilities = Array.from({ length: rows }, () => 1 - spread * random() ** 2);
    const right = probabilities.map((probability) => (random() < honesty * probability ? 1 : 0));
    const statistic = eceStatistic(probabilities, right, { bins: 15, level: 0.95 });
    const target = { statistic, estimate: statistic.at(ones, rows), range: [0, 1] };
    const { lower, upper } = boundsOf(target, { rows, resamples, level: 0.95, random });
    if (lower === null || lower > truth) tooHigh++;
    else if (upper < truth) tooLow++;
  }
  return { coverage: 1 - (tooHigh + tooLow) / studies, tooHigh, tooLow };
}
