import { runSpec } from '../../run/run-spec.js';
import { findSpec } from '../find-spec.js';
import { interruptible } from '../interruptible.js';
import { printNote, printProblems, withProgress } from '../output.js';
import { showRun, type Showing } from '../show-run.js';

export interface RunFlags extends Showing {
  out?: string;
  explore?: boolean;
}

export default async function run(named: string | undefined, flags: RunFlags): Promise<void> {
  const spec = named ?? findSpec({ locked: !flags.explore });
  const { out, explore } = flags;
  const result = await interruptible((signal) =>
    withProgress((progress) => runSpec(spec, { out, explore, progress, signal })),
  );
  printProblems(result.warnings, 'warning');
  showRun(result, flags);
  if (result.reused)
    printNote('This run was already finished, so nothing was run. For another, give --out.');
}
