import type { CurvesChart, Guide, Point, Series } from '../chart.js';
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
import { spreadApart, textWidth } from './place-labels.js';

const XY = { x: 'x', y: 'y' };
const HEIGHT = 250;
/** In pixels: the room between the end of a line and its label. */
const LEADER = 12;

export function drawCurves({ series, guides = [], endLabels, ...chart }: CurvesChart): Drawing {
  const points = series.flatMap(({ line = [], dots = [] }) => [...line, ...dots]);
  const bounds = series.flatMap(({ dots = [], band = [] }) => [
    ...dots.flatMap(({ y, lower, upper }) => [lower ?? y, upper ?? y]),
    ...band.flatMap(({ lower, upper }) => [lower, upper]),
  ]);
  const xs = [...points, ...guides].flatMap((it) => ('x' in it ? it.x : []));
  const ys = [...points, ...guides].flatMap((it) => ('y' in it ? it.y : [])).concat(bounds);
  const x: FittedAxis = { domain: fitDomain(chart.x.scale, xs), ...chart.x };
  const y: FittedAxis = { domain: fitDomain(chart.y.scale, ys), ...chart.y };
  const names = endLabels ? series.map(({ name }) => truncateMiddle(name, 16)) : [];
  const marginRight = Math.max(FRAME.marginRight, ...names.map((it) => textWidth(it) + LEADER + 2));
  return renderPlot({
    ...FRAME,
    marginRight,
    height: HEIGHT,
    x: scaleOf(x),
    y: scaleOf(y),
    marks: [
      ...axes(x, y),
      ...series.map(bandMark),
      ...guides.flatMap((guide) => guideMarks(guide, x)),
      ...series.map((one) => lineMark(one, chart.noLegend && !one.reference)),
      ...series.flatMap(dotMarks),
      ...endLabelMarks(series, names, x, y, WIDTH - marginRight),
    ],
  });
}

/** A series as its legend shows it. */
export function drawSwatch({ styleIndex, line, dots = [] }: Series): Drawing {
  const { colour, dash, symbol } = seriesStyle(styleIndex);
  return renderPlot({
    width: 36,
    height: 14,
    margin: 0,
    axis: null,
    x: { domain: [0, 1] },
    marks: [
      line && Plot.ruleY([0], { stroke: colour, strokeWidth: 2, strokeDasharray: dash }),
      dots.length > 0 ? Plot.dot([[0.5, 0]], { symbol, fill: colour, r: 4 }) : null,
    ],
  });
}

export function diagonal(): Plot.Markish {
  const ends: Point[] = [0, 1].map((end) => ({ x: end, y: end }));
  return Plot.line(ends, { ...XY, stroke: paint('muted'), strokeWidth: 1, strokeDasharray: '3 3' });
}

function bandMark({ styleIndex, band }: Series): Plot.Markish {
  const fill = seriesStyle(styleIndex).colour;
  return band && Plot.areaY(band, { x: 'x', y1: 'lower', y2: 'upper', fill, fillOpacity: 0.2 });
}

function lineMark({ styleIndex, line = [], reference }: Series, solid = false): Plot.Markish {
  const { colour, dash } = seriesStyle(styleIndex);
  const strokeWidth = reference ? 1 : 1.8;
  return Plot.line(line, {
    ...XY,
    stroke: colour,
    strokeWidth,
    strokeDasharray: solid ? undefined : dash,
  });
}

function dotMarks({ styleIndex, dots = [] }: Series): Plot.Markish[] {
  const { colour, symbol } = seriesStyle(styleIndex);
  return dots.flatMap((dot) => [
    typeof dot.lower === 'number' && typeof dot.upper === 'number'
      ? Plot.ruleX([dot], { x: 'x', y1: 'lower', y2: 'upper', stroke: colour, strokeWidth: 1.5 })
      : null,
    Plot.dot([dot], {
      ...XY,
      symbol,
      r: dots.length > 1 ? 3.5 : 5,
      fill: colour,
      stroke: paint('paper'),
      strokeWidth: 0.8,
    }),
  ]);
}

/** Names each line in the right margin, with a leader from the line's end. */
function endLabelMarks(
  series: Series[],
  names: string[],
  x: FittedAxis,
  y: FittedAxis,
  right: number,
): Plot.Markish[] {
  const [top, bottom] = [FRAME.marginTop, HEIGHT - FRAME.marginBottom];
  const [across, down] = [pixelScale(x, FRAME.marginLeft, right), pixelScale(y, bottom, top)];
  const ends = names.map((_, at) => series[at]!.line!.at(-1)!);
  const heights = spreadApart(
    ends.map((end) => down.to(end.y)),
    top,
    bottom,
  );
  return names.flatMap((name, at) => {
    const label = { x: across.from(right + LEADER - 2), y: down.from(heights[at]!) };
    const stroke = seriesStyle(series[at]!.styleIndex).colour;
    return [
      Plot.line([ends[at]!, label], { ...XY, stroke, strokeWidth: 0.7 }),
      Plot.text([label], {
        ...XY,
        text: () => name,
        textAnchor: 'start',
        dx: 2,
        fill: paint('ink'),
      }),
    ];
  });
}

function guideMarks(guide: Guide, { domain: [least, most] }: FittedAxis): Plot.Markish[] {
  if (guide.type === 'diagonal') return [diagonal()];
  const stroke = paint('ink');
  if (guide.type === 'level') return [Plot.ruleY([guide.y], { stroke, strokeDasharray: '3 3' })];
  if (guide.type === 'limit') return [Plot.ruleX([guide.x], { stroke, strokeDasharray: '4 3' })];
  const halfWidth = (most / least) ** 0.025;
  return [
    Plot.ruleX([guide.x], { stroke, strokeDasharray: '4 3' }),
    Plot.ruleY([guide.y], {
      x1: guide.x / halfWidth,
      x2: guide.x * halfWidth,
      stroke,
      strokeWidth: 2.5,
    }),
  ];
}
