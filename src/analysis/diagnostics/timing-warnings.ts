import { percent } from '../../core/support/format.js';
import { listSome } from '../../core/support/suggest.js';
import type { Batch, Load, RunRecord } from '../../run/record.js';
import { isInterleaved } from '../../run/rounds.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { metricOf } from '../metrics/table.js';

/** Slow calls in a twentieth of the time would decide a p95. Twice that allows for stray samples. */
const MOST_BUSY = 0.1;
/** Two candidates count as timed together unless more than this share of their calls was apart. */
const MOST_APART = 0.1;
const RETIME =
  'To time them again, run `prereg run SPEC --retime RUN`, where SPEC is the spec file and RUN is the folder of this run.';

/** The machine's load over all batches, or undefined if none was measured. */
export function meanLoad(batches: readonly Batch[] = []): Load | undefined {
  const loads = batches.flatMap(({ load }) => load ?? []);
  const ms = loads.reduce((sum, load) => sum + load.ms, 0);
  const mean = (key: 'busy' | 'others'): number =>
    loads.reduce((sum, load) => sum + load[key] * load.ms, 0) / ms;
  return ms > 0 ? { ms, busy: mean('busy'), others: mean('others') } : undefined;
}

/** Why the latencies of local candidates may be wrong, or unfair to one of them. */
export function timingWarnings(spec: ResolvedSpec, { batches = [], reused }: RunRecord): string[] {
  if (batches.length === 0 && !reused) return [];
  const warnings: string[] = [];
  const timed = Object.keys(spec.candidates).filter((name) =>
    isInterleaved(spec.candidates[name]!),
  );
  // One candidate may have met a busy machine while the others, timed for longer, did not.
  const busyShare = (name: string): number =>
    meanLoad(batches.filter(({ calls }) => Object.hasOwn(calls, name)))?.busy ?? 0;
  const slowed = timed.filter((name) => busyShare(name) >= MOST_BUSY);
  if (slowed.length > 0)
    warnings.push(
      `The machine was busy for ${percent(Math.max(...slowed.map(busyShare)))} of the time in which it ran ${listSome(slowed, 4)}, so local latencies may be too high. ${RETIME}`,
    );
  const apart = comparedPairs(spec, timed).find(([a, b]) => wereTimedApart(batches, a, b));
  if (apart)
    warnings.push(
      `${apart.join(' and ')} did not take turns, because of the memory limit, a pause or an amendment. Their latencies may differ only because the machine drifted. ${RETIME}`,
    );
  return warnings;
}

/** The pairs whose latencies a measure or a gate compares. */
function comparedPairs({ measures, gate }: ResolvedSpec, timed: string[]): [string, string][] {
  if (gate) return timed.slice(1).map((name) => [timed[0]!, name]);
  return Object.values(measures).flatMap((measure): [string, string][] => {
    const [first, second] = [measure.of, measure.minus ?? measure.over ?? ''];
    const isTimed = timed.includes(first) && timed.includes(second);
    return isTimed && metricOf(measure).unit === 'ms' ? [[first, second]] : [];
  });
}

function wereTimedApart(batches: readonly Batch[], a: string, b: string): boolean {
  let [apart, all] = [0, 0];
  for (const { calls } of batches) {
    const byName = new Map(Object.entries(calls));
    const [first, second] = [byName.get(a) ?? 0, byName.get(b) ?? 0];
    apart += Math.abs(first - second);
    all += Math.max(first, second);
  }
  return all === 0 || apart > MOST_APART * all;
}
