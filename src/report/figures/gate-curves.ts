import type { Summary } from '../../analysis/summary/summary.js';
import { percent } from '../../core/support/format.js';
import { definitionOf } from '../../points/table.js';
import { figure, type FigureBlock, type Point, type Series } from '../chart.js';
import { styleIndexOf } from './series.js';

/** What a gate at a decision point gains against what it loses, with its limit. */
export function gateCurvesFigure(summary: Summary): FigureBlock[] {
  const { gate, point } = summary as Required<Summary>;
  const { saving, stopped, harm } = definitionOf(point.settings).shortcut!;
  const { max_harm, max_stopped } = gate.settings;
  // A hook's gain is the harm that it prevents.
  const place = ({ x, y }: Point): Point => (stopped ? { x, y: 1 - y } : { x: y, y: x });
  const [price, gain] = stopped
    ? [stopped.title, 'Risky commands caught']
    : [harm.title, saving.title];
  const limit = stopped ? max_stopped : max_harm;
  const curves = Object.entries(point.candidates)
    .filter(([name]) => !summary.candidates[name]!.baseline)
    .map(([name, { gate_curve = [], figures }]) => {
      const own = gate.candidates[name];
      const x = (own?.stopped ?? own?.saving ?? figures[(stopped ?? saving).metric])?.estimate;
      const y = (own?.harm ?? figures[harm.metric])?.estimate;
      const dots = typeof x === 'number' && typeof y === 'number' ? [place({ x, y })] : [];
      return { name, dots, line: gate_curve.map(place).sort((a, b) => a.x - b.x || a.y - b.y) };
    });
  const farthest = Math.max(...curves.flatMap(({ dots }) => dots.map(({ x }) => x)), 0);
  const end = Math.min(1, Math.max(4 * (limit ?? 1), 1.25 * farthest));
  const series = curves.map(({ name, dots, line }): Series => ({
    name,
    styleIndex: styleIndexOf(summary, name),
    dots,
    line: cutAt(end, line),
  }));
  const stands = curves.flatMap(({ name, dots }) =>
    dots.map(({ x, y }) => ` ${name} stands at ${percent(y)} for ${percent(x)}.`),
  );
  const title = `${gain} against ${price.toLowerCase()}`;
  return figure({
    name: 'gate',
    title,
    caption: `Up and to the left is better. A symbol is a gate at its threshold, and its curve is every other threshold, in hindsight.${limit === undefined ? '' : ` The dashed line is the limit of ${percent(limit)}.`}`,
    panels: [
      {
        type: 'curves',
        title,
        alt: `${title}.${stands.join('')}`,
        x: { label: price, scale: 'share', domain: [0, end] },
        y: { label: gain, scale: 'share' },
        series,
        guides: limit === undefined ? [] : [{ type: 'limit', x: limit }],
      },
    ],
  });
}

function cutAt(end: number, line: Point[]): Point[] {
  const beyond = line.findIndex(({ x }) => x > end);
  if (beyond <= 0) return beyond < 0 ? line : [];
  const [from, to] = [line[beyond - 1]!, line[beyond]!];
  const y = from.y + ((to.y - from.y) * (end - from.x)) / (to.x - from.x);
  return [...line.slice(0, beyond), { x: end, y }];
}
