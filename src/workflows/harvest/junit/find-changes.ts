import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { InputError } from '../../../core/support/errors.js';
import { unreadable } from '../../../core/support/files.js';
import { findFiles } from '../../../data/find-files.js';

const ROLES = ['base', 'change', 'reruns'] as const;
const LAYOUT = 'FOLDER/NAME/base.xml, change.xml and reruns/*.xml; each may be a folder';

export type ReportPaths = Record<(typeof ROLES)[number], string[]>;
export type ChangeReports = ReportPaths & { name: string };

/** Finds the reports of the one change that the flags name, or of every change in a folder. */
export async function findChanges(
  folder: string | undefined,
  named: Partial<ReportPaths>,
): Promise<ChangeReports[]> {
  const { base, change, reruns = [] } = named;
  if (folder === undefined && base && change)
    return [await expand('change', { base, change, reruns })];
  if (folder === undefined || ROLES.some((role) => named[role])) {
    throw new InputError({
      message: 'give either --base and --change, or a folder of changes',
      hint: `The folder holds ${LAYOUT}.`,
    });
  }
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    throw unreadable(folder, error);
  });
  const changes: ChangeReports[] = [];
  for (const name of entries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])).sort()) {
    const inside = await readdir(join(folder, name));
    const paths = (role: string): string[] =>
      inside.flatMap((one) =>
        one === role || one === `${role}.xml` ? join(folder, name, one) : [],
      );
    changes.push(
      await expand(name, { base: paths('base'), change: paths('change'), reruns: paths('reruns') }),
    );
  }
  if (changes.some((one) => one.change.length > 0)) return changes;
  throw new InputError({
    message: `${folder} contains no reports of a change`,
    hint: `The layout is ${LAYOUT}.`,
  });
}

async function expand(name: string, paths: ReportPaths): Promise<ChangeReports> {
  const reports: ChangeReports = { name, base: [], change: [], reruns: [] };
  const roles = new Map<string, string>();
  for (const role of ROLES) {
    reports[role] = await findFiles(paths[role], /\.xml$/i);
    for (const file of reports[role]) {
      const other = roles.get(resolve(file));
      if (other) {
        const message = `this report is given as both ${other} and ${role}`;
        throw new InputError({
          file,
          message,
          hint: 'The base, the change and each rerun must be separate test runs.',
        });
      }
      roles.set(resolve(file), role);
    }
  }
  return reports;
}
