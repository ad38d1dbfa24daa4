// Our side of bench/peers/auroc.py, by the functions that a measure uses.
import { readFileSync } from 'node:fs';
import { aurocStatistic } from '../../dist/stats/auroc-statistic.js';
import { bootstrapInterval } from '../../dist/stats/bootstrap-interval.js';
import { seededRandom } from '../../dist/stats/random.js';
import { contrastStatistic } from '../../dist/stats/statistic.js';

const { resamples, a, b } = JSON.parse(readFileSync('scores.json', 'utf8'));
const rows = a.right.length;
const started = performance.now();
const side = ({ confidence, right }) => aurocStatistic(confidence, right);
const difference = contrastStatistic(side(a), 'minus', side(b));
const estimate = difference.at(new Int32Array(rows).fill(1), rows);
const plan = { rows, resamples, level: 0.95, random: seededRandom(0) };
const { lower, upper } = bootstrapInterval(difference, plan);
const interval_s = (performance.now() - started) / 1000;
console.log(JSON.stringify({ estimate, lower, upper, interval_s }));
