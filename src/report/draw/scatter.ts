import { percent } from '../../core/support/format.js';
import type { LabelledPoint, ScatterChart } from '../chart.js';
import { axes, fitDomain, FRAME, pixelScale, scaleOf, type FittedAxis } from './axes.js';
import {
  paint,
  Plot,
  renderPlot,
  seriesStyle,
  truncateMiddle,
  WIDTH,
  type Drawing,
} from './canvas.js';
import { LINE_HEIGHT, nearestIn, placeLabels, textWidth, type Box } from './place-labels.js';

const HEIGHT = 260;
const RADIUS = 4;
/** The share of the y axis that is kept for points below the scale. */
const STRIP = 0.16;
const PLOT_AREA: Box = {
  left: FRAME.marginLeft,
  right: WIDTH - FRAME.marginRight,
  top: FRAME.marginTop,
  bottom: HEIGHT - FRAME.marginBottom,
};

interface Layout {
  x: FittedAxis;
  y: FittedAxis;
  across: ReturnType<typeof pixelScale>;
  down: ReturnType<typeof pixelScale>;
  /** The points as they are drawn, in the chart's order. */
  shown: LabelledPoint[];
  /** Where the y axis ends, if there is a strip beneath it. */
  axisEnd?: number;
}

function layoutOf({ points, limit, level, ...chart }: ScatterChart): Layout {
  const far = level ? [] : farBelow(points);
  const ys = points
    .filter((point) => !far.includes(point))
    .flatMap(({ y, lower, upper }) => [lower ?? y, upper ?? y]);
  const [low, high] = fitDomain(chart.y.scale, level ? [...ys, level.y] : ys);
  const strip = far.length > 0 ? (high - low) * STRIP : 0;
  const xs = [...points, ...(limit ? [limit] : [])].map(({ x }) => x);
  const x: FittedAxis = { domain: fitDomain(chart.x.scale, xs), ...chart.x };
  const y: FittedAxis = { ...chart.y, domain: [low - strip, high], ticksFrom: low };
  const shown = points.map((point): LabelledPoint => {
    const label = truncateMiddle(point.label, 22);
    if (!far.includes(point)) return { ...point, label };
    const offScale = { y: low - strip / 2, lower: null, upper: null };
    return { ...point, ...offScale, label: `${label} ↓ ${percent(point.y)}` };
  });
  return {
    x,
    y,
    shown,
    axisEnd: strip > 0 ? low : undefined,
    across: pixelScale(x, PLOT_AREA.left, PLOT_AREA.right),
    down: pixelScale(y, PLOT_AREA.bottom, PLOT_AREA.top),
  };
}

/** Replaces the largest cluster of overlapping points by one mark, and shows it in a second panel. */
export function withCloseUp(chart: ScatterChart): ScatterChart[] {
  if (!chart.closeUp) return [chart];
  const { shown, across, down } = layoutOf(chart);
  const pixels = shown.map(({ x, y }) => [across.to(x), down.to(y)] as const);
  const within = (reach: number, [x, y]: readonly [number, number]): LabelledPoint[] =>
    chart.points.filter(
      (_, at) => Math.abs(pixels[at]![0] - x) < reach && Math.abs(pixels[at]![1] - y) < reach,
    );
  const [cluster] = pixels
    .filter((centre) => within(2 * RADIUS + 4, centre).length > 1)
    .map((centre) => within(4 * RADIUS, centre))
    .sort((a, b) => b.length - a.length);
  if (!cluster) return [chart];
  const middle = (key: 'x' | 'y'): number =>
    cluster.reduce((sum, it) => sum + it[key], 0) / cluster.length;
  const mark = { label: `${cluster.length} in the close-up`, x: middle('x'), y: middle('y') };
  const alt = `A close-up of ${cluster.map(({ label }) => label).join(', ')}.`;
  return [
    { ...chart, points: [...chart.points.filter((point) => !cluster.includes(point)), mark] },
    { ...chart, title: `${chart.title}: close-up`, alt, points: cluster },
  ];
}

