import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { InputError, messageOf } from '../../dist/core/support/errors.js';
import { cachePath, writeAtomically } from '../../dist/core/support/files.js';
import { hashFile, sha256 } from '../../dist/core/support/hash.js';
import { fetchBytes } from '../../dist/data/read-source.js';

/** The converter of one file of a dataset, and the SHA-256 of each original by its path under `url`. */
export function sourceList({ convert }) {
  return JSON.parse(readFileSync(new URL(`sources/${convert}.json`, import.meta.url), 'utf8'));
}

/** Returns the local paths of a source's original files, and downloads those that are missing. */
export async function originalFiles(source) {
  const paths = [];
  for (const [path, checksum] of Object.entries(sourceList(source).files))
    paths.push(await localCopy(source, path, checksum));
  return paths;
}

/** Each file is cached as it arrives, so an interrupted download resumes where it stopped. */
async function localCopy(source, path, checksum) {
  const url = source.url + path;
  const inDataDir = join(source.dataset, path);
  const supplied = process.env.PREREG_DATA_DIR && join(process.env.PREREG_DATA_DIR, inDataDir);
  const cached = cachePath('datasets', checksum.slice(0, 16), posix.basename(path));
  const check = (found, origin) => {
    if (found === checksum) return;
    throw new InputError({
      message: `${origin} is not the pinned file: its SHA-256 is ${found}, not ${checksum}`,
      hint: `Replace it with an unchanged copy of ${url}.`,
    });
  };

  const local = [supplied, cached].find((one) => one && existsSync(one));
  if (local) {
    check(await hashFile(local), local);
    return local;
  }
  const bytes = await fetchBytes(url).catch((error) => {
    throw new InputError({
      message: `could not download ${url}: ${messageOf(error.cause ?? error)}`,
      hint: `To supply it by hand, save it as DIR/${inDataDir} and set PREREG_DATA_DIR=DIR.`,
    });
  });
  check(sha256(bytes), url);
  await writeAtomically(cached, bytes);
  return cached;
}
