import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom/worker';
import { oneLine } from '../../core/support/format.js';
import { element, escapeMarkup } from '../markup.js';

export { Plot };

/** The width of every panel, chosen so that a phone shows it at about its true size. */
export const WIDTH = 340;

/** The inside of an SVG element. */
export interface Drawing {
  width: number;
  height: number;
  markup: string;
}

interface SvgNode {
  localName: string;
  textContent: string;
  attributes: Iterable<{ name: string; value: string }>;
  childNodes: SvgNode[];
}

const page = parseHTML('<html></html>') as object;

export function renderPlot(options: Plot.PlotOptions & { height: number }): Drawing {
  const { width = WIDTH, height } = options;
  // Plot's types name the DOM's, which this package is compiled without.
  const host: object = { document: (page as { document: unknown }).document };
  const svg = Plot.plot({ ...options, width, ...host }) as unknown as SvgNode;
  const attributes = { fill: 'currentColor', 'font-size': 11, 'text-anchor': 'middle' };
  return { width, height, markup: element('g', attributes, ...svg.childNodes.map(written)) };
}

/**
 * Serialises a node without styles, which the page's CSP forbids, and without ARIA labels.
 * Coordinates are rounded, since the last digits of a logarithm differ between machines.
 */
function written(node: SvgNode): string {
  if (node.localName === '#text') return escapeMarkup(node.textContent);
  if (node.localName === 'style') return '';
  const attributes = [...node.attributes]
    .filter(({ name }) => !/^(aria-|style$|class$)/.test(name))
    .map(({ name, value }): [string, string] => [
      name,
      String(value).replace(
        /-?\d+\.\d{3,}(e-\d+)?/g,
        (long) => `${Number(Number(long).toFixed(2))}`,
      ),
    ]);
  return element(node.localName, Object.fromEntries(attributes), ...node.childNodes.map(written));
}

/** Truncates in the middle, because the end of a label holds its number or distinguishing suffix. */
export function truncateMiddle(text: string, most: number): string {
  const characters = [...oneLine(text)];
  if (characters.length <= most) return characters.join('');
  const start = Math.floor(most * 0.35);
  return [...characters.slice(0, start), '…', ...characters.slice(start + 1 - most)].join('');
}

/** Each colour on a light and on a dark page. The first six of the series follow Okabe and Ito's palette. */
export const COLOURS = {
  paper: ['#ffffff', '#15181c'],
  ink: ['#1c2126', '#e4e7ea'],
  muted: ['#59626b', '#a0a9b2'],
  rule: ['#dfe3e6', '#333a41'],
  wash: ['#f5f6f7', '#1d2227'],
  link: ['#00629b', '#7cc4f0'],
  go: ['#00694d', '#4fd1a5'],
  kill: ['#a63f00', '#ff9a62'],
  caution: ['#7a5600', '#e9c05a'],
  invalid: ['#8c3a6b', '#e5a0c7'],
  series0: ['#0072b2', '#56b4e9'],
  series1: ['#d55e00', '#f08034'],
  series2: ['#009e73', '#2fc49b'],
  series3: ['#c0569b', '#e58fc4'],
  series4: ['#b8860b', '#f0e442'],
  series5: ['#000000', '#ffffff'],
  series6: ['#5e3cc4', '#9a86ff'],
  series7: ['#7a4a21', '#c2a07c'],
  series8: ['#1ba7c4', '#7ff2f2'],
  series9: ['#b0102c', '#ff5468'],
  series10: ['#6b8e00', '#9bd22e'],
  series11: ['#7c8691', '#8893a0'],
} as const;

export type Colour = keyof typeof COLOURS;

export const FONT = "system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif";

/** A CSS variable, which the page's light or dark theme defines. */
export const paint = (colour: Colour): string => `var(--${colour})`;

const DASHES = ['none', '7 3', '2 3', '9 3 2 3', '4 4'];
const SYMBOLS = ['circle', 'square', 'triangle', 'diamond', 'cross', 'star'] as const;

export interface SeriesStyle {
  colour: string;
  dash: string;
  symbol: (typeof SYMBOLS)[number];
}

/** The lists of dashes and symbols differ in length, so that 30 series differ even without colour. */
export function seriesStyle(index: number): SeriesStyle {
  return {
    // Beyond the palette, hues step by the golden angle, at a lightness that suits both themes.
    colour:
      `series${index}` in COLOURS
        ? paint(`series${index}` as Colour)
        : `hsl(${Math.round(index * 137.5) % 360}, 60%, 48%)`,
    dash: DASHES[index % DASHES.length]!,
    symbol: SYMBOLS[index % SYMBOLS.length]!,
  };
}
