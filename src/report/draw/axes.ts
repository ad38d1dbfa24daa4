import { count } from '../../core/support/format.js';
import type { Axis } from '../chart.js';
import { paint, Plot } from './canvas.js';

export const FRAME = { marginTop: 26, marginRight: 18, marginBottom: 40, marginLeft: 46 };

/** Formats ticks independently of the locale. */
export function tickText(scale: Axis['scale']): (value: number) => string {
  return (value) => {
    const tidy = Number((scale === 'share' ? value * 100 : value).toPrecision(10));
    if (scale === 'share') return `${tidy}%`;
    return Number.isInteger(tidy) ? count(tidy) : String(tidy);
  };
}

/** A padded domain that contains the values. Its length is never 0. */
export function fitDomain(scale: Axis['scale'], values: number[]): [number, number] {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  if (scale === 'log') {
    const factor = least === most ? 1.5 : Math.min(1.5, (most / least) ** 0.2);
    return [least / factor, most * factor];
  }
  // A share's axis spans at least half a point, so that noise does not look like a large gap.
  const fitted = (most - least) * 0.1 || Math.abs(most) * 0.1 || 0.05;
  const room = scale === 'share' ? Math.max(fitted, (0.006 - (most - least)) / 2) : fitted;
  const isShare = scale === 'share' && least >= 0 && most <= 1;
  return isShare
    ? [Math.max(0, least - room), Math.min(1, most + room)]
    : [least >= 0 ? Math.max(-room / 4, least - room) : least - room, most + room];
}

export interface FittedAxis extends Axis {
  domain: [number, number];
  ticks?: number[];
  /** No tick is drawn below this value. */
  ticksFrom?: number;
}

/** Converts between an axis's values and pixels, as the plot will. */
export function pixelScale(
  axis: FittedAxis,
  start: number,
  end: number,
): { to: (value: number) => number; from: (pixel: number) => number } {
  const scale = Plot.scale({ x: { ...scaleOf(axis), range: [start, end] } });
  return {
    // Rounded, because the last digits of a logarithm differ between machines.
    to: (value) => Math.round((scale.apply(value) as number) * 100) / 100,
    from: (pixel) => scale.invert!(pixel) as number,
  };
}

export function scaleOf({ scale, domain }: FittedAxis): Plot.ScaleOptions {
  return { type: scale === 'log' ? 'log' : 'linear', domain };
}

export function axes(x: FittedAxis, y: FittedAxis): Plot.Markish[] {
  const grid = { stroke: paint('rule'), strokeOpacity: 1 };
  const common = ({ label, scale }: FittedAxis) =>
    ({
      label,
      labelArrow: 'none',
      tickSize: 0,
      tickPadding: 7,
      tickFormat: tickText(scale),
      color: paint('muted'),
    }) as const;
  return [
    Plot.gridX({ ...grid, ticks: ticksOf(x) }),
    Plot.gridY({ ...grid, ticks: ticksOf(y) }),
    Plot.axisX({ ...common(x), ticks: ticksOf(x), labelAnchor: 'center', labelOffset: 36 }),
    Plot.axisY({ ...common(y), ticks: ticksOf(y), labelAnchor: 'top' }),
  ];
}

function ticksOf({ scale, domain: [least, most], ticks, ticksFrom = least }: FittedAxis): number[] {
  if (ticks) return ticks;
  if (scale !== 'log' || most / least < 3) return roundValues(ticksFrom, most);
  const decades = Math.log10(most / least);
  const steps =
    decades > 2.5 ? [1] : decades > 1.7 ? [1, 3] : decades > 0.7 ? [1, 2, 5] : [1, 1.5, 2, 3, 5, 7];
  return Array.from({ length: 14 }, (_, at) => steps.map((step) => Number(`${step}e${at - 3}`)))
    .flat()
    .filter((tick) => tick >= least && tick <= most);
}

/** At most six multiples of 1, 2 or 5 times a power of ten. */
export function roundValues(least: number, most: number): number[] {
  const exponent = Math.floor(Math.log10((most - least) / 5));
  const step = [1, 2, 5, 10]
    .map((digit) => Number(`${digit}e${exponent}`))
    .find((size) => (most - least) / size < 5.9)!;
  const first = Math.ceil(least / step - 1e-9);
  const length = Math.floor(most / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(12)));
}
