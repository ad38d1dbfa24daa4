import { plainNumber } from '../../analysis/figure-text.js';
import type { FrontierPoint, GateComparison } from '../../analysis/gate/comparison.js';
import { isInfiniteWait } from '../../analysis/metrics/wait.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { notesOf } from '../../core/note.js';
import { percent } from '../../core/support/format.js';
import { muted, notes, right, strong, type Block, type Section } from '../document.js';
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
