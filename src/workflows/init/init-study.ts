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
  return writeStudy(folder, await filesIn(packagePath('templates', template)));
}

export async function writeStudy(folder: string, files: Record<string, Buffer>): Promise<string[]> {
  const schema = await readFile(packagePath('schema', 'spec.schema.json'));
  return writeNew(folder, { 'spec.schema.json': schema, ...files });
}

export async function copyFiles(from: string, to: string): Promise<string[]> {
  return writeNew(to, await filesIn(from));
}

async function filesIn(folder: string): Promise<Record<string, Buffer>> {
  const files: Record<string, Buffer> = {};
  for (const name of (await readdir(folder)).sort())
    files[name] = await readFile(join(folder, name));
  return files;
}

/** Writes the files, or none of them if one would replace other content. */
async function writeNew(folder: string, named: Record<string, Buffer>): Promise<string[]> {
  const files = new Map(
    Object.entries(named).map(([name, content]) => [join(folder, name), content]),
  );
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
