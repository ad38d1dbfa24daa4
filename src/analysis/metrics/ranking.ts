import type { Item } from '../../core/item.js';
import { note } from '../../core/note.js';
import { groupBy } from '../../core/support/records.js';
import { cellText } from '../../data/table.js';
import type { Point } from '../../points/table.js';
import { sharedParameters, type Measure } from '../../spec/sections/measure-schema.js';
import {
  normalisedGain,
  rankedTies,
  recallAt,
  reciprocalRank,
  type TiedRows,
} from '../../stats/ranking-scores.js';
import { estimateOf, type Statistic } from '../../stats/statistic.js';
import { countWhere } from '../columns.js';
import { yesScores } from './certainty.js';
import type { Metric } from './metric.js';

/** The list that a row is ranked in. A list never crosses groups. */
export function listOf({ group = '', cells }: Item, point: Point | undefined): string {
  const within = point && 'within' in point ? point.within : undefined;
  return within === undefined ? group : `${group}\0${cellText(cells[within]).trim()}`;
}

function ranking(
  describe: Metric['describe'],
  ofList: (ties: readonly TiedRows[], measure: Measure) => number,
): Metric {
  return {
    unit: 'score',
    range: [0, 1],
    family: 'mean',
    questionTypes: ['noul'],
    ranks: true,
    describe,
    needs: () => [],
    about(items, { question }, point) {
      const listsOf = (some: readonly Item[]): Set<string> =>
        new Set(some.map((item) => listOf(item, point)));
      const all = listsOf(items).size;
      const useful = listsOf(items.filter(({ labels }) => labels[question!] === 'yes'));
      const lists = all - useful.size;
      const left = note(
        'lists_left_out',
        `${lists} of ${all} lists have no relevant row, and are left out.`,
        { lists },
      );
      return {
        keeps: (item) => useful.has(listOf(item, point)),
        whyEmpty: note('no_relevant_row', 'No list has a row labelled yes.'),
        note: useful.size < all ? left : undefined,
      };
    },
    build(sample) {
      const { candidate, columns, measure, point, groups, itemAt } = sample;
      const { scores, notes } = yesScores(sample);
      const rows = Array.from(scores, (score, row) => ({
        row,
        score: Number.isNaN(score) ? -1 : score,
        relevant: columns.label[row] === 1,
      }));
      const lists = [...groupBy(rows, ({ row }) => listOf(itemAt(row), point)).values()];
      const statistic = meanOverLists(
        Int32Array.from(lists, (list) => list[0]!.row),
        Float64Array.from(lists, (list) => ofList(rankedTies(list), measure)),
      );
      const failed = countWhere(scores, Number.isNaN);
      if (failed > 0)
        notes.push(
          note(
            'failures_rank_last',
            `failed on ${failed} of ${rows.length} rows, which rank last.`,
            { candidate, rows: failed },
          ),
        );
      if (groups) return { statistic, notes };
      // Within one group, resampling single rows would split the lists, so no interval is given.
      const value = estimateOf(statistic, rows.length);
      return { statistic: { at: () => value }, notes };
    },
  };
}

/** Groups are resampled whole, so each list has a fixed value and the weight of its first row. */
function meanOverLists(firstRows: Int32Array, values: Float64Array): Statistic {
  return {
    at(weights) {
      let [sum, lists] = [0, 0];
      for (let list = 0; list < values.length; list++) {
        const weight = weights[firstRows[list]!]!;
        sum += weight * values[list]!;
        lists += weight;
      }
      return sum / lists;
    },
  };
}

export const mrr = ranking(() => 'mean reciprocal rank', reciprocalRank);

export const ndcg = ranking(() => 'nDCG', normalisedGain);

export const recallAtK: Metric = {
  ...ranking(
    ({ k }) => `recall in the first ${k}`,
    (ties, { k }) => recallAt(ties, k!),
  ),
  unit: 'share',
  parameters: sharedParameters('k'),
};
