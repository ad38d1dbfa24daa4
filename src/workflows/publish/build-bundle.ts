import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { isScalar, parseDocument, Scalar, visit } from 'yaml';
import type { Summary } from '../../analysis/summary/summary.js';
import { isRecord } from '../../core/support/json.js';
import type { Progress } from '../../core/support/progress.js';
import { historyOf } from '../../run/ledger/history.js';
import type { Entry } from '../../run/ledger/ledger.js';
import { pathMask } from '../../run/lock/absolute-paths.js';
import type { StoredLock } from '../../run/lock/lock.js';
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
import { hasCurrentMethods } from '../../run/migrate.js';
import type { IntactRun } from '../../run/open-intact.js';
import { originalBytes } from '../../run/read-decisions.js';
import { RUN_FILES } from '../../run/run-folder.js';
import type { SpecFile } from '../../spec/read-spec.js';
import { analyseRun } from '../results/analyse-run.js';
import { renderRun } from '../results/render-run.js';
import { readSummary, withoutData } from '../results/stored-summary.js';
import { dataFiles, outsidePaths, readDataFiles } from './data-files.js';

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
  { form, gate, related }: Pick<Manifest, 'form' | 'gate' | 'related'>,
  progress: Progress,
): Promise<Bundle> {
  const withData = form === 'with-data';
  // The run was verified, so the summary that it recorded is what its methods gave.
  const recorded = (await readSummary(run.folder))!;
  const published = (found: Summary): Summary => ({
    ...(withData ? found : withoutData(found, run)),
    history: historyOf(ledger, run.record),
    ...(form === 'summary-only' && { warnings: [UNVERIFIABLE, ...found.warnings] }),
  });
  const summary = published(
    hasCurrentMethods(run.record) ? recorded : await analyseRun(run, progress),
  );
  const files = await renderRun(summary, run, { form, withData, related }, { progress });
  files.set(RUN_FILES.summary, jsonText(published(recorded)));

  let log: Buffer | undefined;
  if (form !== 'summary-only') {
    progress({ task: 'compressing the decisions' });
    log = await buffer(originalBytes(run.folder));
    const places = { spec_folder: withData ? DATA_FOLDER : '.', spec_file: RUN_FILES.spec };
    // Whoever can guess a row's text could find it among the row hashes.
    const withheld = { folder: undefined, row_hashes: undefined };
    const entries = ledger.map((entry) => `${JSON.stringify({ ...entry, ...withheld })}\n`);
    files
      .set(RUN_FILES.spec, publicSpec(run.study.file))
      .set(RUN_FILES.lock, jsonText(withoutFingerprints(run.lock.stored)))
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
    ...(gate && { gate, related }),
    files: hashesOf(new Map([...files, ...data])),
  };
  files.set(MANIFEST_FILE, jsonText(manifest));
  return { form, summary, files, data, log };
}

/** Whoever can guess a row's text could read its label from its fingerprint. */
function withoutFingerprints(lock: StoredLock): StoredLock {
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

/** The spec as its lock holds it: with placeholders for absolute paths, and no comments, which can hold anything. */
export function publicSpec({ text, written }: SpecFile): string {
  const { hide } = pathMask(written);
  const document = parseDocument(text, { uniqueKeys: false });
  document.comment = document.commentBefore = null;
  visit(document, {
    Node(_key, node) {
      node.comment = node.commentBefore = null;
      if (!isScalar(node)) return;
      if (typeof node.value === 'string') {
        const value = node.value.normalize('NFC');
        if (hide(value) !== value)
          Object.assign(node, { value: hide(value), type: Scalar.QUOTE_DOUBLE });
      } else if (node.source) {
        // As typed: `010` and `1.10` can be options, and a number would be printed otherwise.
        Object.assign(node, { value: { asTyped: node.source }, tag: undefined });
      }
    },
  });
  document.schema.tags.unshift({
    tag: '!verbatim',
    default: true,
    identify: (value) => isRecord(value) && 'asTyped' in value,
    resolve: (source: string) => source,
    stringify: ({ value }) => (value as { asTyped: string }).asTyped,
  });
  return document.toString({ lineWidth: 0 });
}
