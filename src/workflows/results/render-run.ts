import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { excerpt, itemTable } from '../../analysis/inspect/item-table.js';
import { whyNoSupport } from '../../analysis/gate/guarantee.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { kindOf } from '../../candidates/kinds.js';
import type { CandidateConfig } from '../../core/candidate.js';
import type { Item } from '../../core/item.js';
import { writeAtomically } from '../../core/support/files.js';
import { count } from '../../core/support/format.js';
import type { Progress } from '../../core/support/progress.js';
import type { Location, ReportDetails } from '../../report/details.js';
import { renderReports } from '../../report/render-reports.js';
import type { Decision } from '../../run/decision.js';
import { sourcesOf } from '../../run/loaded-study.js';
import { readManifest, type Files } from '../../run/manifest.js';
import type { RunWithData } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { scoreRun } from './analyse-run.js';
import { gateScenarios } from './gate-scenarios.js';
import { isWithoutData } from './migrate.js';
import { withoutData } from './stored-summary.js';

/** The explorer reads the decisions a second time, which would slow a larger run down. */
const MOST_DECISIONS = 300_000;

export interface ReportForm {
  form: Location['form'];
  /** Whether texts, labels and the names of groups are shown. */
  withData: boolean;
  related?: string[];
}

export interface Rendering {
  /** The run's decisions, if they were already read. */
  decisions?: readonly Decision[];
  progress?: Progress;
}

/**
 * The reports and figures, by file name. For a run that an earlier version recorded, the summary
 * that they show is a file too, beside the recorded one.
 */
export async function renderRun(
  summary: Summary,
  run: RunWithData,
  form: ReportForm,
  rendering?: Rendering,
): Promise<Files> {
  const shown = form.withData ? summary : withoutData(summary, run);
  const reports = await renderReports(shown, await reportDetails(shown, run, form, rendering));
  const files: Files = new Map(Object.entries(reports));
  return summary.recorded ? files.set(RUN_FILES.reanalysis, `${JSON.stringify(shown)}\n`) : files;
}

/** The form that a folder's reports have now. */
export async function formOf(folder: string): Promise<ReportForm> {
  const manifest = await readManifest(folder);
  if (manifest) return { form: manifest.form, withData: manifest.form === 'with-data', related: manifest.related };
  const stored = await readFile(join(folder, RUN_FILES.markdown), 'utf8').catch(() => '');
  return { form: 'run', withData: !isWithoutData(stored) };
}

export async function writeFiles(folder: string, files: Files): Promise<void> {
  for (const [name, content] of files) await writeAtomically(join(folder, name), content);
}

async function reportDetails(
  summary: Summary,
  run: RunWithData,
  { form, withData, related }: ReportForm,
  { decisions, progress }: Rendering = {},
): Promise<ReportDetails> {
  const spec = run.lock.resolved;
  const names = Object.keys(spec.candidates);
  const details: ReportDetails = {
    location: {
      form,
      localData: sourcesOf(spec).some((source) => typeof source === 'string'),
      unbundled: names.filter((name) => needsOwnFiles(spec.candidates[name]!)),
      datasetUrl: datasetUrl(spec),
      related,
    },
    ...(withData && { errors: errorDetails(summary, run.dataset.test) }),
  };
  // Such a study is published without its answers, so its page must not hold them either.
  if (form === 'summary-only') return details;
  const size = summary.dataset.rows.test * names.length * Object.keys(spec.questions).length;
  if (size > MOST_DECISIONS) {
    const tooLarge = `This page has no explorer, because the run has over ${count(MOST_DECISIONS)} test decisions. Use prereg compare and prereg inspect.`;
    return { ...details, tooLarge };
  }
  progress?.({ task: 'rendering the report' });
  const study = { ...(await scoreRun(run, decisions)), noSupport: whyNoSupport(summary) };
  return { ...details, gates: gateScenarios(study), items: itemTable(study, { withData }) };
}

/** GitHub serves no page for a folder of raw files, so those link to their repository. */
function datasetUrl({ dataset: { use, test, file } }: ResolvedSpec): string | undefined {
  const source = test ?? file;
  if (use === undefined || typeof source !== 'object' || !source.url.startsWith('https://')) return undefined;
  const page = source.url.replace(/raw\.githubusercontent\.com(\/[^/]+\/[^/]+).*/, 'github.com$1');
  const { href, pathname } = new URL(page);
  return pathname === '/' ? undefined : href.replaceAll('(', '%28').replaceAll(')', '%29');
}

function needsOwnFiles(config: CandidateConfig): boolean {
  const kind = kindOf(config);
  if (kind.answersTable) return false;
  // A `model` is a path only if it is relative, or the lock's stand-in for an absolute one.
  const isPath = (key: string, value: unknown): boolean =>
    typeof value === 'string' && (key !== 'model' || /^[.<]/.test(value));
  return kind.ownCode ?? (kind.pathKeys ?? []).some((key) => isPath(key, config[key]));
}

function errorDetails(summary: Summary, test: readonly Item[]): ReportDetails['errors'] {
  const named = new Set(
    Object.values(summary.candidates)
      .flatMap(({ questions }) => Object.values(questions))
      .flatMap(({ diagnostics }) => diagnostics?.confident_errors ?? [])
      .map(({ id }) => id),
  );
  return Object.fromEntries(
    test
      .filter(({ id }) => named.has(id))
      .map(({ id, state, labels }) => [id, { text: excerpt(state), labels }]),
  );
}
