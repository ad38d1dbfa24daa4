import type { CurveOnQuestion, CurveSize } from '../../analysis/summary/learning-curves.js';
import { forReading } from '../../analysis/figure-text.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { count, counted, levelText } from '../../core/support/format.js';
import { notes, right, type Block, type Section } from '../document.js';

const CAVEAT =
  'Each curve is one draw of the training rows. Its intervals cover the choice of test rows only, and are not corrected for trying several sizes; another seed may pass a rival earlier or later.';

export function learningCurvesSection(summary: Summary): Section {
  const several = Object.keys(summary.questions).length > 1;
  const blocks = Object.entries(summary.learning_curves ?? {}).flatMap(([name, curve]) =>
    Object.entries(curve.questions).flatMap(([question, result]): Block[] => [
      {
        type: 'heading',
        text: several
          ? `${name} on ${question} (shots per label of ${curve.shots_question})`
          : name,
      },
      pointsTable(result, summary.intervals.level),
      ...rivalsTable(result),
    ]),
  );
  return {
    title: 'Learning curves',
    blocks: [...blocks, ...notes(blocks.length > 0 ? [CAVEAT] : [])],
  };
}

function pointsTable({ points }: CurveOnQuestion, level: number): Block {
  const titles = ['Shots', 'Labels in all', 'Accuracy', `${levelText(level)} interval`];
  return {
    type: 'table',
    columns: titles.map(right),
    rows: points.map(({ shots, labels, accuracy }) => {
      const { estimate, interval } = forReading(accuracy);
      return [String(shots), count(labels), estimate, interval];
    }),
  };
}

function rivalsTable({ rivals }: CurveOnQuestion): Block[] {
  const rows = Object.entries(rivals).map(([name, rival]) => [
    name,
    forReading(rival.accuracy).estimate,
    sizeText(rival.by_estimate) + (rival.falls_back ? ', but not at every larger size' : ''),
    sizeText(rival.by_lower_bound),
  ]);
  if (rows.length === 0) return [];
  const passed = ['Passed by estimate', 'Passed by paired lower bound'];
  return [
    {
      type: 'table',
      columns: [
        { title: 'Rival' },
        { title: 'Accuracy', align: 'right' },
        ...passed.map((title) => ({ title, wraps: true })),
      ],
      rows,
    },
  ];
}

function sizeText(size: CurveSize | null): string {
  if (size === null) return 'at no size tried';
  const labels = counted(size.labels, 'label');
  return size.shots === 'all' ? `with all ${labels}` : `${counted(size.shots, 'shot')} (${labels})`;
}
