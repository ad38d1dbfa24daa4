// Makes the files of a public dataset from its original files. They are saved in the cache, where
// `prereg` finds them, or in DIR, for PREREG_DATA_DIR. The rows depend on the masker and the log
// readers, so the published files come from the commit that the manifest names under `made_by`.
// Usage: node scripts/datasets/make.js NAME [DIR]
import { join } from 'node:path';
import { InputError, PreregError } from '../../dist/core/support/errors.js';
import { cachePath, writeAtomically } from '../../dist/core/support/files.js';
import { sha256 } from '../../dist/core/support/hash.js';
import { readManifest } from '../../dist/data/resolve-dataset.js';
import { billedOutputs, compactionOutputs } from './compaction-outputs.js';
import { originalFiles, sourceList } from './original-files.js';
import { swebenchRouting } from './swebench-routing.js';
import { velorenJobs } from './veloren-jobs.js';

const CONVERTERS = {
  'billed-outputs': billedOutputs,
  'compaction-outputs': compactionOutputs,
  'swebench-routing': swebenchRouting,
  'veloren-jobs': velorenJobs,
};

async function makeFile(source, folder) {
  const name = `${source.convert}.jsonl`;
  const { converter, files } = sourceList(source);
  console.log(`Making ${name} from ${Object.keys(files).length} original file(s).`);
  const rows = await CONVERTERS[converter](await originalFiles(source));
  const content = rows.map((row) => `${JSON.stringify(row)}\n`).join('');
  const checksum = sha256(content);
  const isPinned = checksum === source.sha256;
  const path =
    isPinned && folder !== undefined
      ? join(folder, source.dataset, name)
      : cachePath('datasets', checksum.slice(0, 16), name);
  await writeAtomically(path, content);
  console.log(`Wrote ${rows.length} rows to ${path}.`);
  if (isPinned) return;
  console.error(
    `This is not the published file: its SHA-256 is ${checksum}. For that file, check out the commit under \`made_by\` in the manifest.`,
  );
  process.exitCode = 1;
}

try {
  const [name, folder] = process.argv.slice(2);
  if (name === undefined) throw new InputError('Usage: node scripts/datasets/make.js NAME [DIR]');
  const { dataset } = await readManifest(name);
  const sources = Object.values(dataset).filter((source) => source.convert !== undefined);
  if (sources.length === 0) throw new InputError(`${name} needs no making: prereg downloads it.`);
  for (const source of sources) await makeFile(source, folder);
} catch (error) {
  if (!(error instanceof PreregError)) throw error;
  console.error(error.message);
  process.exitCode = error.exitCode;
}
