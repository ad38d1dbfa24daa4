import type { Summary } from '../../analysis/summary/summary.js';
import { SPLITS } from '../../core/item.js';
import { count, counted, percent } from '../../core/support/format.js';
import { listSome } from '../../core/support/suggest.js';
import { rowNotes } from '../../data/label-sources.js';
import type { ReportDetails } from '../details.js';
import { code, notes, right, type Section } from '../document.js';

const LISTED_OPTIONS = 6;

/** These words mark a report without data. Rebuilding and verifying a report look for them. */

export function dataSection(
  {
    dataset: { rows, groups, unused, credit, folds, time, scored, dev, left_out, label_sources },
    questions,
  }: Summary,
  { errors, location }: ReportDetails,
): Section {
  const counts: Record<string, typeof rows> =
    groups === null ? { Rows: rows } : { Rows: rows, Groups: groups };
  return {
    title: 'Data',
    blocks: [
      ...(credit ? [{ type: 'paragraph', text: credit } as const] : []),
      {
        type: 'table',
        columns: [{ title: 'Split' }, ...Object.keys(counts).map(right)],
        rows: SPLITS.map((split) => [
          split === 'test' ? (scored ?? split) : split,
          ...Object.values(counts).map((bySplit) => count(bySplit[split])),
        ]),
      },
      ...notes([
        ...(errors || !location ? [] : ["This report leaves out the dataset's text and labels."]),
        ...rowNotes({ left_out, label_sources }),
        ...(dev ? [`The run left ${counted(dev, 'dev row')} alone.`] : []),
        ...(unused > 0 ? [`The sample left out ${counted(unused, 'test row')}.`] : []),
        ...(time
          ? [
              `The splits are cut by "${time}": train is the earliest, and test the latest.${groups === null ? '' : ' A group is dated by its latest row, so its other rows can be older than rows of an earlier split.'}`,
            ]
          : []),
        ...(folds
          ? [
              `${folds}-fold cross-validation: a candidate that learns answered each row after training on the other folds. Intervals treat those ${folds} models as fixed, so they may be too narrow.`,
            ]
          : []),
      ]),
      {
        type: 'table',
        columns: ['Question', 'Type', 'Instructions', 'Options', 'Majority answer'].map(
          (title) => ({ title, wraps: true }),
        ),
        rows: Object.entries(questions).map(([name, { type, instructions, options, majority }]) => [
          code(name),
          type,
          instructions,
          listSome(options, LISTED_OPTIONS),
          [
            code(majority.answer),
            ` (most common in ${majority.from}; scores ${percent(majority.accuracy)})`,
          ],
        ]),
      },
    ],
  };
}
