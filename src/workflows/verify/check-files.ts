import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import { collecting, type Problem } from '../../core/support/errors.js';
import { shortDigest } from '../../run/lock/lock.js';
import { changesSinceLock } from '../../run/lock/open-locked.js';
import { isAsPublished, MANIFEST_FILE, readManifest } from '../../run/manifest.js';
import type { StoredRun } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { timestampProblems } from '../../run/timestamps/timestamp-problems.js';
import { readSpec } from '../../spec/read-spec.js';
import { conclude, type Findings, type VerifyOptions } from './verification.js';

/** Reading the run has checked the lock's digests. Gives whether the spec's copy can be read. */
export async function checkLock({ folder, lock }: StoredRun, findings: Findings): Promise<boolean> {
  const chain = lock.earlier?.length ? ', as does each lock that it amends' : '';
  findings.checked.push(
    `The lock gives its digest, ${shortDigest(lock.digest)}${chain}, and is the run's.`,
  );
  const path = join(folder, RUN_FILES.spec);
  const faults: Problem[] = existsSync(path) ? [] : [{ file: path, message: 'it is missing' }];
  const file = faults.length > 0 ? undefined : await collecting(faults, () => readSpec(path));
  if (file) faults.push(...changesSinceLock(lock, file));
  conclude(findings, faults, `${RUN_FILES.spec} is the locked spec.`);
  return file !== undefined;
}

/** Compares the files of a published bundle with its manifest. Other steps report missing files. */
export async function checkBundle(
  { folder, record }: StoredRun,
  findings: Findings,
): Promise<void> {
  const manifest = await readManifest(folder);
  if (!manifest) return;
  const faults: Problem[] = [];
  if (manifest.run !== record.id)
    faults.push({ file: join(folder, MANIFEST_FILE), message: 'it names another run' });
  // Walking the folder, and not the manifest, keeps a path in the manifest from leading outside it.
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    const file = join(entry.parentPath, entry.name);
    const name = relative(folder, file).split(sep).join('/');
    if (!entry.isFile() || !Object.hasOwn(manifest.files, name)) continue;
    if (!(await isAsPublished(folder, manifest, name)))
      faults.push({ file, message: `this file does not match its hash in ${MANIFEST_FILE}` });
  }
  conclude(findings, faults, `Each file matches its hash in ${MANIFEST_FILE}.`);
}

export async function checkTimestamps(
  run: StoredRun,
  { tsaCa }: VerifyOptions,
  { faults, checked, notes }: Findings,
): Promise<void> {
  const sentence = (text: string): string => `${text[0]!.toUpperCase()}${text.slice(1)}.`;
  const onTrusted = (text: string): void => void checked.push(sentence(text));
  for (const problem of await timestampProblems(run, { tsaCa, onTrusted })) {
    if (problem.warning) notes.push([sentence(problem.message), problem.hint].join(' ').trim());
    else faults.push(problem);
  }
}
