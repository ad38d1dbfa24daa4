import { collecting } from '../../core/support/errors.js';
import { counted } from '../../core/support/format.js';
import { groupBy } from '../../core/support/records.js';
import { readTimes } from '../../data/read-times.js';
import type { HarvestRow } from './harvest.js';

type Shares = Record<string, number>;

/** Under a time split, a gate acts only if its test interval is within the limit, so test is largest. */
const GATED_BY_TIME = { train: 0.3, calibration: 0.3, test: 0.4 };
const GATED_AT_RANDOM = { train: 0.3, calibration: 0.4, test: 0.3 };
const TRAIN_AND_TEST = { train: 0.6, test: 0.4 };
/** A random draw of fewer groups can leave one of three splits empty. */
const FEWEST_GROUPS_FOR_THREE = 10;

/** The lines of a harvested spec that divide its rows. A model meets later rows than it learnt from. */
export async function splitLines(
  rows: readonly HarvestRow[],
  hasGate: boolean,
  preferred?: Shares,
): Promise<string[]> {
  const groups = [...groupBy(rows, ({ group }) => group).values()];
  const untimed = rows.filter(({ created_at }) => !created_at).length;
  if (untimed === 0) {
    const times = await timesOf(rows);
    const latest = (own: HarvestRow[]): number =>
      own.reduce((last, row) => Math.max(last, times.get(row)!), -Infinity);
    const moments = [...groupBy(groups, latest)]
      .sort(([a], [b]) => a - b)
      .map(([, own]) => own.flat());
    const shares =
      (hasGate && filled(moments, preferred ?? GATED_BY_TIME)) || filled(moments, TRAIN_AND_TEST);
    if (shares) return [line(shares), 'time: created_at # train is the earliest, test the latest'];
  }
  const why =
    untimed > 0 && untimed < rows.length
      ? [
          `# ${counted(untimed, 'row has', 'rows have')} no time. Remove those to split by \`time: created_at\`.`,
        ]
      : [];
  if (hasGate && groups.length >= FEWEST_GROUPS_FOR_THREE)
    return [...why, line(preferred ?? GATED_AT_RANDOM)];
  // Unlabelled rows need their splits before anyone labels them, so they cannot use folds.
  if (rows.some(({ label }) => label === null)) return [...why, line(TRAIN_AND_TEST)];
  return [
    ...why,
    '# When labels are nearly tied, the majority baseline scores lower in folds than on all rows.',
    `folds: ${Math.max(2, Math.min(5, groups.length))}`,
  ];
}

/**
 * Returns shares that leave no split empty, and train with more than one label. Groups and the rows
 * of one moment stay together, so a long session can force other shares than the wanted ones.
 */
function filled(moments: readonly HarvestRow[][], wanted: Shares): Shares | undefined {
  const names = Object.keys(wanted);
  const ends = [0];
  for (const { length } of moments) ends.push(ends.at(-1)! + length);
  const total = ends.at(-1)!;
  const firstLabel = moments[0]?.[0]?.label;
  const fewestToTrain =
    1 +
    moments.findIndex((rows) => rows.some(({ label }) => label === null || label !== firstLabel));
  if (fewestToTrain === 0 || moments.length < fewestToTrain + names.length - 1) return undefined;

  // A cut is the number of moments before a split. A moment goes where its middle falls.
  const cuts = [0];
  let [target, isMoved] = [0, false];
  for (const [at, name] of names.slice(0, -1).entries()) {
    target += wanted[name]! * total;
    const natural = moments.filter(({ length }, one) => ends[one]! + length / 2 <= target).length;
    const least = Math.max(cuts[at]! + 1, fewestToTrain);
    cuts.push(Math.min(Math.max(natural, least), moments.length - (names.length - 1 - at)));
    isMoved ||= cuts.at(-1) !== natural;
  }
  if (!isMoved) return wanted;
  const scale = 10 ** (String(total).length + 1);
  const bounds = [...cuts, moments.length].map((cut) => Math.round((scale * ends[cut]!) / total));
  return Object.fromEntries(
    names.map((name, at) => [name, (bounds[at + 1]! - bounds[at]!) / scale]),
  );
}

/** Reads the times as the study will. If it cannot, `check` says why, and the rows count as in order. */
async function timesOf(rows: readonly HarvestRow[]): Promise<Map<HarvestRow, number>> {
  const table = {
    file: '',
    columns: [],
    rows: rows.map(({ created_at = '' }, at) => ({
      cells: { created_at },
      line: at + 1,
      number: at + 1,
    })),
  };
  const times = await collecting([], () => readTimes(table, 'created_at'));
  return new Map(rows.map((row, at) => [row, times?.[at] ?? at]));
}

function line(shares: Shares): string {
  const parts = Object.entries(shares).map(([name, share]) => `${name}: ${share}`);
  return `split: { ${parts.join(', ')} }`;
}
