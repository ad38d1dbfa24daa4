import { existsSync, renameSync } from 'node:fs';
import { mkdir, rmdir } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { columnNames } from '../../analysis/inspect/column-values.js';
import { namedColumns } from '../../analysis/inspect/item-table.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { InputError, IntegrityError, type Problem } from '../../core/support/errors.js';
import { withDraftFolder, withFolderLock } from '../../core/support/folder-lock.js';
import { sha256 } from '../../core/support/hash.js';
import type { Progress } from '../../core/support/progress.js';
import { listSome } from '../../core/support/suggest.js';
import { joinLedgers, LEDGER_SUFFIX, readLedger, type Entry } from '../../run/ledger/ledger.js';
import { besideSpec } from '../../run/lock/lock-file.js';
import type { Form } from '../../run/manifest.js';
import { openIntact, type IntactRun } from '../../run/open-intact.js';
import type { OpenRunOptions } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { writeFiles } from '../results/render-run.js';
import { verifyRun } from '../verify/verify-run.js';
import { buildBundle } from './build-bundle.js';
import { chooseTarget, replaceable } from './choose-target.js';
import { dataFiles, readDataFiles } from './data-files.js';
import { refuseLeaks } from './refuse-leaks.js';
import { otherStudies, siteIndex } from './site-index.js';

export interface PublishOptions extends OpenRunOptions {
  /** The site. The study gets a folder in it. */
  to: string;
  /** That folder's name. By default, the spec's id. */
  name?: string;
  /** Adds the dataset and the recorded answers, and shows texts and labels in the report. */
  withData?: boolean;
  /** Writes only the summary and the reports, which nobody can verify. */
  summaryOnly?: boolean;
}

export interface PublishResult {
  /** The study's folder in the site. */
  folder: string;
  form: Form;
  summary: Summary;
  warnings: Problem[];
}

/** Verifies a run, and adds it to a static site. A failure leaves the site as it was. */
export async function publishRun(source: string, options: PublishOptions): Promise<PublishResult> {
  const { to, data, withData, summaryOnly, progress = () => {} } = options;
  if (withData && summaryOnly)
    throw new InputError('--with-data and --summary-only exclude each other');
  const form = withData ? 'with-data' : summaryOnly ? 'summary-only' : 'without-data';
  await verifyRun(source, { data, progress });
  progress({ task: 'building the bundle' });
  const run = await openIntact(source, options);
  const folder = chooseTarget(run, to, options.name);
  const warnings: Problem[] = [];
  const gate = gateKey(run);
  const others = gate && existsSync(to) ? await otherStudies(to, basename(folder), []) : [];
  const related = others.filter((other) => other.gate === gate).map(({ name }) => name);
  const ledger = await currentLedger(run, warnings);
  const bundle = await buildBundle(run, ledger, { form, gate, related }, progress);
  progress({ task: 'searching the bundle for private text' });
  refuseLeaks(bundle, run);
  if (form === 'without-data') warnings.push(...labelsRevealedByProbes(run));
  if (withData) warnings.push(...unusedColumns(run));

  const { summary } = bundle;
  await withDrafts(to, async (drafts) => {
    const draft = join(drafts, 'study');
    await writeFiles(draft, new Map([...bundle.files, ...bundle.data]));
    progress({ task: 'checking the bundle' });
    if (form === 'with-data') await openIntact(draft, { progress });
    if (form === 'without-data') await openAsReader(draft, run, progress);

    const before = await replaceable(folder);
    if (before && before.run !== run.record.id)
      warnings.push({
        message: `${folder} held another run, which this one replaces`,
        hint: 'To show both, give each a --name.',
      });
    const index = await siteIndex(to, { name: basename(folder), form, summary, gate }, warnings);
    await writeFiles(drafts, index);
    const pages = [...index.keys()].map((name) => [join(drafts, name), join(to, name)] as const);
    swapIn([[draft, folder], ...pages]);
  });
  return { folder, form, summary, warnings };
}

