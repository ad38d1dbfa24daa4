import { count } from '../../core/support/format.js';
import type { ReliabilityChart } from '../chart.js';
import { axes, FRAME, scaleOf, type FittedAxis } from './axes.js';
import { paint, Plot, renderPlot, seriesStyle, type Drawing } from './canvas.js';
import { diagonal } from './curves.js';

type Bin = ReliabilityChart['bins'][number];

const TICKS = [0, 0.25, 0.5, 0.75, 1];
/** The counts stand in a strip below 0, in units of the y axis. */
const STRIP = { base: -0.3, height: 0.18 };

export function drawReliability({ bins, styleIndex }: ReliabilityChart): Drawing {
  const { colour, symbol } = seriesStyle(styleIndex);
  const shares = { scale: 'share', ticks: TICKS } as const;
  const x: FittedAxis = { ...shares, label: 'Probability given to the answer', domain: [0, 1] };
  const y: FittedAxis = { ...shares, label: 'Right answers', domain: [STRIP.base, 1] };
  const fullest = Math.max(...bins.map(({ n }) => n));
  const top = ({ n }: Bin): number => STRIP.base + (STRIP.height * n) / fullest;
  const at = { x: 'probability', y: 'accuracy' };
  return renderPlot({
    ...FRAME,
    height: 280,
    x: scaleOf(x),
    y: scaleOf(y),
    r: { type: 'identity' },
    marks: [
      ...axes(x, y),
      diagonal(),
      Plot.rect(bins, {
        x1: 'lower',
        x2: 'upper',
        y1: STRIP.base,
        y2: top,
        fill: colour,
        fillOpacity: 0.45,
        insetLeft: 1,
        insetRight: 1,
      }),
      Plot.ruleY([STRIP.base], { stroke: paint('muted') }),
      Plot.text(['Count'], {
        y: STRIP.base,
        frameAnchor: 'left',
        textAnchor: 'end',
        dx: -5,
        dy: -7,
        fill: paint('muted'),
      }),
      // Only the tallest bar is labelled, since a bin is narrower than its count.
      Plot.text([bins.find(({ n }) => n === fullest)], {
        x: ({ lower, upper }: Bin) => (lower + upper) / 2,
        y: top,
        text: ({ n }: Bin) => count(n),
        dy: -7,
        fontSize: 10,
      }),
      Plot.line(bins, { ...at, stroke: colour, strokeWidth: 1, strokeOpacity: 0.55 }),
      Plot.dot(bins, {
        ...at,
        symbol,
        fill: colour,
        r: ({ n }: Bin) => 2 + 2.5 * Math.sqrt(n / fullest),
      }),
    ],
  });
}
