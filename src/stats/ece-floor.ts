import { probabilityBin } from './ece-statistic.js';
import type { Statistic, Weights } from './statistic.js';

/**
 * The exact mean and standard deviation of the ECE, if each answer were right with just its
 * probability, independently of the others.
 *
 * @example
 * eceFloor([0.5, 0.5], 15); // { mean: 0.25, deviation: 0.25 }
 */
export function eceFloor(
  probabilities: ArrayLike<number>,
  bins: number,
): { mean: number; deviation: number } {
  const members = Array.from({ length: bins }, (): number[] => []);
  for (const probability of Float64Array.from(probabilities).sort()) {
    members[probabilityBin(probability, bins)]!.push(probability);
  }
  let [mean, variance] = [0, 0];
  for (const chances of members) {
    const expected = chances.reduce((sum, chance) => sum + chance, 0);
    const { least, masses } = poissonBinomial(Float64Array.from(chances));
    const gap = (at: number): number => Math.abs(least + at - expected);
    const meanGap = masses.reduce((sum, mass, at) => sum + mass * gap(at), 0);
    mean += meanGap;
    variance += masses.reduce((sum, mass, at) => sum + mass * (gap(at) - meanGap) ** 2, 0);
  }
  const rows = probabilities.length;
  return { mean: mean / rows, deviation: Math.sqrt(variance) / rows };
}

/**
 * The mean of `eceFloor`, exact for the sample itself. That is too slow for each resample, which
 * instead scales it as the normal approximation does: by the sum of the bins' standard deviations.
 */
export function eceFloorStatistic(probabilities: ArrayLike<number>, bins: number): Statistic {
  const rows = probabilities.length;
  const binOf = Int32Array.from(probabilities, (probability) => probabilityBin(probability, bins));
  const variances = Float64Array.from(probabilities, (chance) => chance * (1 - chance));
  const sums = new Float64Array(bins);
  const noise = (weights: Weights, total: number): number => {
    sums.fill(0);
    for (let row = 0; row < rows; row++) sums[binOf[row]!]! += weights[row]! * variances[row]!;
    return sums.reduce((sum, variance) => sum + Math.sqrt(variance), 0) / total;
  };
  const { mean } = eceFloor(probabilities, bins);
  const own = noise(new Int32Array(rows).fill(1), rows);
  return { at: (weights, total) => (own > 0 ? mean * (noise(weights, total) / own) : 0) };
}

/** `masses[i]` is the chance of `least + i` hits. */
export interface CountDistribution {
  least: number;
  masses: Float64Array;
}

/**
 * Probabilities below this are dropped. That changes no figure by 1e-12, and keeps a million trials
 * fast.
 */
const NEGLIGIBLE = 1e-18;
const FEW_TRIALS = 64;

/**
 * The distribution of the number of hits in independent trials with unequal chances, by
 * convolving halves.
 *
 * @example
 * poissonBinomial(Float64Array.of(0.5, 1)); // { least: 1, masses: [0.5, 0.5] }
 */
function poissonBinomial(chances: Float64Array): CountDistribution {
  if (chances.length <= FEW_TRIALS) return trimmed(0, trialByTrial(chances));
  const half = chances.length >> 1;
  const a = poissonBinomial(chances.subarray(0, half));
  const b = poissonBinomial(chances.subarray(half));
  const [first, second] = [a.masses, b.masses];
  const masses = new Float64Array(first.length + second.length - 1);
  for (let i = 0; i < first.length; i++) {
    for (let j = 0; j < second.length; j++) masses[i + j]! += first[i]! * second[j]!;
  }
  return trimmed(a.least + b.least, masses);
}

function trialByTrial(chances: Float64Array): Float64Array {
  const masses = new Float64Array(chances.length + 1);
  masses[0] = 1;
  chances.forEach((chance, trial) => {
    for (let hits = trial + 1; hits > 0; hits--) {
      masses[hits] = masses[hits]! * (1 - chance) + masses[hits - 1]! * chance;
    }
    masses[0]! *= 1 - chance;
  });
  return masses;
}

function trimmed(least: number, masses: Float64Array): CountDistribution {
  let [start, end] = [0, masses.length];
  while (masses[start]! < NEGLIGIBLE) start++;
  while (masses[end - 1]! < NEGLIGIBLE) end--;
  return { least: least + start, masses: masses.subarray(start, end) };
}
