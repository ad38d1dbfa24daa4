// Measures the gates' guarantees, with one candidate's decisions in a finished run as the population.
// Usage: node scripts/gates/run.js RUN CANDIDATE
import { shortcutRisks } from '../../dist/analysis/gate/gate-rows.js';
import { certainty } from '../../dist/analysis/metrics/certainty.js';
import { groupBy } from '../../dist/core/support/records.js';
import { openGated } from '../../dist/workflows/compare/open-gated.js';
import { ERROR, HARM, simulate } from './simulate.js';

const [run, candidate] = process.argv.slice(2);
const { study } = await openGated(run, {});
const { point } = study.spec;
const { question } = study.gated.settings;

const rows = ['calibration', 'test'].flatMap((split) => {
  const columns = study.decisionTable.columns(candidate, question, split);
  const { values } = certainty('confidence', { candidate, columns });
  const risks = point && shortcutRisks(study, candidate, question, split);
  return study.dataset[split].map(({ group, labels }, row) => ({
    unit: group,
    confidence: values[row] || 0,
    right: columns.right[row] === 1,
    ...(point && {
      score: risks[row],
      harmful: ![point.shortcut].flat().includes(labels[question]),
    }),
  }));
});

const designs = [['rows', rows.map((row) => [row]), [100, 200, 500, 1000]]];
if (rows[0].unit !== undefined)
  designs.push(['groups', [...groupBy(rows, ({ unit }) => unit).values()], [17, 42]]);
const limits = point
  ? [
      ...[0.02, 0.05, 0.1].map((limit) => ['max_harm', HARM, limit, 1]),
      ['max_error', ERROR, 0.15, 1],
    ]
  : [1, 3].map((candidates) => ['max_error', ERROR, 0.05, candidates]);

const percent = (share) => `${(100 * share).toFixed(1)}%`;
for (const [name, kind, limit, candidates] of limits) {
  for (const [unit, units, counts] of designs) {
    for (const count of counts) {
      const { broken, taken } = simulate(kind, units, { count, limit, risk: 0.05 / candidates });
      console.log(
        `${name} ${limit}, 1 of ${candidates} candidates, ${count} ${unit}: takes ${percent(taken)}, breaks the limit in ${percent(broken)} of sets`,
      );
    }
  }
}
