import { plainNumber } from '../../analysis/figure-text.js';
import type { FrontierPoint, GateComparison } from '../../analysis/gate/comparison.js';
import { isInfiniteWait } from '../../analysis/metrics/time-and-cost.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { notesOf } from '../../core/note.js';
import { percent } from '../../core/support/format.js';
import {
  figure,
  type Axis,
  type CurvesChart,
  type FigureBlock,
  type ScatterChart,
} from '../chart.js';
import { muted, notes, right, strong, type Block, type Section } from '../document.js';
import { SHORTEST_MS } from '../figures/latency.js';
import { modelsOn, styleIndexOf, wholeShare } from '../figures/series.js';
import { withInterval } from './gate.js';

export function cascadesSection({ gate }: Pick<Summary, 'gate'>): Section {
  return {
    title: Object.keys(gate?.cascades ?? {}).length > 0 ? 'Cascades and the frontier' : 'Frontier',
    blocks: gate ? [...cascades(gate), ...frontier(gate)] : [],
  };
}

function cascades({ cascades: all, fallback }: GateComparison): Block[] {
  if (Object.keys(all).length === 0) return [];
  const titles = ['Escalated', 'Accuracy', 'Random', 'Oracle', 'p50 ms', 'p95 ms', 'USD/1k'];
  return [
    {
      type: 'table',
      columns: [{ title: 'Cascade', wraps: true }, ...titles.map(right)],
      rows: Object.entries(all).map(([name, cascade]) => [
        `${name} → ${fallback}`,
        percent(cascade.escalated),
        withInterval(cascade.accuracy),
        percent(cascade.random_accuracy),
        percent(cascade.oracle_accuracy),
        ...[cascade.latency_p50, cascade.latency_p95, cascade.cost].map((figure) =>
          isInfiniteWait(figure) ? '∞' : plainNumber(figure.estimate, figure.unit),
        ),
      ]),
    },
    ...notes([
      `What a gate does not act on goes to ${fallback}, and takes both stages' time and cost. Random escalates the same share of items at random, and Oracle escalates the best possible items.`,
      ...Object.entries(all).flatMap(([name, { latency_p95, cost }]) =>
        [latency_p95, cost]
          .flatMap(notesOf)
          .filter(({ code }) => code === 'failures_count_as_0')
          .map(({ says }) => `${name} → ${fallback}: ${says}`),
      ),
    ]),
  ];
}

function frontier({ frontier: points }: GateComparison): Block[] {
  if (points.length < 2) return [];
  const place = ({ beaten_by, cost }: FrontierPoint): string =>
    `${beaten_by === null ? 'on the frontier' : `beaten by ${beaten_by}`}${cost === null ? ', cost unknown' : ''}`;
  return [
    {
      type: 'table',
      columns: [
        { title: 'Choice', wraps: true },
        ...['Accuracy', 'p95 ms', 'USD/1k'].map(right),
        { title: 'Frontier', wraps: true },
      ],
      rows: points.map((point) => [
        point.beaten_by === null ? strong(point.name) : point.name,
        percent(point.accuracy),
        plainNumber(point.latency_p95, 'ms'),
        plainNumber(point.cost, 'usd_per_1000'),
        point.beaten_by === null ? place(point) : muted(place(point)),
      ]),
    },
    ...notes([
      'A choice is on the frontier unless another is as good in all three estimates and better in one. Local models count as free.',
    ]),
  ];
}

const ACCURACY: Axis = { label: 'Accuracy', scale: 'share' };

export function cascadeFigures(summary: Summary): FigureBlock[] {
  const { gate } = summary;
  return gate ? [...cascadeChart(summary, gate), ...frontierChart(summary, gate)] : [];
}

/** One panel for each cascade, on the same axes, because the curves would overlap in one panel. */
function cascadeChart(
  summary: Summary,
  { cascades: all, fallback, settings }: GateComparison,
): FigureBlock[] {
  if (fallback === null) return [];
  const alone = summary.candidates[fallback]!.questions[settings.question]!.accuracy.estimate!;
  const shown = modelsOn(summary, settings.question).filter(({ name }) => Object.hasOwn(all, name));
  const ys = shown.flatMap(({ name }) => [
    all[name]!.accuracy.estimate ?? alone,
    ...all[name]!.curve.map((at) => at.accuracy),
  ]);
  const [least, most] = [Math.min(alone, ...ys), Math.max(alone, ...ys)];
  const room = (most - least) * 0.1 || 0.01;
  return figure({
    name: 'cascades',
    title: 'Accuracy by share escalated',
    caption: `Each curve sends more and more of a candidate's least confident answers to ${fallback}, whose own accuracy is the dashed level. The curves are drawn in hindsight on the test rows. Only the marked point, where the gate stands, could be deployed.`,
    panels: shown.map(({ name, styleIndex }): CurvesChart => {
      const { curve, escalated, accuracy } = all[name]!;
      return {
        type: 'curves',
        title: `${name} → ${fallback}`,
        alt: `The gate of ${name} escalates ${percent(escalated)} of items to ${fallback}.`,
        x: wholeShare('Items escalated'),
        y: { ...ACCURACY, domain: [Math.max(0, least - room), Math.min(1, most + room)] },
        guides: [{ type: 'level', y: alone }],
        noLegend: true,
        series: [
          {
            name,
            styleIndex,
            line: curve
              .map((at) => ({ x: at.escalated, y: at.accuracy }))
              .sort((a, b) => a.x - b.x),
            dots: accuracy.estimate === null ? [] : [{ x: escalated, y: accuracy.estimate }],
          },
        ],
      };
    }),
  });
}

function frontierChart(summary: Summary, gate: GateComparison): FigureBlock[] {
  const firstStages = new Map(
    Object.keys(gate.cascades).map((name) => [`${name} → ${gate.fallback}`, name]),
  );
  const candidateOf = ({ name }: FrontierPoint): string => firstStages.get(name) ?? name;
  const models = modelsOn(summary, gate.settings.question).map(({ name }) => name);
  const shown = gate.frontier.filter((point) => models.includes(candidateOf(point)));
  // With no cascade and no cost, the chart of the first screen already shows the frontier.
  if (shown.length < 2 || (firstStages.size === 0 && !shown.some(({ cost }) => cost))) return [];
  const best = shown.filter(({ beaten_by }) => beaten_by === null).map(({ name }) => name);
  const against = (key: 'latency_p95' | 'cost', title: string, x: Axis): ScatterChart => ({
    type: 'scatter',
    title,
    alt: `${title}. On the frontier: ${best.join(', ')}.`,
    x,
    y: ACCURACY,
    closeUp: true,
    points: shown
      .filter((point) => point[key] !== null)
      .map((point) => ({
        label: point.name,
        styleIndex: styleIndexOf(summary, candidateOf(point)),
        x: key === 'cost' ? point.cost! : Math.max(SHORTEST_MS, point.latency_p95!),
        y: point.accuracy,
        hollow: point.beaten_by !== null,
        square: firstStages.has(point.name),
      })),
  });
  return figure({
    name: 'frontier',
    title: 'The frontier',
    caption: `Up and to the left is better. A filled symbol is on the frontier, and a hollow one is beaten by another choice.${firstStages.size > 0 ? ' A square is a cascade.' : ''} These are estimates, so close points may swap places.`,
    panels: [
      against('latency_p95', 'Accuracy and time', { label: 'p95 in ms (log scale)', scale: 'log' }),
      ...(shown.some(({ cost }) => cost)
        ? [against('cost', 'Accuracy and cost', { label: 'USD per 1,000', scale: 'number' })]
        : []),
    ],
  });
}
