import { join } from 'node:path';
import type { AnalysisInput } from '../../analysis/analyse.js';
import { timingWarnings } from '../../analysis/diagnostics/timing-warnings.js';
import {
  diffCandidates,
  overlapOf,
  type Overlap,
  type Pair,
  type RunDiff,
} from '../../analysis/diff-candidates.js';
import { shortRunWarnings } from '../../analysis/sequential/stopping-rule.js';
import { InputError } from '../../core/support/errors.js';
import { count } from '../../core/support/format.js';
import { listSome } from '../../core/support/suggest.js';
import { finishOf, readLedger } from '../../run/ledger/ledger.js';
import { readManifest } from '../../run/manifest.js';
import { openIntact, type IntactRun } from '../../run/open-intact.js';
import { readRun, type OpenRunOptions } from '../../run/open-run.js';
import { hasSameCode } from '../../run/record.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { scoredPart } from '../results/analyse-run.js';

/** Compares two finished runs or bundles, item by item. No model is called. */
export async function diffRuns(
  first: string,
  second: string,
  { data, progress }: OpenRunOptions = {},
): Promise<RunDiff> {
  const open = async (folder: string, other: string): Promise<IntactRun> =>
    openIntact(folder, { data: await dataFor(folder, other, data), progress });
  const runs = { first: await open(first, second), second: await open(second, first) };
  const inputs = { first: await scoredPart(runs.first), second: await scoredPart(runs.second) };
  const overlap = overlapOf(inputs);
  const lacking = { candidates: 'candidate', questions: 'question', items: 'test item' };
  for (const [key, noun] of Object.entries(lacking)) {
    if (overlap[key as keyof Overlap].length === 0)
      throw new InputError(`${first} and ${second} have no ${noun} in common`);
  }
  const candidates = await diffCandidates(inputs, overlap);
  return {
    format: 1,
    runs: { first: await describe(runs.first), second: await describe(runs.second) },
    items: overlap.items.length,
    level: runs.second.lock.resolved.intervals.level,
    candidates,
    regressed: Object.values(candidates).some(({ questions }) =>
      Object.values(questions).some(({ regressed }) => regressed),
    ),
    warnings: warningsOf(inputs, overlap),
  };
}

/** A bundle with data uses its own. One without data uses the other run's, unless --data is given. */
async function dataFor(folder: string, other: string, given?: string): Promise<string | undefined> {
  const form = (await readManifest(folder))?.form;
  if (form === 'with-data') return undefined;
  if (given !== undefined || form === undefined) return given;
  return join(other, (await readRun(other)).record.spec_folder);
}

async function describe({ folder, record }: IntactRun): Promise<RunDiff['runs']['first']> {
  const { id, lock, started_at } = record;
  const { verdicts = {} } = finishOf(await readLedger(join(folder, RUN_FILES.ledger)), id)!;
  return { id, lock, started_at, verdicts };
}

function warningsOf(runs: Pair<AnalysisInput>, overlap: Overlap): string[] {
  const warnings: string[] = [];
  if (runs.first.record.lock !== runs.second.record.lock)
    warnings.push('The runs have different locks, so a change may come from the spec or the data.');
  if (!hasSameCode(runs.first.record, runs.second.record))
    warnings.push('The code under test differs between the runs.');
  for (const side of ['first', 'second'] as const) {
    const { lock, record, dataset } = runs[side];
    for (const key of ['candidates', 'questions'] as const) {
      const own = Object.keys(lock.resolved[key]).filter((name) => !overlap[key].includes(name));
      if (own.length > 0)
        warnings.push(
          `These ${key} are only in the ${side} run, and are left out: ${listSome(own)}.`,
        );
    }
    const unpaired = dataset.test.length - overlap.items.length;
    if (unpaired > 0)
      warnings.push(
        `${count(unpaired)} of the ${side} run's ${count(dataset.test.length)} test items are missing or different in the other, and are left out.`,
      );
    warnings.push(
      ...[...shortRunWarnings(runs[side]), ...timingWarnings(lock.resolved, record)].map(
        (text) => `In the ${side} run: ${text}`,
      ),
    );
  }
  const hardware = ({ record }: AnalysisInput): string =>
    String([...new Set(record.machines.map(({ cpu, cores }) => `${cpu} ${cores}`))].sort());
  if (hardware(runs.first) !== hardware(runs.second))
    warnings.push('The runs were made on different hardware, which changes latency.');
  return warnings;
}
