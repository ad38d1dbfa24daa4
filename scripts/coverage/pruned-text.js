// Prints how often a lead in tokens saved gets a false GO, when sizes have a long tail.
import { emptyColumns } from '../../dist/analysis/columns.js';
import { estimateMeasure } from '../../dist/analysis/measures/estimate-measure.js';
import { normal } from '../../dist/analysis/power/from-assumptions.js';
import { normalCdf } from '../../dist/stats/distributions.js';
import { seededRandom } from '../../dist/stats/random.js';

const SIGMA = 2;
const candidates = { model: { kind: 'lexical' }, largest: { kind: 'column' } };
const questions = { q: { name: 'q', type: 'noul', options: ['no', 'yes'] } };
const point = { type: 'compaction', shortcut: 'no', size: 'size', unit: 'tokens' };

/**
 * Sizes are exp(SIGMA × z). `largest` prunes the rows above `cutoff` standard deviations. `model`
 * prunes the same share of all text, at random or smallest first, so its true lead is 0.
 */
export function falseGoRate({ rows, cutoff, rival, studies }) {
  const random = seededRandom('pruned text', rows, cutoff, rival);
  const share = normalCdf(SIGMA - cutoff);
  const prunes = rival === 'random' ? () => random() < share : (z) => z < 2 * SIGMA - cutoff;
  let goes = 0;
  for (let study = 0; study < studies; study++) {
    const scores = Array.from({ length: rows }, () => normal(random));
    const columnsOf = (isPruned) => ({
      ...emptyColumns(new Int32Array(rows)),
      answer: Int32Array.from(scores, (z) => (isPruned(z) ? 0 : 1)),
    });
    const columns = { model: columnsOf(prunes), largest: columnsOf((z) => z > cutoff) };
    const run = {
      spec: { seed: study, dataset: {}, questions, point, candidates },
      dataset: { test: scores.map((z) => ({ cells: { size: Math.exp(SIGMA * z) } })) },
      decisionTable: { columns: (name) => columns[name] },
    };
    const lead = { metric: 'tokens_saved', of: 'model', minus: 'largest', question: 'q' };
    if (estimateMeasure(run, lead, { level: 0.95, resamples: 400 }).lower > 0) goes++;
  }
  return goes / studies;
}

if (import.meta.filename === process.argv[1]) {
  for (const rows of [100, 300, 2000])
    for (const rival of ['random', 'smallest']) {
      const rates = [1, 2, 2.5, 3, 3.5].map((cutoff) =>
        falseGoRate({ rows, cutoff, rival, studies: 1000 }),
      );
      console.log(rows, rival, rates.map((rate) => `${(100 * rate).toFixed(1)}%`).join(' '));
    }
}
