import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, posix, resolve } from 'node:path';
import { InputError, messageOf, UnavailableError } from '../core/support/errors.js';
import { cachePath, pathOnDisk, unreadable, writeAtomically } from '../core/support/files.js';
import { sha256 } from '../core/support/hash.js';
import { isRecord } from '../core/support/json.js';
import type { Progress } from '../core/support/progress.js';
import { fileBytes } from './bytes.js';
import type { Download, Source } from './dataset-schema.js';
import type { Decoding } from './decode-text.js';
import { hashRows } from './hash-rows.js';
import { parseTable } from './parse-table.js';
import { readManifest } from './resolve-dataset.js';
import type { Table, Wanted } from './table.js';

const DOWNLOAD_TIMEOUT_MS = 300_000;

export interface Reading {
  folder: string;
  progress: Progress;
  /** The dataset's `encoding`. */
  encoding?: string;
  /** The public dataset that the source is from. */
  use?: string;
}

/** Reads a file beside the spec, or a download that is checked against its checksum. */
export async function readSource(
  source: Source,
  reading: Reading,
  { rows, ...columns }: Wanted & { rows?: string } = {},
): Promise<Table> {
  const wanted = { ...columns, ...(rows !== undefined && { lists: [rows] }) };
  if (typeof source !== 'string') return (await readDownload(source, reading, wanted)).table;
  const path = pathOnDisk(resolve(reading.folder, source));
  const bytes = await fileBytes(path, 'Paths are relative to the spec.', source);
  return parseTable(bytes, source, { ...wanted, ...decodingOf(reading) });
}

function decodingOf({ encoding }: Reading): Decoding {
  return { encoding, setting: 'dataset.encoding' };
}

/** A download's file, as checked against its checksum. */
export async function downloadBytes(source: Download, reading: Reading): Promise<Uint8Array> {
  return (await readDownload(source, reading, {})).bytes;
}

/** Where a published run keeps a download, from its data folder. */
export function bundledDownload(source: Download): string {
  const checksum = source.sha256 ?? source.rows_sha256 ?? '';
  return `downloads/${checksum.slice(0, 16)}/${nameOf(source)}`;
}

const nameOf = ({ url, convert }: Download): string =>
  convert ? `${convert}.jsonl` : posix.basename(new URL(url).pathname) || 'data';

async function readDownload(
  source: Download,
  reading: Reading,
  wanted: Wanted,
): Promise<{ bytes: Uint8Array; table: Table }> {
  const checksum = source.sha256 ?? source.rows_sha256;
  if (checksum === undefined) {
    throw new InputError({
      message: `${source.url} has no checksum`,
      hint: 'Add `sha256:` beside `url:`.',
    });
  }
  const { folder, progress } = reading;
  const layout = { ...source, ...wanted, ...decodingOf(reading) };
  const name = nameOf(source);
  const inDataDir = join(source.dataset ?? '', name);
  const supplied = process.env.PREREG_DATA_DIR && join(process.env.PREREG_DATA_DIR, inDataDir);
  const cached = cachePath('datasets', checksum.slice(0, 16), name);

  for (const path of [join(folder, bundledDownload(source)), supplied, cached]) {
    if (!path || !existsSync(path)) continue;
    const bytes = await readFile(path).catch((error: unknown) => {
      throw unreadable(path, error);
    });
    return { bytes, table: await checked(bytes, layout, name, path) };
  }

  if (source.convert !== undefined) {
    throw new UnavailableError({
      message: `the rows of ${reading.use ?? inDataDir} are not in the cache or in PREREG_DATA_DIR`,
      hint: await howToMake(source, reading.use),
    });
  }
  progress({ task: `downloading ${inDataDir}` });
  const bytes = await fetchBytes(source.url).catch((error: unknown) => {
    const cause = error instanceof Error && error.cause !== undefined ? error.cause : error;
    throw new UnavailableError({
      message: `could not download ${source.url}: ${messageOf(cause)}`,
      hint: `To supply it by hand, save it as DIR/${inDataDir} and set PREREG_DATA_DIR=DIR.`,
    });
  });
  const table = await checked(bytes, layout, name, source.url);
  // A cache that cannot be written only costs another download.
  await writeAtomically(cached, bytes).catch(() => undefined);
  return { bytes, table };
}

/** The command that makes a converted file, if the manifest of the dataset pins that file. */
async function howToMake({ sha256 }: Download, use: string | undefined): Promise<string> {
  const manifest = use === undefined ? undefined : await readManifest(use);
  const sources: unknown[] = Object.values(manifest?.dataset ?? {});
  if (!manifest?.made_by || !sources.some((one) => isRecord(one) && one.sha256 === sha256))
    return 'Make them with the commit and the command under `made_by` in their manifest.';
  const { commit, command } = manifest.made_by;
  return `To make them, run this in a new clone of prereg-eval:\n  git checkout ${commit} && npm ci && ${command}`;
}

export async function fetchBytes(url: string): Promise<Uint8Array> {
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

async function checked(
  bytes: Uint8Array,
  source: Download & Wanted & Decoding,
  name: string,
  origin: string,
): Promise<Table> {
  const checkHash = (wanted: string | undefined, found: () => string): void => {
    if (wanted === undefined || wanted === found()) return;
    throw new InputError({
      message: `${origin} is not the pinned file: its SHA-256 is ${found()}, not ${wanted}`,
      hint: source.convert
        ? 'Delete it, and run this command again to see how it is made.'
        : `Replace it with an unchanged copy of ${source.url}.`,
    });
  };
  checkHash(source.sha256, () => sha256(bytes));
  const table = await parseTable(bytes, name, source);
  checkHash(source.rows_sha256, () => hashRows(table.rows.map((row) => row.cells)));
  return table;
}
