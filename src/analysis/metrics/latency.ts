import { quantileStatistic } from '../../stats/quantile-statistic.js';
import { ANY_QUESTION, type Metric } from './metric.js';
import { ANSWER, LATENCY } from './needs.js';

export function latency(percentile: number): Metric {
  const share = percentile / 100;
  return {
    unit: 'ms',
    range: [0, Infinity],
    questionTypes: ANY_QUESTION,
    parameters: [],
    describe: () => `p${percentile} latency`,
    needs: () => [ANSWER, LATENCY],
    build({ columns, level }) {
      // No resample exceeds the slowest row, and with fewer rows even that is too often too fast.
      const enough = Math.ceil(Math.log((1 - level) / 2) / Math.log(share));
      const notes =
        columns.latency.length < enough
          ? [
              `With fewer than ${enough} rows, the true p${percentile} may lie above every latency seen.`,
            ]
          : [];
      return { statistic: quantileStatistic(columns.latency, share), notes };
    },
  };
}
