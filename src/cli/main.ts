import { CommanderError } from 'commander';
import {
  codeOf,
  InputError,
  messageOf,
  PreregError,
  UnfinishedError,
  type Problem,
} from '../core/support/errors.js';
import { printJson, printProblems } from './output.js';
import { program } from './program.js';

const WRITES_DRAFTS = ['publish', 'export', 'report', 'merge'];

export async function main(args: string[]): Promise<void> {
  // A reader such as `head` may leave early; the run's files matter more than its output.
  process.stdout.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') process.exitCode = reportFailure(error, false);
  });
  process.stderr.on('error', () => {});
  try {
    // `eval` is a shell builtin, so `eval run` needs this other way in.
    const words = args[0] === 'eval' ? args.slice(1) : args;
    const run = (): Promise<unknown> => program().parseAsync(words, { from: 'user' });
    if (!WRITES_DRAFTS.includes(words[0]!)) await run();
    else await (await import('./interruptible.js')).cleaningUpOnInterrupt(run);
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const exit = reportFailure(error, args.includes('--json') && args[0] !== 'hook');
    // A harness blocks the tool call if its hook exits with 2.
    process.exitCode = args[0] === 'hook' ? 1 : exit;
  }
}

const BUG = 1;
const BAD_INPUT = 2;
const FILE_FAULTS = new Set([
  'EACCES',
  'EPERM',
  'EROFS',
  'ENOTDIR',
  'EISDIR',
  'EEXIST',
  'ENAMETOOLONG',
  'ELOOP',
]);
const NO_ROOM = new Set(['ENOSPC', 'EDQUOT', 'EFBIG']);

/** Prints what went wrong and gives the exit code. Only a bug shows a stack trace. */
function reportFailure(thrown: unknown, json: boolean): number {
  const error = explained(thrown);
  let exit = BUG;
  let problems: readonly Problem[] = [{ message: messageOf(error) }];
  if (error instanceof PreregError) {
    ({ exitCode: exit, problems } = error);
    printProblems(problems, 'error');
  } else if (error instanceof CommanderError) {
    exit = BAD_INPUT;
  } else {
    process.stderr.write(
      `This is a bug in prereg-eval.\n${error instanceof Error ? error.stack : messageOf(error)}\n`,
    );
  }
  if (json) printJson({ error: { exit, problems } });
  return exit;
}

/** What the system refuses to write is no bug. */
function explained(error: unknown): unknown {
  const code = codeOf(error) ?? '';
  const message = messageOf(error);
  if (FILE_FAULTS.has(code))
    return new InputError({ message, hint: 'Check the path and its permissions.' });
  if (NO_ROOM.has(code))
    return new UnfinishedError({ message, hint: 'Make room, then run the same command.' });
  return error;
}
