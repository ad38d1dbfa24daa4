import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import type { Summary } from '../../analysis/summary/summary.js';
import type { Progress } from '../../core/support/progress.js';
import { historyOf } from '../../run/ledger/history.js';
import type { Entry } from '../../run/ledger/ledger.js';
import type { Lock } from '../../run/lock/lock.js';
import {
  DATA_FOLDER,
  hashesOf,
  jsonText,
  MANIFEST_FILE,
  MANIFEST_FORMAT,
  type Files,
  type Form,
  type Manifest,
} from '../../run/manifest.js';
import type { IntactRun } from '../../run/open-intact.js';
import { originalBytes } from '../../run/read-decisions.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { reportFiles } from '../report/report-files.js';
import { analyseRun } from '../run/finish-run.js';
import { dataFiles, outsidePaths, readDataFiles } from './data-files.js';
import { numberGroups } from './number-groups.js';
import { publicSpec } from './public-spec.js';

const GZIP_SYSTEM_BYTE = 9;
const UNKNOWN_SYSTEM = 255;
const UNVERIFIABLE =
  'This study was published without its decisions, so its figures cannot be verified.';

export interface Bundle {
  form: Form;
  summary: Summary;
  /** Every file except the data files. */
  files: Files;
  /** By their paths in the bundle. */
  data: Files;
  /** The decisions, before they were compressed. */
  log?: Buffer;
}

/** What is published of a run. The same run and ledger always give the same bytes. */
export async function buildBundle(
  run: IntactRun,
  ledger: readonly Entry[],
  form: Form,
  progress: Progress,
): Promise<Bundle> {
  const withData = form === 'with-data';
  const found = { ...(await analyseRun(run, progress)), history: historyOf(ledger, run.record) };
  const summary = withData ? found : numberGroups(found, run);
  if (form === 'summary-only') summary.warnings.unshift(UNVERIFIABLE);
  const files = await reportFiles(summary, run, { form, withData }, progress);

  let log: Buffer | undefined;
  if (form !== 'summary-only') {
    progress({ task: 'compressing the decisions' });
    log = await buffer(originalBytes(run.folder));
    const places = { spec_folder: withData ? DATA_FOLDER : '.', spec_file: RUN_FILES.spec };
    const entries = ledger.map((entry) => `${JSON.stringify({ ...entry, folder: undefined })}\n`);
    files
      .set(RUN_FILES.spec, publicSpec(run.study.file))
      .set(RUN_FILES.lock, jsonText(withoutFingerprints(run.lock)))
      .set(RUN_FILES.ledger, entries.join(''))
      .set(RUN_FILES.record, jsonText({ ...run.record, ...places }))
      .set(`${RUN_FILES.decisions}.gz`, packed(log));
  }
  if (!withData) files.set('.gitignore', admitted([...files.keys(), MANIFEST_FILE]));

  const tables = withData ? await readDataFiles(run, progress) : [];
  const data: Files = new Map(
    [...tables].map(([name, bytes]) => [`${DATA_FOLDER}/${name}`, bytes]),
  );
  const manifest: Manifest = {
    format: MANIFEST_FORMAT,
    form,
    run: run.record.id,
    paths: log ? outsidePaths(dataFiles(run)) : {},
    files: hashesOf(new Map([...files, ...data])),
  };
  files.set(MANIFEST_FILE, jsonText(manifest));
  return { form, summary, files, data, log };
}

/** Whoever can guess a row's text could read its label from its fingerprint. */
function withoutFingerprints(lock: Lock): Lock {
  return { ...lock, fingerprints: undefined, earlier: lock.earlier?.map(withoutFingerprints) };
}

function packed(bytes: Buffer): Buffer {
  const gzip = gzipSync(bytes, { level: 9 });
  // The header would otherwise differ between operating systems.
  gzip[GZIP_SYSTEM_BYTE] = UNKNOWN_SYSTEM;
  return gzip;
}

/** Lets git take these files, where a repository ignores the contents of run folders. */
function admitted(names: string[]): string {
  const tops = new Set(['.gitignore', ...names].map((name) => name.replace(/\/.*/, '/')));
  const lines = [...tops].map((name) => `!/${name}\n`).join('');
  return `# These hold no dataset text, and can be committed.\n${lines}`;
}
