import type { Summary } from '../../analysis/summary/summary.js';
import { percent } from '../../core/support/format.js';
import { figure, type Axis, type FigureBlock, type Series } from '../chart.js';
import { pointFigureTitle } from '../sections/point.js';
import { styleIndexOf } from './series.js';

/** What every threshold would have given at the decision point. */
export function tradeOffFigure(summary: Summary): FigureBlock[] {
  const { point } = summary;
  if (!point) return [];
  const ranks = point.decided_by === undefined;
  const axis = (key: string): Axis => ({
    label: pointFigureTitle(point.settings, key),
    scale: 'share',
  });
  const x: Axis = ranks ? { label: 'Results read (k)', scale: 'number' } : axis(point.axes.x);
  const y = axis(point.axes.y);
  const series = Object.entries(point.candidates)
    .filter(([name]) => !summary.candidates[name]?.baseline)
    .map(([name, { curve, figures }]): Series => {
      const [across, up] = [point.axes.x, point.axes.y].map(
        (key) => figures[key]?.estimate ?? null,
      );
      const dots = across === null || up === null ? [] : [{ x: across!, y: up! }];
      return { name, styleIndex: styleIndexOf(summary, name), line: curve, dots };
    });
  const bySize = Object.values(summary.gate?.candidates ?? {}).some(
    ({ policy }) => policy.shortcut?.per_size,
  );
  const stands = series.flatMap(({ name, dots }) =>
    dots!.map((dot) => ` ${name} stands at ${percent(dot.y)} for ${percent(dot.x)}.`),
  );
  return figure({
    name: 'trade-off',
    title: 'The trade-off',
    caption: ranks
      ? 'The share of the relevant results that are among the first k. Higher is better.'
      : `Each curve is what every threshold on the probability would have given, in hindsight on the test rows. The large symbol is where the candidate stands.${bySize ? ' The gate also weighs each item by its size, so the symbol can lie off the curve.' : ''}`,
    panels: [
      {
        type: 'curves',
        title: ranks ? 'Recall by depth' : 'At every threshold',
        alt: `${y.label} against ${x.label}.${stands.join('')}`,
        x,
        y,
        series,
      },
    ],
  });
}
