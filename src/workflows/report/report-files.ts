import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import { writeAtomically } from '../../core/support/files.js';
import type { Progress } from '../../core/support/progress.js';
import { renderReports } from '../../report/render-reports.js';
import { WITHHELD } from '../../report/sections/data.js';
import { jsonText, readManifest, type Files } from '../../run/manifest.js';
import type { RunWithData } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { numberGroups } from '../publish/number-groups.js';
import { withoutErrorLists } from '../publish/without-error-lists.js';
import { reportDetails, type Rendering, type ReportForm } from './report-details.js';

/** The reports and figures, by file name. */
export async function renderRun(
  summary: Summary,
  run: RunWithData,
  form: ReportForm,
  rendering?: Rendering,
): Promise<Record<string, string>> {
  const shown = form.withData ? summary : numberGroups(summary, run);
  return renderReports(shown, await reportDetails(summary, run, form, rendering));
}

/** summary.json and the reports. Outside its run folder, a summary without data lists no errors. */
export async function reportFiles(
  summary: Summary,
  run: RunWithData,
  form: ReportForm,
  progress?: Progress,
): Promise<Files> {
  const stored = form.withData || form.form === 'run' ? summary : withoutErrorLists(summary);
  const reports = await renderRun(summary, run, form, { progress });
  return new Map([[RUN_FILES.summary, jsonText(stored)], ...Object.entries(reports)]);
}

/** The form that a folder's reports have now. */
export async function formOf(folder: string): Promise<ReportForm> {
  const manifest = await readManifest(folder);
  if (manifest) return { form: manifest.form, withData: manifest.form === 'with-data' };
  const stored = await readFile(join(folder, RUN_FILES.markdown), 'utf8').catch(() => '');
  return { form: 'run', withData: !stored.includes(WITHHELD) };
}

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [name, content] of files) await writeAtomically(join(folder, name), content);
}
