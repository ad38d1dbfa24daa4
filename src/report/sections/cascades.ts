import type { Summary } from '../../analysis/summary.js';
import type { GateComparison } from '../../gate/comparison.js';
import { muted, notes, strong, type Block, type Column, type Section } from '../document.js';
import { forReading, percent, plainNumber } from '../numbers.js';
import { withInterval } from './gate.js';

const right = (title: string): Column => ({ title, align: 'right' });

export function cascadesSection({ gate }: Pick<Summary, 'gate'>): Section {
  return {
    title: 'Cascades and the frontier',
    blocks: gate ? [...cascades(gate), ...frontier(gate)] : [],
  };
}

function cascades({ cascades: all, fallback }: GateComparison): Block[] {
  if (Object.keys(all).length === 0) return [];
  const titles = ['Sent on', 'Accuracy', 'Random', 'Oracle', 'p50 ms', 'p95 ms', 'USD/1k'];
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
        ...[cascade.latency_p50, cascade.latency_p95, cascade.cost].map(
          (figure) => forReading(figure).estimate,
        ),
      ]),
    },
    ...notes([
      `What a gate does not act on goes to ${fallback}, and takes both stages' time and cost. Random and Oracle send on the same share, by chance and with foresight.`,
    ]),
  ];
}

function frontier({ frontier: points }: GateComparison): Block[] {
  if (points.length < 2) return [];
  return [
    {
      type: 'table',
      columns: [
        { title: 'Choice', wraps: true },
        ...['Accuracy', 'p95 ms', 'USD/1k'].map(right),
        { title: 'Frontier', wraps: true },
      ],
      rows: points.map(({ name, accuracy, latency_p95, cost, beaten_by }) => [
        beaten_by === null ? strong(name) : name,
        percent(accuracy),
        plainNumber(latency_p95, 'ms'),
        plainNumber(cost, 'usd_per_1000'),
        beaten_by === null ? 'on it' : muted(`beaten by ${beaten_by}`),
      ]),
    },
    ...notes([
      'A choice is on the frontier if no other is as good in all three estimates. Local models count as free.',
    ]),
  ];
}
