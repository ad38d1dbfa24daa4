import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../core/support/errors.js';
import { packagePath, writeAtomically } from '../../core/support/files.js';
import { suggest } from '../../core/support/suggest.js';
import { templateNames } from './template-names.js';

/** Writes a template's spec and sample rows, with the schema that editors complete it from. */
export async function initStudy(template: string, folder: string): Promise<string[]> {
  const templates = templateNames();
  if (!templates.includes(template)) {
    throw new InputError({
      message: `there is no template "${template}"`,
      hint: suggest(template, templates),
    });
  }
  const schema = await readFile(packagePath('schema', 'spec.schema.json'));
  return copyFiles(packagePath('templates', template), folder, { 'spec.schema.json': schema });
}

/** Copies a folder's files, or none of them if one would replace other content. */
export async function copyFiles(
  from: string,
  to: string,
  extra: Record<string, Buffer> = {},
): Promise<string[]> {
  const files = new Map(Object.entries(extra).map(([name, content]) => [join(to, name), content]));
  for (const name of (await readdir(from)).sort())
    files.set(join(to, name), await readFile(join(from, name)));
  for (const [path, content] of files) {
    if (!existsSync(path) || content.equals(await readFile(path))) continue;
    throw new InputError({
      message: `${path} is already there, and was left as it is`,
      hint: 'Move it, or choose another folder.',
    });
  }
  for (const [path, content] of files) await writeAtomically(path, content);
  return [...files.keys()];
}
