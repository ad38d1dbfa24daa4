// What a figure shows, as plain data. Only `draw/` knows the plotting library.

export interface Axis {
  label: string;
  /** `share` is written as a percentage; `log` is a plain number on a logarithmic scale. */
  scale: 'share' | 'number' | 'log';
  /** Left out, it fits the data. */
  domain?: [number, number];
}

export interface Point {
  x: number;
  y: number;
}

export interface Series {
  name: string;
  /** Picks a colour, a dash and a symbol, so that a candidate looks the same in every figure. */
  look: number;
  line?: Point[];
  /** Points that stand out, each with an interval of y where it has one. */
  dots?: (Point & { lower?: number | null; upper?: number | null; hollow?: boolean })[];
}

/** A reference line. */
export type Guide =
  | { type: 'diagonal' }
  | { type: 'level'; y: number; label: string }
  /** A curve meets a budget where it passes above this point. */
  | ({ type: 'budget'; label: string } & Point);

interface Panel {
  title: string;
  /** What it shows, for a reader who cannot see it. */
  alt: string;
}

export interface CurvesChart extends Panel {
  type: 'curves';
  x: Axis;
  y: Axis;
  series: Series[];
  guides?: Guide[];
}

export interface ReliabilityChart extends Panel {
  type: 'reliability';
  look: number;
  bins: { lower: number; upper: number; n: number; probability: number; accuracy: number }[];
}

export interface IntervalsChart extends Panel {
  type: 'intervals';
  scale: 'share' | 'number';
  rows: { label: string; estimate: number; lower: number | null; upper: number | null }[];
  /** `side` is where the rule asks the figure to lie: below, at, or above the value. */
  cutoffs: { label: string; value: number; side: -1 | 0 | 1; tone: 'go' | 'kill' }[];
}

export type Chart = CurvesChart | ReliabilityChart | IntervalsChart;

export interface FigureBlock {
  type: 'figure';
  /** Its file is named after this. */
  name: string;
  title: string;
  /** How to read it. */
  caption: string;
  /** Each is as wide as a phone. They stand side by side where there is room. */
  panels: Chart[];
}

/** Leaves out panels with nothing in them, and gives no block where none is left. */
export function figure(block: Omit<FigureBlock, 'type'>): FigureBlock[] {
  const panels = block.panels
    .map((chart) =>
      chart.type === 'curves' ? { ...chart, series: chart.series.filter(hasPoints) } : chart,
    )
    .filter((chart) => contentOf(chart).length > 0);
  return panels.length === 0 ? [] : [{ type: 'figure', ...block, panels }];
}

function hasPoints({ line = [], dots = [] }: Series): boolean {
  return line.length + dots.length > 0;
}

function contentOf(chart: Chart): unknown[] {
  if (chart.type === 'curves') return chart.series;
  return chart.type === 'intervals' ? chart.rows : chart.bins;
}
