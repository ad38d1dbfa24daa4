import { expect, test } from 'vitest';
import { scoreRow } from '../../../src/candidates/training/linear.js';
import { compress, sparseScorer } from '../../../src/candidates/training/sparse-head.js';
import { seededRandom } from '../../../src/stats/random.js';

const random = seededRandom(1, 'weights');

/** As in a trained head, a few weights are large, and the classes of a feature share an offset. */
function headOf(features, classes) {
  const weights = new Float32Array((features + 1) * classes);
  for (let start = 0; start < weights.length; start += classes) {
    const offset = random();
    for (let k = 0; k < classes; k++)
      weights[start + k] = offset + (random() < 0.5 ? -1 : 1) * 5 * random() ** 8;
  }
  return { classes, weights };
}

const centred = (scores) =>
  scores.map((score) => score - scores.reduce((a, b) => a + b) / scores.length);

test.each([
  [50, 2, 50, 0.0005],
  [200, 300, 60_000, 0.0005],
  [30_000, 20, 180_000, 0.011],
])(
  '%i features of %i classes take at most %i bytes, and keep their logits',
  (features, classes, most, lost) => {
    const head = headOf(features, classes);
    const sparse = compress({ classes, weights: head.weights.slice() });
    expect(sparse.weights.codes.byteLength).toBeLessThanOrEqual(most);
    expect(sparse.intercepts).toEqual(head.weights.slice(-classes));
    const score = sparseScorer(sparse);
    const wanted = new Float64Array(classes);
    let [errors, squares] = [0, 0];
    for (let feature = 0; feature < features; feature++) {
      // The large value leaves the intercepts no part in the comparison.
      const row = { indices: Int32Array.of(feature), values: Float32Array.of(-1000) };
      scoreRow(head, row, wanted);
      const found = centred(score(row));
      centred(wanted).forEach((logit, k) => {
        errors += (found[k] - logit) ** 2;
        squares += logit ** 2;
      });
    }
    expect(errors / squares).toBeLessThan(lost);
  },
);
