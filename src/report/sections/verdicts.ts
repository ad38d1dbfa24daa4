import type { Summary } from '../../analysis/summary.js';
import type { Section, VerdictBlock } from '../document.js';
import { measureTable } from '../measure-table.js';

export function verdictsSection(summary: Summary): Section {
  const blocks = Object.entries(summary.hypotheses).map(
    ([name, { verdict, claim, reason, go, kill, measures }]): VerdictBlock => ({
      type: 'verdict',
      name,
      verdict,
      claim,
      reason,
      rules: [
        { name: 'GO', ...go },
        { name: 'KILL', ...kill },
      ],
      evidence: measureTable(summary, measures),
    }),
  );
  return { title: summary.status === 'exploratory' ? 'Exploratory verdicts' : 'Verdicts', blocks };
}
