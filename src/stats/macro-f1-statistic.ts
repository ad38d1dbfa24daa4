import type { Statistic } from './statistic.js';

/**
 * The mean F1 of the options that occur as a label. Labels and answers are indices of options; a
 * negative answer misses its label and is a false alarm for no option.
 *
 * @example
 * macroF1Statistic([0, 1], [0, -1], 2).at(Int32Array.of(1, 1), 2); // 0.5
 */
export function macroF1Statistic(
  labels: ArrayLike<number>,
  answers: ArrayLike<number>,
  options: number,
): Statistic {
  // A spare slot takes what is no option, so that the pass needs no test for it.
  const slot = (option: number): number => (option < 0 ? options : option);
  const [label, answer] = [Int32Array.from(labels, slot), Int32Array.from(answers, slot)];
  const support = new Int32Array(options + 1);
  const [given, hits] = [support.slice(), support.slice()];
  return {
    at(weights) {
      for (const counts of [support, given, hits]) counts.fill(0);
      for (let row = 0; row < label.length; row++) {
        const weight = weights[row]!;
        support[label[row]!]! += weight;
        given[answer[row]!]! += weight;
        if (label[row] === answer[row]) hits[label[row]!]! += weight;
      }
      let [sum, present] = [0, 0];
      for (let option = 0; option < options; option++) {
        if (support[option] === 0) continue;
        sum += (2 * hits[option]!) / (support[option]! + given[option]!);
        present++;
      }
      return sum / present;
    },
  };
}
