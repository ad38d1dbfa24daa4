import { forReading } from '../../analysis/figure-text.js';
import type { CurveOnQuestion, CurveSize, Summary } from '../../analysis/summary/summary.js';
import { count, counted, levelText, percent } from '../../core/support/format.js';
import { figure, type CurvesChart, type FigureBlock, type Series } from '../chart.js';
import { notes, right, type Block, type Section } from '../document.js';
import { modelsOn, styleIndexOf, titleOn } from '../figures/series.js';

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

export function learningCurvesFigure(summary: Summary): FigureBlock[] {
  const panels = Object.entries(summary.learning_curves ?? {}).flatMap(([name, { questions }]) =>
    Object.entries(questions).flatMap(([question, { points, rivals }]): CurvesChart[] => {
      const dots = points.flatMap(({ labels, accuracy: { estimate, lower, upper } }) =>
        estimate === null || labels === 0 ? [] : [{ x: labels, y: estimate, lower, upper }],
      );
      if (dots.length === 0) return [];
      const ys = dots.map(({ y }) => y);
      const lowest = Math.min(...ys) - Math.max(0.05, (Math.max(...ys) - Math.min(...ys)) / 2);
      const levels = modelsOn(summary, question)
        .filter((rival) => Object.hasOwn(rivals, rival.name))
        .filter(({ accuracy }) => accuracy.estimate !== null && accuracy.estimate >= lowest)
        .map((rival): Series => ({
          name: rival.name,
          styleIndex: rival.styleIndex,
          reference: true,
          line: [dots[0]!, dots.at(-1)!].map(({ x }) => ({ x, y: rival.accuracy.estimate! })),
        }));
      const styleIndex = styleIndexOf(summary, points.at(-1)!.candidate);
      return [
        {
          type: 'curves',
          title: titleOn(summary, name, question),
          alt: `Accuracy of ${name}: ${dots.map(({ x, y }) => `${percent(y)} with ${counted(x, 'label')}`).join(', ')}.`,
          x: { label: 'Training labels (log scale)', scale: 'log' },
          y: { label: 'Accuracy', scale: 'share' },
          endLabels: true,
          noLegend: true,
          series: [...levels, { name, styleIndex, line: dots, dots }],
        },
      ];
    }),
  );
  return figure({
    name: 'learning-curves',
    title: 'Accuracy by number of labels',
    caption:
      'Each size has its interval. The thin level lines are the rivals. Those far below the curve, and the majority baseline, are only in the table.',
    panels,
  });
}
