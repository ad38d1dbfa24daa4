import { compareText } from '../../core/support/json.js';
import { groupBy } from '../../core/support/records.js';
import type { RunRecord } from '../record.js';
import { isBranched, type Entry } from './ledger.js';

/** Every run of a spec that its ledger knows of. */
export interface History {
  /** This run's place among them, from 1. */
  number: number;
  runs: PastRun[];
  /** The number of shards. They are not runs until merged, but their decisions may have been seen. */
  shards: number;
  /** The run is not in the spec's ledger, so other runs may be missing from the list. */
  unlisted: boolean;
}

export interface PastRun extends Pick<Entry, 'lock' | 'status' | 'verdicts' | 'code'> {
  /** For an exploration: the rows that it scored. */
  on?: 'dev' | 'test';
  started_at: string;
  outcome: 'finished' | 'stopped' | 'unfinished';
  /** An input was found changed after some of its calls, and was later restored. */
  inputs_changed: boolean;
}

/** What `prereg runs --json` prints. */
export interface RunList {
  format: 1;
  runs: ListedRun[];
  shards: number;
}

export interface ListedRun extends PastRun, Pick<Entry, 'measures' | 'accuracy' | 'models'> {
  number: number;
  id: string;
  /** Null if the run is no longer in the folder in which it started. */
  folder: string | null;
  /** Why the folder cannot be used, for example because its decisions were edited. */
  problem?: string;
}

/** The entries of each whole run, oldest run first, and the number of shards. */
export function entriesByRun(ledger: readonly Entry[]): { whole: Entry[][]; shards: number } {
  const all = [...groupBy(ledger, ({ run }) => run).values()];
  const whole = all.filter(([first]) => first!.shard === undefined);
  // After a merge, the order of the lines depends on which branch was merged into which.
  if (isBranched(ledger)) whole.sort(([a], [b]) => compareText(a!.at, b!.at));
  return { whole, shards: all.length - whole.length };
}

export function pastRunOf(entries: readonly Entry[]): PastRun {
  const [{ at, lock, status, explored, code }] = entries as [Entry];
  const end = entries.findLast(({ event }) => event === 'finish');
  return {
    started_at: at,
    lock,
    status,
    ...(explored && { on: explored.on }),
    ...(code && { code }),
    outcome: end ? (end.stopped ? 'stopped' : 'finished') : 'unfinished',
    ...(end?.verdicts && { verdicts: end.verdicts }),
    inputs_changed: entries.some(({ event }) => event === 'changed'),
  };
}

export function historyOf(ledger: readonly Entry[], { id, unlisted }: RunRecord): History {
  const { whole, shards } = entriesByRun(ledger);
  return {
    number: 1 + whole.findIndex(([first]) => first!.run === id),
    runs: whole.map(pastRunOf),
    shards,
    unlisted: unlisted === true,
  };
}
