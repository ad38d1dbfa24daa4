// How often a GO rule holds although its claim is just false. Each function returns percentages.
import { normal } from '../../dist/analysis/power/from-assumptions.js';
import { dealFolds } from '../../dist/data/draw-splits.js';
import { normalCdf } from '../../dist/stats/distributions.js';
import { seededRandom } from '../../dist/stats/random.js';
import { accuracyGain } from './scenarios.js';
import { emptyStudy, figureOf, percent, sampler } from './simulate.js';

const FAMILY = 5;

/** Two equally accurate candidates: for one hypothesis, and for any of five under Bonferroni. */
export function equalCandidates(design, families) {
  const scenario = accuracyGain(0.1, 0.1);
  const draw = sampler(scenario, design);
  const goes = (study, level) => figureOf(study, scenario.measure, level).lower > 0;
  let [alone, corrected] = [0, 0];
  for (let family = 0; family < families; family++) {
    let any = false;
    for (let hypothesis = 0; hypothesis < FAMILY; hypothesis++) {
      const study = draw();
      if (!goes(study, 0.95)) continue;
      alone++;
      // The wider interval contains the narrower one, so only a GO needs a second look.
      any ||= goes(study, 1 - 0.05 / FAMILY);
    }
    if (any) corrected++;
  }
  return [percent(alone, families * FAMILY), percent(corrected, families)];
}

/** The claim is that the error rate is under `rate`, which is its true value. Nine tenths of the errors fill whole groups. */
export function rareHarm(design, rate, studies) {
  const [whole, scattered] = [0.9 * rate, (0.1 * rate) / (1 - 0.9 * rate)];
  const random = seededRandom('rare harm');
  const row = (_, shared) => ({
    a: { right: normalCdf(shared) < whole || random() < scattered ? 0 : 1 },
  });
  const draw = sampler({ name: `harm ${rate}`, row }, design);
  let goes = 0;
  for (let study = 0; study < studies; study++)
    if (figureOf(draw(), { metric: 'accuracy' }).lower > 1 - rate) goes++;
  return percent(goes, studies);
}

const distance = (a, b) => a.reduce((sum, x, at) => sum + (x - b[at]) ** 2, 0);

/** Each takes the training rows, and returns a function that gives the probability of label 1. */
export const LEARNERS = {
  'nearest centroid, 2 features': { features: 2, train: nearestCentroid },
  'nearest centroid, 50 features': { features: 50, train: nearestCentroid },
  'nearest neighbour': {
    features: 2,
    train: (rows) => (x) =>
      rows.reduce((a, b) => (distance(b.x, x) < distance(a.x, x) ? b : a)).labels.q,
  },
};

function nearestCentroid(rows) {
  const [zero, one] = [0, 1].map((label) => {
    const own = rows.filter(({ labels }) => labels.q === label);
    return own[0].x.map((_, at) => own.reduce((sum, { x }) => sum + x[at], 0) / own.length);
  });
  return (x) => 1 / (1 + Math.exp((distance(x, one) - distance(x, zero)) / 2));
}

/** Five-fold cross-validation on coin-flip labels: how often accuracy, and AUROC, is shown to exceed 0.5. */
export function coinFlips({ features, train }, rows, studies) {
  const random = seededRandom('coin flips', features);
  const goes = [0, 0];
  for (let round = 0; round < studies; round++) {
    const test = Array.from({ length: rows }, (_, row) => ({
      id: String(row),
      state: '',
      x: Array.from({ length: features }, () => normal(random)),
      labels: { q: Number(random() < 0.5) },
    }));
    dealFolds(test, 5, random);
    const models = [0, 1, 2, 3, 4].map((held) => train(test.filter(({ fold }) => fold !== held)));
    const study = emptyStudy(test, {
      dataset: { folds: 5 },
      candidates: { a: { kind: 'lexical' } },
    });
    const columns = study.decisionTable.columns('a');
    test.forEach(({ x, labels, fold }, row) => {
      const yes = models[fold](x);
      columns.label[row] = labels.q;
      columns.probability[row] = Math.max(yes, 1 - yes);
      columns.yesProbability[row] = yes;
      columns.right[row] = Number(Number(yes > 0.5) === labels.q);
    });
    ['accuracy', 'auroc_label'].forEach((metric, at) => {
      if (figureOf(study, { metric }).lower > 0.5) goes[at]++;
    });
  }
  return goes.map((count) => percent(count, studies));
}