export function drawScatter(chart: ScatterChart): Drawing {
  const { x, y, across, down, shown, axisEnd } = layoutOf(chart);
  const { limit, level } = chart;
  const boxes = shown.flatMap((point): Box[] => {
    const [px, py, r] = [across.to(point.x), down.to(point.y), RADIUS + 1.5];
    const [top, bottom] = [down.to(point.upper ?? point.y), down.to(point.lower ?? point.y)];
    return [
      { left: px - r, right: px + r, top: py - r, bottom: py + r },
      { left: px - 2, right: px + 2, top, bottom },
    ];
  });
  if (limit)
    boxes.push({ ...PLOT_AREA, left: across.to(limit.x) - 2, right: across.to(limit.x) + 2 });
  if (level) boxes.push({ ...PLOT_AREA, top: down.to(level.y) - 1, bottom: down.to(level.y) + 1 });
  const labels = placeLabels(
    shown.map((point) => ({ x: across.to(point.x), y: down.to(point.y), text: point.label })),
    boxes,
    { ...PLOT_AREA, right: WIDTH, top: PLOT_AREA.top - LINE_HEIGHT / 4 },
  );
  const inData = (at: { x: number; y: number }): [number, number] => [
    across.from(at.x),
    down.from(at.y),
  ];

  return renderPlot({
    ...FRAME,
    height: HEIGHT,
    x: scaleOf(x),
    y: scaleOf(y),
    marks: [
      limit &&
        Plot.rect([0], {
          x1: limit.x,
          x2: x.domain[1],
          y1: y.domain[0],
          y2: y.domain[1],
          fill: paint('wash'),
        }),
      ...axes(x, y),
      ...(limit ? limitMarks(limit, y, across.to(limit.x)) : []),
      axisEnd !== undefined
        ? Plot.ruleY([axisEnd], { stroke: paint('muted'), strokeDasharray: '1 4' })
        : null,
      level ? Plot.ruleY([level.y], { stroke: paint('muted'), strokeWidth: 1.2 }) : null,
      ...labels
        .filter(({ needsLeader }) => needsLeader)
        .map((label) =>
          Plot.line([inData(label), inData(nearestIn(label.box, label))], {
            stroke: paint('muted'),
            strokeWidth: 0.7,
          }),
        ),
      ...shown.flatMap(pointMarks),
      ...labels.map(({ box, text, x: pointX }, at) => {
        // The width of a label is estimated, so it is aligned to the side that faces its point.
        const side = box.left > pointX ? 'start' : box.right < pointX ? 'end' : 'middle';
        const anchor = { start: box.left, end: box.right, middle: (box.left + box.right) / 2 }[
          side
        ];
        return Plot.text([inData({ x: anchor, y: (box.top + box.bottom) / 2 })], {
          text: () => text,
          textAnchor: side,
          fill: paint('ink'),
          fontWeight: shown[at]!.emphasised ? 700 : undefined,
        });
      }),
    ],
  });
}

/** The lowest points, if they lie so far below at least three others that they would squash them. */
function farBelow(points: LabelledPoint[]): LabelledPoint[] {
  const sorted = points.toSorted((a, b) => b.y - a.y);
  const top = Math.max(...sorted.map(({ y, upper }) => upper ?? y));
  const cut = sorted.findIndex((point, at) => {
    if (at < 3 || sorted.length - at > 2) return false;
    const { y, lower } = sorted[at - 1]!;
    return (lower ?? y) - (point.upper ?? point.y) > Math.max(0.05, 2 * (top - (lower ?? y)));
  });
  return cut < 0 ? [] : sorted.slice(cut);
}

function pointMarks(point: LabelledPoint): Plot.Markish[] {
  if (point.styleIndex === undefined)
    return [
      Plot.dot([point], {
        x: 'x',
        y: 'y',
        r: RADIUS + 1,
        symbol: 'asterisk',
        stroke: paint('ink'),
      }),
    ];
  const { colour } = seriesStyle(point.styleIndex);
  const { lower, upper, hollow, square } = point;
  return [
    typeof lower === 'number' && typeof upper === 'number'
      ? Plot.ruleX([point], { x: 'x', y1: 'lower', y2: 'upper', stroke: colour, strokeWidth: 1.5 })
      : null,
    Plot.dot([point], {
      x: 'x',
      y: 'y',
      r: RADIUS,
      symbol: square ? 'square' : 'circle',
      stroke: colour,
      fill: hollow ? paint('paper') : colour,
    }),
  ];
}

/** Draws the limit, and names it above the plot. */
function limitMarks(
  { x: at, label }: NonNullable<ScatterChart['limit']>,
  y: FittedAxis,
  pixel: number,
): Plot.Markish[] {
  const half = textWidth(label) / 2;
  // The label stays clear of the y axis's title and of the right edge.
  const centre = Math.min(WIDTH - half, Math.max(textWidth(y.label) + 8 + half, pixel));
  return [
    Plot.ruleX([at], { stroke: paint('ink'), strokeDasharray: '4 3' }),
    Plot.text([at], {
      x: at,
      text: () => label,
      frameAnchor: 'top',
      dx: Math.round(centre - pixel),
      dy: -15,
      fill: paint('ink'),
    }),
  ];
}
