/** Providers round to two decimals, and no temperature could lift an exact 0. */
export const PROBABILITY_FLOOR = 1e-6;

/** The floored logarithm. It drops float error first, so that 1 − 0.7 stays tied with 0.3. */
export function flooredLog(probability: number): number {
  return Math.log(Math.max(Math.round(probability * 1e15) / 1e15, PROBABILITY_FLOOR));
}

/**
 * Temperature scaling (Guo et al., 2017): p ∝ max(p, 1e-6)^(1/T). A temperature above 1 flattens a
 * distribution, and one below 1 sharpens it.
 *
 * @example
 * temper([0.9, 0.1], 2); // [0.75, 0.25]
 */
export function temper(probabilities: readonly number[], temperature: number): number[] {
  const logs = probabilities.map(flooredLog);
  const top = logs.reduce((most, log) => Math.max(most, log));
  const weights = logs.map((log) => Math.exp((log - top) / temperature));
  // Summed by size, so that the same shares on other options give the same bits and stay tied.
  const ascending = Float64Array.from(weights).sort();
  const exact = ascending.reduce((sum, weight) => sum + weight);
  // At 1, equal shares stay equal however the rest is divided, which float error would undo.
  const total = temperature === 1 ? Number(exact.toFixed(12)) : exact;
  return weights.map((weight) => weight / total);
}

export const TEMPERATURE_BOUNDS = [0.05, 20] as const;

export interface LabelledDistribution {
  probabilities: readonly number[];
  /** The index of the true option. */
  label: number;
}

/**
 * The temperature within its bounds that minimises the log loss of `temper`. Rows may differ in
 * length. The loss is convex in 1/T, so Newton's method, kept inside a bracket, finds the one
 * minimum. Where no temperature is better than another, it is 1.
 *
 * @example
 * // It says 0.9, and is right three times in four.
 * fitTemperature([0, 0, 0, 1].map((label) => ({ probabilities: [0.9, 0.1], label }))); // 2
 */
export function fitTemperature(rows: readonly LabelledDistribution[]): number {
  const margins = rows.map(({ probabilities, label }) => {
    const own = flooredLog(probabilities[label]!);
    return new Float64Array(probabilities).map((share) => flooredLog(share) - own);
  });
  const [coldest, hottest] = TEMPERATURE_BOUNDS;
  let [low, inverse, high] = [1 / hottest, 1, 1 / coldest];
  let { slope, curvature } = derivatives(margins, inverse);
  if (slope > 0 && derivatives(margins, low).slope >= 0) return hottest;
  if (slope < 0 && derivatives(margins, high).slope <= 0) return coldest;
  for (let step = 0; step < 200 && Math.abs(slope) > 1e-11 * curvature; step++) {
    if (slope > 0) high = inverse;
    else low = inverse;
    const newton = inverse - slope / curvature;
    inverse = newton > low && newton < high ? newton : Math.sqrt(low * high);
    ({ slope, curvature } = derivatives(margins, inverse));
  }
  return 1 / inverse;
}

/** In 1/T: the sums over rows of the mean and the variance of the tempered margins. */
function derivatives(
  margins: readonly Float64Array[],
  inverse: number,
): { slope: number; curvature: number } {
  let [slope, curvature] = [0, 0];
  for (const row of margins) {
    let [total, first, second] = [0, 0, 0];
    for (let option = 0; option < row.length; option++) {
      const margin = row[option]!;
      // The floor and the bounds keep the exponent within ±277, so it cannot overflow.
      const weight = Math.exp(inverse * margin);
      total += weight;
      first += weight * margin;
      second += weight * margin * margin;
    }
    slope += first / total;
    curvature += second / total - (first / total) ** 2;
  }
  return { slope, curvature };
}
