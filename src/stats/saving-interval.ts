import { seededRandom } from './random.js';
import type { Interval } from './statistic.js';

/** What one independent unit, such as a session, cost, and how much of that a change saves. */
export interface Saving {
  bill: number;
  saved: number;
}

const DRAWS = 4000;
/** The unseen unit loses, or gains, at least this share of the largest bill. */
const LEAST_SURPRISE = 0.1;

/**
 * Bounds Σsaved ÷ Σbill where a few large units hold most of both sums. A sample that lacks the rare
 * large losses looks both good and precise, so a bootstrap or a jackknife claims too much. Here the
 * units get random weights, as in the Bayesian bootstrap, and each bound adds one unit that the sample
 * could have missed: as large as the largest, and as bad for that bound as the worst. See Gaffke
 * (2005), "Three test statistics for a nonparametric one-sided hypothesis on the mean of a
 * nonnegative variable", where the worst value is known.
 *
 * @example
 * savingInterval(Array(50).fill({ bill: 10, saved: 1 }), 0.95); // { lower: 0.086, upper: 0.1 }
 */
export function savingInterval(units: readonly Saving[], level: number): Interval {
  const sorted = units.toSorted((a, b) => a.bill - b.bill || a.saved - b.saved);
  const largest = sorted.at(-1)!.bill;
  const surprise = (sign: number): number =>
    sign *
    sorted.reduce((most, { saved }) => Math.max(most, sign * saved), LEAST_SURPRISE * largest);
  const [loss, gain] = [surprise(-1), surprise(1)];
  const random = seededRandom('saving');
  const [lows, highs] = [new Float64Array(DRAWS), new Float64Array(DRAWS)];
  for (let draw = 0; draw < DRAWS; draw++) {
    const unseen = -Math.log(1 - random());
    let [bill, saved] = [unseen * largest, 0];
    for (const unit of sorted) {
      const weight = -Math.log(1 - random());
      bill += weight * unit.bill;
      saved += weight * unit.saved;
    }
    lows[draw] = (saved + unseen * loss) / bill;
    highs[draw] = (saved + unseen * gain) / bill;
  }
  const tail = Math.max(0, Math.floor((DRAWS * (1 - level)) / 2) - 1);
  return { lower: lows.sort()[tail]!, upper: highs.sort()[DRAWS - 1 - tail]! };
}
