// Populations whose true figures follow from their definitions. `row(z)` gives one row of the
// candidates a and b, and each call of z() gives a standard normal that a group shares in part.
import { normalCdf } from '../../dist/stats/distributions.js';

const uniform = (z) => normalCdf(z());
const chance = (z, share) => (uniform(z) < share ? 1 : 0);
const alike = (value, z) => 0.6 * value + 0.8 * z();
const Z95 = 1.6448536269514722;

const accuracy = (truth) => ({
  name: `accuracy of ${truth}`,
  measure: { metric: 'accuracy' },
  truth,
  row: (z) => ({ a: { right: chance(z, truth) } }),
});

/** Only a is right on a share `wins` of the rows, and only b on `losses`. */
export const accuracyGain = (wins, losses) => ({
  name: `accuracy difference, ${wins * 100}% wins and ${losses * 100}% losses`,
  measure: { metric: 'accuracy', minus: 'b' },
  truth: wins - losses,
  row(z) {
    const u = uniform(z);
    return { a: { right: u < 1 - losses ? 1 : 0 }, b: { right: u < wins ? 0 : 1 } };
  },
});

/** Confidence is normal, and higher by `gap` (a) or 1 (b) where the answer is right. */
function rankedWithGap(z, gap) {
  const [ease, noise] = [z(), z()];
  const side = (latent, score, shift) => {
    const right = normalCdf(latent) < 0.85 ? 1 : 0;
    return { right, confidence: normalCdf(score + shift * right) };
  };
  return { a: side(ease, noise, gap), b: side(alike(ease, z), alike(noise, z), 1) };
}
const ranked = (z) => rankedWithGap(z, 1.5);
const auroc = (shift) => normalCdf(shift / Math.SQRT2);

/** Every bin errs the same way, so the true ECE is the mean gap. */
const stated = (z, spread, honesty) => {
  const probability = 1 - spread * uniform(z) ** 2;
  return { probability, right: chance(z, honesty * probability) };
};
const trueEce = (spread, honesty) => (1 - honesty) * (1 - spread / 3);
const ece = (spread, honesty) => ({
  name: `ECE of ${+trueEce(spread, honesty).toFixed(2)}, probabilities from ${+(1 - spread).toFixed(1)}`,
  measure: { metric: 'ece' },
  truth: trueEce(spread, honesty),
  row: (z) => ({ a: stated(z, spread, honesty) }),
});

/** The loss is a squared exponential times `scale`: mostly near 0, and now and then large. */
const loss = (latent, scale) => ({
  labelProbability: Math.exp(-scale * Math.log(normalCdf(latent)) ** 2),
});
function losses(z) {
  const ease = z();
  return { a: loss(ease, 0.25), b: loss(alike(ease, z), 0.2) };
}
function trueNll(scale) {
  const cap = Math.sqrt(-Math.log(1e-6) / scale);
  return 2 * scale * (1 - (1 + cap) * Math.exp(-cap));
}

function latencies(z) {
  const length = z();
  const ms = (median, latent) => ({ latency: median * Math.exp(0.5 * latent) });
  return { a: ms(100, length), b: ms(50, alike(length, z)) };
}

/** An answer is right four times in five, and otherwise names the next option. */
const SHARES = [0.4, 0.3, 0.2, 0.1];
function classified(z) {
  let u = uniform(z);
  const label = SHARES.findIndex((share, at) => (u -= share) < 0 || at === SHARES.length - 1);
  const right = chance(z, 0.8);
  return { a: { label, right, answer: right ? label : (label + 1) % SHARES.length } };
}
const f1s = SHARES.map((share, at) => (1.6 * share) / (1.8 * share + 0.2 * SHARES.at(at - 1)));

const scenario = (name, measure, truth, row) => ({ name, measure, truth, row });

export const SCENARIOS = [
  accuracy(0.8),
  accuracy(0.98),
  accuracyGain(0.15, 0.1),
  accuracyGain(0.04, 0.01),
  {
    ...accuracyGain(0.15, 0.1),
    name: 'accuracy ratio',
    measure: { metric: 'accuracy', over: 'b' },
    truth: 0.9 / 0.85,
  },
  scenario('AUROC of 0.86, 15% wrong', { metric: 'auroc' }, auroc(1.5), ranked),
  scenario('AUROC difference', { metric: 'auroc', minus: 'b' }, auroc(1.5) - auroc(1), ranked),
  scenario('AUROC of 0.98', { metric: 'auroc' }, auroc(3), (z) => rankedWithGap(z, 3)),
  ece(0.7, 1),
  ece(0.7, 0.8),
  ece(0.1, 0.95),
  ece(0.1, 0.8),
  scenario('nll', { metric: 'nll' }, trueNll(0.25), losses),
  scenario('nll difference', { metric: 'nll', minus: 'b' }, trueNll(0.25) - trueNll(0.2), losses),
  scenario(
    'macro F1, four options',
    { metric: 'macro_f1' },
    f1s.reduce((a, b) => a + b) / 4,
    classified,
  ),
  scenario('cost', { metric: 'cost' }, 1000 * Math.exp(0.5), (z) => ({
    a: { cost: Math.exp(z()) },
  })),
  scenario('latency p50', { metric: 'latency_p50' }, 100, latencies),
  scenario('latency p95', { metric: 'latency_p95' }, 100 * Math.exp(0.5 * Z95), latencies),
  scenario('latency p50 ratio', { metric: 'latency_p50', over: 'b' }, 2, latencies),
  scenario('latency p95 ratio', { metric: 'latency_p95', over: 'b' }, 2, latencies),
  scenario(
    'escalation rate in hindsight',
    { metric: 'escalation_rate', fallback: 'b', margin: 0.01 },
    // Keeping confidences above t loses 0.1 − 0.3t + 0.2t² of accuracy; this t loses the margin.
    (0.3 - Math.sqrt(0.018)) / 0.4,
    (z) => {
      const confidence = uniform(z);
      const a = { confidence, right: chance(z, 0.6 + 0.4 * confidence) };
      return { a, b: { right: chance(z, 0.9) } };
    },
  ),
  scenario(
    'the same, uninformative confidence',
    { metric: 'escalation_rate', fallback: 'b', margin: 0 },
    1,
    (z) => ({
      a: { confidence: uniform(z), right: chance(z, 0.85) },
      b: { right: chance(z, 0.9) },
    }),
  ),
];
