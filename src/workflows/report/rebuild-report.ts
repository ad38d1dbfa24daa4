import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Summary } from '../../analysis/summary/summary.js';
import { InputError, IntegrityError } from '../../core/support/errors.js';
import { writeAtomically } from '../../core/support/files.js';
import { historyOf } from '../../run/ledger/history.js';
import { finishOf, readLedger } from '../../run/ledger/ledger.js';
import { hashesOf, jsonText, MANIFEST_FILE, readManifest } from '../../run/manifest.js';
import { hasCurrentMethods } from '../../run/migrate.js';
import { checkSummary, openIntact } from '../../run/open-intact.js';
import { readFinishedRun, type OpenRunOptions, type StoredRun } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { holds } from '../publish/choose-target.js';
import { analyseRun } from '../results/analyse-run.js';
import { formOf, renderRun, writeFiles } from '../results/render-run.js';
import { readSummary, withoutData } from '../results/stored-summary.js';
import { decisionsCsv } from './decisions-csv.js';
import { junitXml } from './junit.js';

export interface ReportOptions extends OpenRunOptions {
  /** Where to write. By default, the run's own folder. */
  out?: string;
  /** Whether texts, labels and the names of groups are shown. By default, as the folder has it. */
  withData?: boolean;
  /** A file for the decisions, as CSV. */
  csv?: string;
  /** A file for the verdicts, as JUnit XML. */
  junit?: string;
}

export interface ReportResult {
  folder: string;
  summary: Summary;
  withData: boolean;
}

/** Rebuilds a run's reports and figures from its decisions, by the current methods. No model is needed. */
export async function rebuildReport(
  folder: string,
  options: ReportOptions = {},
): Promise<ReportResult> {
  const { out = folder, csv, junit, progress = () => {} } = options;
  progress({ task: 'reading the data' });
  const stored = await readFinishedRun(folder);
  const run = await openIntact(folder, { ...options, restoring: hasCurrentMethods(stored.record) });
  const inPlace = holds(out, folder) && holds(folder, out);
  await checkOut(out, inPlace);
  for (const file of [csv, junit]) if (file !== undefined) checkExport(file);

  const found = await analyseRun(run, progress);
  const manifest = await readManifest(folder);
  const { form, withData: has, related } = await formOf(folder);
  const { withData = has } = options;
  if (manifest && inPlace && withData !== has)
    throw new InputError({
      message: `${folder} was published ${has ? 'with' : 'without'} data, and keeps that form`,
      hint: 'Write the other form elsewhere, with --out.',
    });

  // A run's own summary keeps the names of groups, whichever form its reports have.
  const summary = withData || inPlace ? found : withoutData(found, run);
  const files = await renderRun(
    summary,
    run,
    inPlace ? { form, withData, related } : { form: 'copy', withData },
    { progress },
  );
  // What a run recorded is kept, unless it is lost or damaged and these methods give it again.
  if (!inPlace || (!summary.recorded && !(await hasIntactSummary(run))))
    files.set(RUN_FILES.summary, jsonText(summary));
  if (manifest && inPlace) {
    const hashes = { ...manifest.files, ...hashesOf(files) };
    files.set(MANIFEST_FILE, jsonText({ ...manifest, files: hashes }));
  }
  await writeFiles(out, files);
  if (csv !== undefined) await writeAtomically(csv, decisionsCsv(run, withData));
  if (junit !== undefined) await writeAtomically(junit, await junitXml(summary));
  return { folder: out, summary, withData };
}

async function hasIntactSummary(run: StoredRun): Promise<boolean> {
  const ledger = await readLedger(join(run.folder, RUN_FILES.ledger));
  try {
    await checkSummary(run, finishOf(ledger, run.record.id)!);
    return isDeepStrictEqual(
      (await readSummary(run.folder))?.history,
      historyOf(ledger, run.record),
    );
  } catch (error) {
    if (error instanceof IntegrityError) return false;
    throw error;
  }
}

async function checkOut(out: string, inPlace: boolean): Promise<void> {
  if (!inPlace && [RUN_FILES.record, MANIFEST_FILE].some((name) => existsSync(join(out, name))))
    throw new InputError({ message: `${out} holds another run`, hint: 'Choose another --out.' });
  // A damaged summary is replaced. One of a newer format raises an InputError, and is kept.
  await readSummary(out).catch((error: unknown) => {
    if (!(error instanceof IntegrityError)) throw error;
  });
}

/** Refuses an output path that would overwrite a file of a run, a link or a device. */
export function checkExport(file: string): void {
  // The new file is renamed over the path, which would replace a device such as /dev/stdout.
  if (lstatSync(file, { throwIfNoEntry: false })?.isFile() === false)
    throw new InputError({ message: `${file} is not a plain file`, hint: 'Choose another name.' });
  const kept = [...Object.values(RUN_FILES), `${RUN_FILES.decisions}.gz`, MANIFEST_FILE];
  if (kept.includes(basename(file)) && existsSync(join(dirname(file), RUN_FILES.record)))
    throw new InputError({ message: `${file} is a file of a run`, hint: 'Choose another name.' });
}
