import { z } from 'zod';
import type { Item } from '../core/item.js';
import type { Problem } from '../core/support/errors.js';
import { cellText } from '../data/table.js';
import { cellProblems, definePoint, pointProblem, questionKey } from './point.js';

/** Its metrics are in analysis/metrics/ranking.ts, since they need only groups and no point. */
export const rerank = definePoint({
  schema: z.strictObject({
    type: z.literal('rerank'),
    question: questionKey,
    within: z
      .string()
      .optional()
      .describe('The column that names a ranked list, where a group holds several.'),
    k: z.array(z.int().min(1)).min(1).default([1, 3]).describe('The cut-offs in the report.'),
  }),
  title: 'Reranking',
  columns: ['within'],
  figures: (settings) => ({
    mrr: { title: 'MRR' },
    ...Object.fromEntries(
      settings.k.map((k) => [`recall_at_${k}`, { title: `Recall@${k}`, metric: 'recall_at_k', k }]),
    ),
    ndcg: { title: 'nDCG' },
  }),
  problems({ within }, { question, hasGroups, test }) {
    const problems: Problem[] = [];
    if (question && question.type !== 'noul') {
      const message = `rows are ranked by P(yes), but "${question.name}" is a ${question.type}`;
      problems.push(pointProblem('type', message, 'Ask a noul.'));
    }
    if (!hasGroups) {
      const hint = 'Add `group: COLUMN` to the dataset, with the column that names the query.';
      problems.push(
        pointProblem('type', 'rows are ranked within a group, and there are none', hint),
      );
    }
    if (!test || within === undefined) return problems;
    const isFilled = ({ cells }: Item): boolean => cellText(cells[within]).trim() !== '';
    return [...problems, ...cellProblems(['within', within], test, 'a name', isFilled)];
  },
  cautions: ({ stopped }) =>
    stopped
      ? ['The run was stopped, so lists lack rows. Shorter lists make every ranking look better.']
      : [],
});
