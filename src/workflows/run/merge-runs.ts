import { join } from 'node:path';
import { InputError, IntegrityError, type Problem } from '../../core/support/errors.js';
import { writeAtomically } from '../../core/support/files.js';
import { withFolderLock } from '../../core/support/folder-lock.js';
import { groupBy } from '../../core/support/records.js';
import { listSome } from '../../core/support/suggest.js';
import { callKey } from '../../run/journal.js';
import { enterChange, enterStart } from '../../run/ledger/enter-run.js';
import type { Entry } from '../../run/ledger/ledger.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { shortDigest } from '../../run/lock/lock.js';
import { checkFinished } from '../../run/open-intact.js';
import { readRun, studyOfRun, type OpenRunOptions, type StoredRun } from '../../run/open-run.js';
import { callPlanner, shardText } from '../../run/plan-calls.js';
import { readLog } from '../../run/read-decisions.js';
import { codeHashes, withMachines, type RunRecord } from '../../run/record.js';
import {
  defaultRunFolder,
  numberedFolders,
  openRunFolder,
  readRecord,
  RUN_FILES,
} from '../../run/run-folder.js';
import { finishRun, type RunResult } from './run-spec.js';

/** Joins the finished shards of one lock into a run, as if it had never been split. */
export async function mergeRuns(
  folders: readonly string[],
  options: OpenRunOptions & { out?: string } = {},
): Promise<RunResult> {
  const shards = await Promise.all(folders.map(readRun));
  refuseMisfits(shards);
  shards.sort((a, b) => a.record.shard!.index - b.record.shard!.index);
  const ledgers: Entry[][] = [];
  for (const shard of shards) ledgers.push(await checkFinished(shard, options));
  const { lock, record: first } = shards[0]!;
  const study = await studyOfRun(shards[0]!, options);
  const kind = { ...first, shard: undefined };
  const folder = options.out ?? (await newFolder(defaultRunFolder(lock, kind), shards));

  return withFolderLock({ folder, subject: 'run' }, async () => {
    const opened = await openRunFolder(folder, study.file, lock, kind);
    // A record with no machine was left by a failed merge, and may be overwritten.
    if (opened.machines.length > 0) {
      const hint = 'Choose another folder with --out.';
      throw new InputError({ message: `${folder} already holds a run`, hint });
    }
    await writeAtomically(join(folder, RUN_FILES.decisions), checkedLines(study, shards));
    const record = { ...opened, ...joined(shards.map((shard) => shard.record)) };
    const run = { folder, record, lock, dataset: study.items };
    const ledger = await enterStart(study.file.path, run, ledgers.flat());
    const ids = shards.map((shard) => shard.record.id);
    if (ledger.some((entry) => entry.event === 'changed' && ids.includes(entry.run)))
      await enterChange(study.file.path, run);
    const summary = await finishRun(study.file.path, run, options.progress ?? (() => {}));
    return { folder, summary, reused: false, warnings: [] };
  });
}

/** Old shards are not merged again unasked, since their decisions would pass for a new run's. */
async function newFolder(base: string, shards: readonly StoredRun[]): Promise<string> {
  const { last, next } = numberedFolders(base);
  const ended = last && (await readRecord(last))!.finished_at;
  const old = shards.filter(({ record }) => ended && record.finished_at! <= ended);
  if (old.length === 0) return next;
  throw new InputError({
    message: `${last} already holds a run that is no older than ${listSome(old.map(({ folder }) => folder))}`,
    hint: 'Read it with `prereg report`, or merge these shards into another folder with --out.',
  });
}

function refuseMisfits(shards: readonly StoredRun[]): void {
  const whole = shards.filter(({ record }) => !record.shard).map(({ folder }) => folder);
  if (whole.length > 0) {
    const hint = 'Name only folders that `prereg run --shard` wrote.';
    throw new InputError({ message: `not a shard: ${listSome(whole)}`, hint });
  }
  const origin = ({ record }: StoredRun): string =>
    `one of ${record.shard!.count} ${record.status} shards of the lock ${shortDigest(record.lock)}${record.code ? ` with the code ${Object.values(codeHashes(record)!).join(', ')}` : ''}`;
  const first = shards[0]!;
  const foreign = shards.filter((shard) => origin(shard) !== origin(first));
  const problems: Problem[] = foreign.map((shard) => ({
    message: `${shard.folder} is ${origin(shard)}, but ${first.folder} is ${origin(first)}`,
  }));
  const { count } = first.record.shard!;
  const own = shards.filter((shard) => !foreign.includes(shard));
  const byName = groupBy(own, ({ record }) => shardText(record.shard!));
  for (let index = 1; index <= count; index++) {
    const name = shardText({ index, count });
    const [one, ...others] = byName.get(name) ?? [];
    const hint = `Run it with --shard ${name}.`;
    if (!one) problems.push({ message: `shard ${name} is missing`, hint });
    else if (others.length > 0) {
      const places = [one, ...others].map(({ folder }) => folder).join(' and ');
      problems.push({ message: `shard ${name} overlaps itself: it is in ${places}` });
    } else if (one.record.finished_at === undefined)
      problems.push({ message: `shard ${name} in ${one.folder} is unfinished`, hint });
  }
  if (problems.length > 0) throw new IntegrityError(problems);
}

/** The shards' decisions, each checked off against the calls that its shard had to make. */
async function* checkedLines(
  study: LoadedStudy,
  shards: readonly StoredRun[],
): AsyncGenerator<string> {
  for (const { folder, record } of shards) {
    const file = join(folder, RUN_FILES.decisions);
    const calls = Object.keys(study.spec.candidates).flatMap(callPlanner(study, record.shard));
    const due = new Set(
      calls.flatMap((call) => call.questions.map(({ name }) => `${name} ${callKey(call)}`)),
    );
    let lines = '';
    for await (const { decision, line } of readLog(file)) {
      if (!due.delete(`${decision.question} ${callKey(decision)}`)) {
        const message = `the decision on "${decision.item}" is a duplicate, or belongs to another shard`;
        throw new IntegrityError({ file, line, message });
      }
      lines += `${JSON.stringify(decision)}\n`;
      if (lines.length < 1 << 20) continue;
      yield lines;
      lines = '';
    }
    if (due.size > 0)
      throw new IntegrityError({
        file,
        message: `${due.size} of this shard's decisions are missing`,
      });
    yield lines;
  }
}

function joined(records: readonly RunRecord[]): Partial<RunRecord> {
  const reused = records.flatMap((record) => record.reused ?? []);
  const pauses = records.flatMap((record) => record.pauses ?? []);
  const batches = records.flatMap((record) => record.batches ?? []);
  const lost = records.reduce((sum, { decisions_lost = 0 }) => sum + decisions_lost, 0);
  const first = records.reduce((a, b) => (b.started_at < a.started_at ? b : a));
  return {
    ...(reused.length > 0 && {
      reused: { ...reused[0]!, decisions: reused.reduce((sum, one) => sum + one.decisions, 0) },
    }),
    ...(lost > 0 && { decisions_lost: lost }),
    ...(batches.length > 0 && { batches }),
    merged_shards: records.length,
    // Only commits and timestamps that existed when the first shard began precede the run.
    dating: first.dating,
    started_at: first.started_at,
    finished_at: records
      .map((record) => record.finished_at)
      .sort()
      .at(-1),
    machines: withMachines(
      [],
      records.flatMap((record) => record.machines),
    ),
    candidates: records.reduceRight((all, { candidates }) => ({ ...all, ...candidates }), {}),
    ...(pauses.length > 0 && { pauses }),
  };
}