function gateKey({ lock: { resolved, splits } }: IntactRun): string | undefined {
  const { train, calibration } = splits;
  if (!resolved.gate || train.ids.length === 0) return undefined;
  return sha256([resolved.gate.question, train.sha256, calibration.sha256].join());
}

/** An injection probe skips the items whose label it would plant, so its gaps reveal those labels. */
function labelsRevealedByProbes({ lock }: IntactRun): Problem[] {
  return Object.entries(lock.resolved.probes ?? {}).flatMap(([name, probe]) => {
    if (probe.type !== 'injection' || probe.option === undefined) return [];
    const message = `the probe "${name}" skips items labelled "${probe.option}", so the published decisions tell which those are`;
    return { message, hint: 'If the labels are private, publish again with --summary-only.' };
  });
}

/** Drafts lie inside the site, since only a move within one file system is atomic. */
async function withDrafts(site: string, work: (drafts: string) => Promise<void>): Promise<void> {
  const made = await mkdir(resolve(site), { recursive: true });
  try {
    await withFolderLock({ folder: site, subject: 'publish', tries: 500 }, () =>
      withDraftFolder(site, work),
    );
  } catch (error) {
    for (let path = resolve(site); made && path.length >= made.length; path = dirname(path))
      await rmdir(path).catch(() => undefined);
    throw error;
  }
}

/**
 * Checks that a reader with the dataset can open the draft. Its decisions then have the hash of
 * those that were verified. A bundle knows a file at an absolute path only by its name.
 */
async function openAsReader(draft: string, run: IntactRun, progress: Progress): Promise<void> {
  if (dataFiles(run).every(({ outside }) => outside === undefined)) {
    await openIntact(draft, { data: run.study.file.folder, progress });
    return;
  }
  const data = join(dirname(draft), 'data');
  await writeFiles(data, await readDataFiles(run, progress));
  await openIntact(draft, { data, progress });
}

/** The spec's ledger as it is now. A run's own copy ends with that run, and so hides later ones. */
async function currentLedger(
  { folder, record, study }: IntactRun,
  warnings: Problem[],
): Promise<Entry[]> {
  const own = await readLedger(join(folder, RUN_FILES.ledger));
  if (record.unlisted) return own;
  const file = besideSpec(study.file.path, LEDGER_SUFFIX);
  const current = await readLedger(file);
  if (current.length === 0) {
    const message = "there is no ledger beside the spec, so the run's own copy stands in";
    warnings.push({ file, message, hint: 'It cannot list later runs.' });
    return own;
  }
  if (joinLedgers(current, own).length === current.length) return current;
  throw new IntegrityError({
    file,
    message: "this ledger does not continue the run's own, so it was replaced or is another spec's",
    hint: 'Restore it from version control.',
  });
}

/**
 * Moves each draft into its place, and puts all back if one move fails. What a draft replaces is
 * left beside the draft. It is synchronous, so that no signal handler runs between two moves.
 */
export function swapIn(moves: readonly (readonly [draft: string, place: string])[]): void {
  const done: [from: string, to: string][] = [];
  const move = (from: string, to: string): void => {
    renameSync(from, to);
    done.push([from, to]);
  };
  try {
    for (const [draft, place] of moves) {
      if (existsSync(place)) move(place, `${draft}.replaced`);
      move(draft, place);
    }
  } catch (error) {
    for (const [from, to] of done.reverse()) renameSync(to, from);
    throw error;
  }
}

/** A reader verifies the rows whole, so a column that the study never used is published too. */
function unusedColumns({ study: { spec, items } }: IntactRun): Problem[] {
  const named = namedColumns(spec);
  const unused = columnNames(Object.values(items).flat()).filter((name) => !named.has(name));
  if (unused.length === 0) return [];
  const message = `data/ holds columns that the spec does not name: ${listSome(unused)}`;
  return [{ message, hint: 'If they are private, publish again without --with-data.' }];
}
