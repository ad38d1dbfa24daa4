import { forReading } from '../analysis/figure-text.js';
import type {
  Disagreements,
  Inspection,
  QuestionInspection,
  Slices,
  SuspectLabels,
} from '../analysis/inspect/inspection.js';
import type { InspectedItem } from '../analysis/inspect/item-table.js';
import { count, counted, levelText, percent } from '../core/support/format.js';
import { listSome } from '../core/support/suggest.js';
import {
  code,
  muted,
  notes,
  right,
  strong,
  type Block,
  type ReportDocument,
  type Section,
  type Text,
} from './document.js';
import { withInterval } from './sections/gate.js';

/** With more candidates than this, intervals would make the table of slices too wide. */
const MOST_WITH_INTERVALS = 3;

export function inspectionDocument(inspection: Inspection): ReportDocument {
  const { title, rows, level, columns, questions } = inspection;
  const sections = Object.entries(questions).flatMap(([name, found]): Section[] => [
    ...(found.errors
      ? [{ title: `Errors on ${name}`, blocks: errorBlocks(found.errors, rows) }]
      : []),
    ...(found.differ
      ? [{ title: `Disagreements on ${name}`, blocks: differBlocks(found.differ, inspection) }]
      : []),
    ...(found.by
      ? [
          {
            title: `Accuracy on ${name} by ${found.by.column}`,
            blocks: sliceBlocks(found.by, level),
          },
        ]
      : []),
    ...(found.suspect_labels
      ? [{ title: `Suspect labels of ${name}`, blocks: suspectBlocks(found.suspect_labels) }]
      : []),
  ]);
  const next: Section = {
    title: 'Look closer',
    blocks: [
      {
        type: 'facts',
        facts: [
          ['--differ A,B', 'the items on which two candidates disagree'],
          ['--by COLUMN', `accuracy for each value of ${listSome(columns)}`],
          ['--suspect-labels', 'the items whose label may be wrong'],
        ],
      },
    ],
  };
  const text = `This run scored ${counted(rows, 'item')}. Confirm any change that they suggest on new items.`;
  const isOverview = Object.values(questions).some(({ errors }) => errors);
  return {
    title,
    sections: [
      { blocks: [{ type: 'banner', label: 'EXPLORATORY', text }] },
      ...sections,
      ...(isOverview ? [next] : []),
    ],
  };
}

function errorBlocks(errors: NonNullable<QuestionInspection['errors']>, rows: number): Block[] {
  return Object.entries(errors).flatMap(([name, { wrong, confusions }]): Block[] => [
    {
      type: 'heading',
      text: `${name} is wrong on ${counted(wrong, 'item')} (${percent(wrong / rows)})`,
    },
    ...notes(
      confusions.map(
        ({ label, answer, n }) => `${count(n)} labelled "${label}" and answered "${answer}"`,
      ),
    ),
  ]);
}

function differBlocks(found: Disagreements, { level }: Inspection): Block[] {
  const [first, second] = found.candidates;
  if (found.count === 0)
    return [
      { type: 'paragraph', text: `${first} and ${second} give the same answer on every item.` },
    ];
  const { estimate, interval } = forReading(found.accuracy_difference);
  const points = (shares: string): string => shares.replaceAll('%', '');
  const text = [
    `${first} and ${second} disagree on ${counted(found.count, 'item')}:`,
    `${first} is right on ${count(found.first_right)}, ${second} on ${count(found.second_right)}, and neither on ${count(found.neither_right)}.`,
    `The accuracy of ${first} minus that of ${second} is ${points(estimate)} percentage points (${levelText(level)} interval: ${points(interval)}).`,
  ].join(' ');
  return [
    { type: 'paragraph', text },
    ...found.items.map((item) =>
      itemBlock(
        item,
        Object.entries(item.answers).map(([name, it]) => [name, answerText(it, item.label)]),
      ),
    ),
    ...capNote(found.items.length, found.count, 'on which both are most confident'),
  ];
}

function sliceBlocks({ column, count: total, order, slices }: Slices, level: number): Block[] {
  const names = Object.keys(slices[0]?.accuracy ?? {});
  const wide = names.length > MOST_WITH_INTERVALS;
  return [
    {
      type: 'table',
      columns: [{ title: column, wraps: true }, right('Items'), ...names.map(right)],
      rows: slices.map(({ value, n, accuracy }) => [
        value,
        count(n),
        ...Object.values(accuracy).map((it) => (wide ? forReading(it).estimate : withInterval(it))),
      ]),
    },
    ...notes([
      wide
        ? 'For intervals, choose two candidates with --differ, or add --json.'
        : `The ${levelText(level)} intervals are not corrected for the number of slices.`,
    ]),
    ...capNote(slices.length, total, order === 'rising' ? 'lowest' : 'with the worst results'),
  ];
}

function suspectBlocks({ candidates, count: total, items }: SuspectLabels): Block[] {
  const voters =
    candidates.length === 1
      ? `${candidates[0]}, the only model, gives`
      : `more than half of the ${candidates.length} models give the same`;
  const text = `On ${counted(total, 'item')}, ${voters} ${candidates.length === 1 ? 'an ' : ''}answer that is not the label.`;
  const caution =
    'Models can share a mistake, so read each item. Correcting only these labels would flatter the models.';
  return [
    { type: 'paragraph', text: total > 0 ? `${text} ${caution}` : text },
    ...items.map((item) =>
      itemBlock(item, [
        [
          'Models say',
          [
            item.suggested,
            muted(` (${item.votes} of ${candidates.length}, score ${item.score.toFixed(2)})`),
          ],
        ],
      ]),
    ),
    ...capNote(items.length, total, 'with the highest scores'),
  ];
}

function itemBlock({ id, text, label }: InspectedItem, facts: [string, Text][]): Block {
  return {
    type: 'facts',
    facts: [['Item', [code(id), ` ${text}`]], ['Label', strong(label)], ...facts],
  };
}

function answerText(
  { answer, confidence, failed }: InspectedItem['answers'][string],
  label: string,
): Text {
  if (failed) return '✗ failed';
  const sure = confidence === null ? '' : ` (${percent(confidence)})`;
  return [`${answer === label ? '✓' : '✗'} ${answer ?? 'none of the options'}`, muted(sure)];
}

function capNote(shown: number, total: number, which: string): Block[] {
  return notes(
    shown < total
      ? [`These are the ${count(shown)} of ${count(total)} ${which}. --limit shows more.`]
      : [],
  );
}
