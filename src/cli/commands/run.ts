import { InputError } from '../../core/support/errors.js';
import { writeAtomically } from '../../core/support/files.js';
import { parseShard } from '../../run/plan-calls.js';
import { absenceSentence } from '../../run/timestamps/evidence.js';
import { junitXml } from '../../workflows/report/junit.js';
import { checkExport } from '../../workflows/report/rebuild-report.js';
import { runShard, runSpec, stopRun, type RunOptions } from '../../workflows/run/run-spec.js';
import { findSpec } from '../find-spec.js';
import { interruptible } from '../interruptible.js';
import { printNote, printProblems, printResult, withProgress } from '../output.js';
import { showRun, type Showing } from '../show-run.js';

export interface RunFlags extends Showing, RunOptions {
  shard?: string;
  junit?: string;
  stop?: boolean;
  reason?: string;
}

export default async function run(named: string | undefined, flags: RunFlags): Promise<void> {
  const spec = named ?? findSpec({ locked: !flags.explore });
  const shard = flags.shard === undefined ? undefined : parseShard(flags.shard);
  if (flags.reason !== undefined && !flags.stop) throw new InputError('--reason is for --stop');
  const result = await interruptible((signal) =>
    withProgress(async (progress, notify) => {
      const options = { ...flags, shard: undefined, progress, notify, signal };
      if (flags.stop) return await stopRun(spec, flags.reason ?? '', options);
      return shard ? await runShard(spec, shard, options) : await runSpec(spec, options);
    }),
  );
  printProblems(result.warnings, 'warning');
  const git = 'summary' in result ? result.summary.dating?.git : undefined;
  if (git && 'absent' in git) printNote(absenceSentence(git.absent));
  if ('summary' in result && flags.junit !== undefined) {
    checkExport(flags.junit);
    await writeAtomically(flags.junit, await junitXml(result.summary));
  }
  if ('summary' in result) showRun(result, flags);
  else {
    const next = 'Once all shards are done: prereg merge FOLDER…';
    printResult(flags, result, () => `Shard ${flags.shard} is in ${result.folder}.\n${next}`);
  }
  if (result.reused)
    printNote('This run was already finished, so nothing was run. For another, leave out --out.');
}
