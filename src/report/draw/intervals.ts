import type { IntervalsChart } from '../chart.js';
import { fitDomain, roundValues, tickText } from './axes.js';
import { paint, Plot, renderPlot, truncateMiddle, type Drawing } from './canvas.js';

/** In pixels: each row and each cutoff has a lane, with its label above its mark. */
const LANE = 34;
const AXIS = 24;

export function drawIntervals({ rows, cutoffs, scale }: IntervalsChart): Drawing {
  const domain = fitDomain(scale, [
    ...rows.flatMap(({ estimate, lower, upper }) => [
      estimate,
      lower ?? estimate,
      upper ?? estimate,
    ]),
    ...cutoffs.map(({ value }) => value),
  ]);
  const height = (rows.length + cutoffs.length) * LANE + 4;
  const markAt = (lane: number): number => lane * LANE + 25;
  const ink = paint('ink');
  const placed = rows.map((row, lane) => ({ ...row, y: markAt(lane) }));
  const bounded = placed.filter(({ lower, upper }) => lower !== null && upper !== null);
  const bands = cutoffs.map((cutoff, at) => ({ ...cutoff, y: markAt(rows.length + at) }));
  const labels = {
    y: 'y',
    text: ({ label }: { label: string }) => truncateMiddle(label, 48),
    frameAnchor: 'left',
    dy: -14,
    fontSize: 12,
    stroke: paint('paper'),
    strokeWidth: 4,
  } as const;
  return renderPlot({
    height: height + AXIS,
    margin: 0,
    marginRight: 16,
    marginLeft: 12,
    marginBottom: AXIS,
    x: { domain },
    y: { domain: [height, 0], axis: null },
    marks: [
      Plot.axisX({
        ticks: roundValues(...domain),
        tickSize: 4,
        tickFormat: tickText(scale),
        label: null,
        color: paint('muted'),
      }),
      Plot.ruleY([height], { stroke: paint('muted') }),
      Plot.ruleY(placed, { y: 'y', stroke: paint('rule') }),
      ...bands.flatMap(({ value, side, tone, y }) => [
        Plot.ruleY([y], {
          x1: value,
          x2: side === 0 ? value : domain[side < 0 ? 0 : 1],
          stroke: paint(tone),
          strokeWidth: 9,
          strokeOpacity: 0.35,
        }),
        Plot.ruleX([value], {
          y1: markAt(0) - 7,
          y2: markAt(0) + 7,
          stroke: paint(tone),
          strokeWidth: 1.5,
        }),
        Plot.ruleX([value], { y1: y - 6, y2: y + 6, stroke: paint(tone), strokeWidth: 2 }),
      ]),
      Plot.ruleY(bounded, { y: 'y', x1: 'lower', x2: 'upper', stroke: ink, strokeWidth: 2.5 }),
      Plot.dot(placed, {
        x: 'estimate',
        y: 'y',
        r: 4,
        fill: ink,
        stroke: paint('paper'),
        strokeWidth: 1,
      }),
      Plot.text(placed, { ...labels, fill: ink }),
      ...bands.map((band) => Plot.text([band], { ...labels, fill: paint(band.tone) })),
    ],
  });
}
