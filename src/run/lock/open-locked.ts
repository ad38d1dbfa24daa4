import { kindOf } from '../../candidates/kinds.js';
import {
  InputError,
  IntegrityError,
  UnavailableError,
  type Problem,
} from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import type { SpecFile } from '../../spec/read-spec.js';
import { GENERATOR } from '../../stats/random.js';
import { contextOf, type LoadedStudy } from '../loaded-study.js';
import { withLockedEncoding } from '../migrate.js';
import type { RunRecord } from '../record.js';
import { pathMask, withRealPaths } from './absolute-paths.js';
import { inputChanges, specChanges } from './lock-changes.js';
import type { Lock } from './lock.js';
import { lockedItems } from './locked-items.js';

/**
 * The study that a lock describes, after checking that the spec, the rows and each candidate's
 * inputs are still what it says. Defaults and splits come from the lock, not from this version.
 */
export async function openLocked(
  file: SpecFile,
  lock: Lock,
  progress: Progress,
  {
    inputs = true,
    paths = {},
    code,
  }: { inputs?: boolean } & Pick<RunRecord, 'paths' | 'code'> = {},
): Promise<LoadedStudy> {
  if (lock.generator !== GENERATOR) {
    throw new InputError({
      message: `the lock needs the random generator ${lock.generator}`,
      hint: 'Upgrade prereg-eval.',
    });
  }
  refuse(changesSinceLock(lock, file));

  const spec = withRealPaths(lock.resolved, file.written, paths);
  const changes: Problem[] = [];
  const items = await changed(changes, () =>
    lockedItems(lock, spec, { folder: file.folder, progress }),
  );
  const study = {
    file,
    spec,
    items: items ?? { train: [], calibration: [], test: [], unused: [] },
  };
  for (const name of inputs ? Object.keys(spec.candidates) : []) {
    const expected = spec.candidates[name]!.under_test ? code?.[name] : (lock.inputs[name] ?? {});
    if (!expected) continue;
    const now = await changed(changes, () => inputsNow(lock, study, name, progress));
    for (const change of now ? inputChanges(expected, now) : [])
      changes.push(
        file.locate({ path: ['candidates', name], message: `candidate "${name}": ${change}` }),
      );
  }
  refuse(changes);
  return study;
}

/** The edits of a spec since its lock. Naming the encoding is none, as the rows' hashes cover its effect. */
export function changesSinceLock(lock: Lock, file: SpecFile): Problem[] {
  return specChanges(lock.spec, pathMask(file.written).hide(file.written))
    .filter(({ code, path }) => code !== 'added' || path.join('.') !== 'dataset.encoding')
    .map(({ path, message }) => file.locate({ path, message }));
}

/** The hashes that a candidate's inputs have now. */
export function inputsNow(
  lock: Lock,
  study: LoadedStudy,
  name: string,
  progress: Progress,
): Promise<Record<string, string>> {
  const config = study.spec.candidates[name]!;
  const kind = kindOf(config);
  const read = async (): Promise<Record<string, string>> =>
    (await kind.inputs?.(config, contextOf(study, name, progress))) ?? {};
  return kind.answersTable
    ? withLockedEncoding(lock, config as { encoding?: string }, read)
    : read();
}

/** The hashes that the files of the candidates under test have now. A run records them. */
export async function codeUnderTest(
  lock: Lock,
  study: LoadedStudy,
  progress: Progress,
): Promise<RunRecord['code']> {
  const code: RunRecord['code'] = {};
  for (const [name, { under_test }] of Object.entries(study.spec.candidates))
    if (under_test) code[name] = await inputsNow(lock, study, name, progress);
  return Object.keys(code).length > 0 ? code : undefined;
}

/** An input that was readable at lock time and no longer is counts as changed, unless a download failed. */
async function changed<T>(changes: Problem[], read: () => Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof InputError) || error instanceof UnavailableError) throw error;
    changes.push(...error.problems);
    return undefined;
  }
}

function refuse(changes: Problem[]): void {
  if (changes.length === 0) return;
  const hint =
    'Undo the change, declare it with `prereg amend --reason …`, or try it on dev rows with --explore.';
  throw new IntegrityError([
    ...changes,
    { message: 'The study has changed since it was locked.', hint },
  ]);
}
