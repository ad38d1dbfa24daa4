import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { sha256 } from '../core/support/hash.js';
import { compareText, readableJson } from '../core/support/json.js';
import { readStored } from '../core/support/stored.js';

export const MANIFEST_FORMAT = 1;
export const MANIFEST_FILE = 'bundle.json';
export const DATA_FOLDER = 'data';

/** Contents by path, with `/` between folders. */
export type Files = Map<string, string | Buffer>;

/** bundle.json. It holds no time, so that publishing again gives the same bytes. */
const manifestSchema = z
  .object({
    format: z.literal(MANIFEST_FORMAT),
    form: z.enum(['without-data', 'with-data', 'summary-only']),
    /** The run's id in the ledger. */
    run: z.string(),
    /** Maps the lock's name of each data file outside the spec's folder to its name in the bundle. */
    paths: z.record(z.string(), z.string()),
    /** Equal for studies whose gates were trained and certified on the same rows. */
    gate: z.string().optional(),
    /** The folders of the site's other studies of that gate, when this one was published. */
    related: z.array(z.string()).optional(),
    /** The SHA-256 of every other file. `publish` replaces only the files that it wrote itself. */
    files: z.record(z.string(), z.string()),
  })
  .refine(({ form, files }) => form === formOf(Object.keys(files)), {
    path: ['form'],
    error: 'it does not match the files of the bundle',
  });

function formOf(files: string[]): string {
  if (!files.includes('run.json')) return 'summary-only';
  return files.some((name) => name.startsWith(`${DATA_FOLDER}/`)) ? 'with-data' : 'without-data';
}

export type Manifest = z.infer<typeof manifestSchema>;
export type Form = Manifest['form'];

export function readManifest(folder: string): Promise<Manifest | undefined> {
  return readStored(join(folder, MANIFEST_FILE), MANIFEST_FORMAT, manifestSchema);
}

/** Whether a file of a bundle has the hash in the manifest. A git checkout may have changed its line ends. */
export async function isAsPublished(
  folder: string,
  { files }: Manifest,
  name: string,
): Promise<boolean> {
  const bytes = await readFile(join(folder, name));
  if (sha256(bytes) === files[name]) return true;
  const text = bytes.toString('latin1');
  return ['\n', '\r\n'].some(
    (end) => sha256(Buffer.from(text.replace(/\r?\n/g, end), 'latin1')) === files[name],
  );
}

export function hashesOf(files: Files): Manifest['files'] {
  const sorted = [...files].sort(([a], [b]) => compareText(a, b));
  return Object.fromEntries(sorted.map(([name, content]) => [name, sha256(content)]));
}

export const jsonText = (value: unknown): string => `${readableJson(value)}\n`;
