import type { Chart, FigureBlock } from '../chart.js';
import { element, escapeMarkup } from '../markup.js';
import { COLOURS, FONT, truncateMiddle, WIDTH, type Colour, type Drawing } from './canvas.js';
import { drawCurves, drawSwatch } from './curves.js';
import { drawIntervals } from './intervals.js';
import { drawReliability } from './reliability.js';
import { drawScatter, withCloseUp } from './scatter.js';

export interface DrawnFigure {
  panels: (Drawing & Pick<Chart, 'title' | 'alt'>)[];
  legend: (Drawing & { name: string })[];
}

export function drawFigure({ panels }: FigureBlock): DrawnFigure {
  const all = panels.flatMap((chart) =>
    chart.type === 'curves' && !chart.noLegend ? chart.series : [],
  );
  const distinct = new Map(all.map((series) => [`${series.styleIndex} ${series.name}`, series]));
  return {
    panels: panels
      .flatMap((chart): Chart[] => (chart.type === 'scatter' ? withCloseUp(chart) : [chart]))
      .map((chart) => ({ ...draw(chart), title: chart.title, alt: chart.alt })),
    legend: [...distinct.values()].map((series) => ({ ...drawSwatch(series), name: series.name })),
  };
}

function draw(chart: Chart): Drawing {
  switch (chart.type) {
    case 'curves':
      return drawCurves(chart);
    case 'scatter':
      return drawScatter(chart);
    case 'intervals':
      return drawIntervals(chart);
    case 'reliability':
      return drawReliability(chart);
  }
}

const [MARGIN, TITLE, KEY] = [16, 22, 20];

/** A figure as a file. It has a white background, because an image cannot know the page's theme. */
export function svgFile(title: string, { panels, legend }: DrawnFigure): string {
  const columns = Math.min(2, panels.length);
  const placed = (at: number, y: number, ...markup: string[]): string =>
    element(
      'g',
      { transform: `translate(${MARGIN + (at % columns) * (WIDTH + MARGIN)},${y})` },
      ...markup,
    );
  const parts: string[] = [];
  let y = MARGIN;
  for (let first = 0; first < panels.length; first += columns) {
    const row = panels.slice(first, first + columns);
    row.forEach((panel, at) => {
      const heading = element(
        'text',
        { y: -8, 'font-weight': 600 },
        escapeMarkup(truncateMiddle(panel.title, 44)),
      );
      parts.push(placed(at, y + TITLE, heading, panel.markup));
    });
    y += TITLE + Math.max(...row.map(({ height }) => height)) + MARGIN;
  }
  legend.forEach(({ name, markup }, at) => {
    const label = element('text', { x: 44, y: 11 }, escapeMarkup(truncateMiddle(name, 42)));
    parts.push(placed(at, y + Math.floor(at / columns) * KEY, markup, label));
  });
  const width = MARGIN + columns * (WIDTH + MARGIN);
  const height =
    y + Math.ceil(legend.length / columns) * KEY + (legend.length > 0 ? MARGIN / 2 : 0);
  const ink = COLOURS.ink[0];
  const svg = element(
    'svg',
    {
      xmlns: 'http://www.w3.org/2000/svg',
      role: 'img',
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      color: ink,
      fill: ink,
      'font-family': FONT,
      'font-size': 12,
    },
    element('title', {}, escapeMarkup(title)),
    element('desc', {}, escapeMarkup(panels.map(({ alt }) => alt).join(' '))),
    element('rect', { width, height, rx: 8, fill: COLOURS.paper[0] }),
    parts.join('\n'),
  );
  // Only an attribute can match: in text, the quotes are escaped.
  return `${svg.replace(/="var\(--(\w+)\)"/g, (_, name: Colour) => `="${COLOURS[name][0]}"`)}\n`;
}
