import { cpus } from 'node:os';
import type { Load } from '../record.js';

/** The operating system counts CPU time in ticks of about 10 ms, so a shorter window says little. */
const SHORTEST_WINDOW_MS = 100;
const WINDOW_MS = 250;
const PROBE_EVERY_MS = 2000;
/** A window is busy if other processes used this share of all cores, */
const BUSY_OTHERS = 0.35;
/** or if this process, which was computing throughout, got less than this share of one core. */
const BUSY_OWN = 0.75;

export interface CpuTimes {
  wall_ms: number;
  /** The CPU time of this process. */
  own_ms: number;
  /** The CPU time of the whole machine, and the same with idle time included. */
  busy_ms: number;
  total_ms: number;
}

function readCpuTimes(): CpuTimes {
  const { user, system } = process.cpuUsage();
  const times = {
    wall_ms: performance.now(),
    own_ms: (user + system) / 1000,
    busy_ms: 0,
    total_ms: 0,
  };
  for (const { times: core } of cpus()) {
    const busy = core.user + core.nice + core.sys + core.irq;
    times.busy_ms += busy;
    times.total_ms += busy + core.idle;
  }
  return times;
}

/** Judges the machine's load between two readings. */
export function loadBetween(from: CpuTimes, to: CpuTimes): { others: number; isBusy: boolean } {
  const change = (key: keyof CpuTimes): number => to[key] - from[key];
  const others =
    Math.max(0, change('busy_ms') - change('own_ms')) / Math.max(1, change('total_ms'));
  return {
    others,
    isBusy: others >= BUSY_OTHERS || change('own_ms') / change('wall_ms') < BUSY_OWN,
  };
}

/**
 * Measures how busy the machine is while local candidates are timed. A user's own code may sleep or
 * work in other processes, which would look like load. With `probes`, the meter therefore measures
 * only during short busy loops of its own, between turns.
 */
export class LoadMeter {
  private readonly probes: boolean;
  private start = readCpuTimes();
  private readonly sums = { ms: 0, busy: 0, others: 0 };

  constructor({ probes }: { probes: boolean }) {
    this.probes = probes;
  }

  /** The load so far, or undefined if the timing was too short to tell. */
  get load(): Load | undefined {
    const { ms, busy, others } = this.sums;
    const share = (sum: number): number => Number((sum / ms).toFixed(3));
    return ms === 0 ? undefined : { ms: Math.ceil(ms), busy: share(busy), others: share(others) };
  }

  /**
   * Call it only while no call is in flight. Returns whether it took a sample. If a sample is
   * required too soon, a busy loop fills the rest of the shortest window.
   */
  sample({ isLast = false, isRequired = false } = {}): boolean {
    const ms = performance.now() - this.start.wall_ms;
    const interval = this.probes && this.sums.ms > 0 ? PROBE_EVERY_MS : WINDOW_MS;
    if (!isRequired && ms < (isLast ? SHORTEST_WINDOW_MS : interval)) return false;
    const from = this.probes ? readCpuTimes() : this.start;
    while (performance.now() - from.wall_ms < SHORTEST_WINDOW_MS);
    this.start = readCpuTimes();
    const { others, isBusy } = loadBetween(from, this.start);
    this.sums.ms += ms;
    this.sums.busy += isBusy ? ms : 0;
    this.sums.others += others * ms;
    return true;
  }
}
