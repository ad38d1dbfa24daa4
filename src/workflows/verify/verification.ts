import { IntegrityError, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';

export interface VerifyOptions {
  /**
   * The folder that the spec's paths are relative to, where it is not the one that the run
   * remembers.
   */
  data?: string;
  /** Repeats so many calls of each local candidate. It runs any code that the spec names. */
  rerun?: number;
  /** A file of roots, in place of Node's. The lock must then have a timestamp from under one. */
  tsaCa?: string;
  progress?: Progress;
  /** Called with a description of what `rerun` is about to run. */
  notify?: (sentence: string) => void;
}

/** What `prereg verify --json` prints. A run with any fault gives an IntegrityError instead. */
export interface Verification {
  format: 1;
  id: string;
  status: string;
  lock: string;
  /** As the run recorded them. */
  verdicts: Record<string, string>;
  /** If an earlier version recorded the run: the verdicts by the current methods. */
  current_verdicts?: Record<string, string>;
  /** One sentence for each check that passed. */
  checked: string[];
  /** The keys of summary.json that the independent implementation confirmed. */
  recomputed: string[];
  /** The figures that only a replay of the analysis confirmed. */
  not_recomputed: { key: string; reason: string }[];
  /** If an earlier version recorded the run: the keys for which the current methods give another value. */
  unconfirmed: string[];
  /** Sentences on what could not be checked, or should be known. */
  notes: string[];
}

/** What the steps of a verification add to. */
export interface Findings extends Pick<Verification, 'checked' | 'unconfirmed' | 'notes'> {
  faults: Problem[];
}

/** One edit can change hundreds of figures, so only the first ones are listed. */
const MOST_LISTED = 50;

/** Records a step's faults or, if there are none, a sentence saying what it checked. */
export function conclude(findings: Findings, faults: readonly Problem[], shown: string): void {
  if (faults.length === 0) findings.checked.push(shown);
  findings.faults.push(...faults.slice(0, MOST_LISTED));
  const rest = faults.slice(MOST_LISTED);
  if (rest.length > 0)
    findings.faults.push({ file: rest[0]!.file, message: `and ${rest.length} more like these` });
}

/** Keeps the faults that a step throws, so that the steps that do not need it still run. */
export async function attempting<T>(
  { faults }: Pick<Findings, 'faults'>,
  step: () => Promise<T>,
): Promise<T | undefined> {
  try {
    return await step();
  } catch (error) {
    if (!(error instanceof IntegrityError)) throw error;
    faults.push(...error.problems);
    return undefined;
  }
}
