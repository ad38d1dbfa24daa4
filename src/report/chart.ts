// What a figure shows, as plain data. Only `draw/` knows the plotting library.

export interface Axis {
  label: string;
  /** `share` is written as a percentage; `log` is a plain number on a logarithmic scale. */
  scale: 'share' | 'number' | 'log';
  /** If omitted, the domain is fitted to the data. */
  domain?: [number, number];
}

export interface Point {
  x: number;
  y: number;
}

export interface Series {
  name: string;
  /** Picks a colour, a dash and a symbol, so that a candidate looks the same in every figure. */
  styleIndex: number;
  line?: Point[];
  /** Marked points, each with an optional interval of y. */
  dots?: (Point & { lower?: number | null; upper?: number | null })[];
  /** A shaded range of y along the line. */
  band?: { x: number; lower: number; upper: number }[];
  /** A thin line to compare the others with. */
  reference?: boolean;
}

/** A reference line. */
export type Guide =
  | { type: 'diagonal' }
  | { type: 'level'; y: number }
  | { type: 'limit'; x: number }
  /** A curve meets a budget where it passes above this point. */
  | ({ type: 'budget' } & Point);

interface Panel {
  title: string;
  /** Alternative text for screen readers. */
  alt: string;
}

export interface CurvesChart extends Panel {
  type: 'curves';
  x: Axis;
  y: Axis;
  series: Series[];
  guides?: Guide[];
  /** Names each line at its right end. */
  endLabels?: boolean;
  noLegend?: boolean;
}

export interface LabelledPoint extends Point {
  label: string;
  /** Absent from a mark that stands for several points. */
  styleIndex?: number;
  /** An interval of y. */
  lower?: number | null;
  upper?: number | null;
  hollow?: boolean;
  square?: boolean;
  emphasised?: boolean;
}

export interface ScatterChart extends Panel {
  type: 'scatter';
  x: Axis;
  y: Axis;
  points: LabelledPoint[];
  /** The most that x may be, such as a latency budget. */
  limit?: { x: number; label: string };
  /** A grey reference line. */
  level?: { y: number };
  /** Points whose symbols would overlap move to a second panel. */
  closeUp?: boolean;
}

export interface ReliabilityChart extends Panel {
  type: 'reliability';
  styleIndex: number;
  bins: { lower: number; upper: number; n: number; probability: number; accuracy: number }[];
}

export interface IntervalsChart extends Panel {
  type: 'intervals';
  scale: 'share' | 'number';
  rows: { label: string; estimate: number; lower: number | null; upper: number | null }[];
  /** `side` is where the rule asks the figure to lie: below, at, or above the value. */
  cutoffs: { label: string; value: number; side: -1 | 0 | 1; tone: 'go' | 'kill' }[];
}

export type Chart = CurvesChart | ScatterChart | ReliabilityChart | IntervalsChart;

export interface FigureBlock {
  type: 'figure';
  /** The name of the figure's SVG file. */
  name: string;
  title: string;
  /** How to read it. */
  caption: string;
  /** Each panel is as wide as a phone. Panels are laid out side by side where there is room. */
  panels: Chart[];
  /** The panels come in pairs, which stay in one row. */
  paired?: boolean;
}

/** Drops empty panels, and returns no block if every panel is empty. */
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
  if (chart.type === 'scatter') return chart.points;
  return chart.type === 'intervals' ? chart.rows : chart.bins;
}
