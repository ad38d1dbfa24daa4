import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { kindOf } from '../../candidates/kinds.js';
import { InputError } from '../../core/support/errors.js';
import { counted } from '../../core/support/format.js';
import { hashJson } from '../../core/support/hash.js';
import { suggest } from '../../core/support/suggest.js';
import type { LabelEvent } from '../../data/label-log.js';
import type { PlacedRow } from '../../data/read-rows.js';
import { decideAll, type Deciding } from '../../run/calls/decide-all.js';
import { contextOf, ofCandidate, type LoadedStudy } from '../../run/loaded-study.js';
import { besideSpec } from '../../run/lock/lock-file.js';
import { readDecisions } from '../../run/read-decisions.js';
import { RUN_FORMAT, type RunRecord } from '../../run/record.js';
import { readRecord, RUN_FILES, writeRecord } from '../../run/run-folder.js';
import { refuseErrors } from '../study/open-study.js';
import { openQuestions, pickEvent, record, statusOf, type Pool } from './open-pool.js';

const TERMS =
  "A provider's terms may forbid training a model on its outputs. Check them before you ship one.";

/**
 * Has a candidate label the unlabelled training rows. The calls go through the runner, which retries,
 * enforces the cost cap and resumes. Returns how many rows were labelled.
 */
export async function labelBy(
  pool: Pool,
  name: string,
  options: Omit<Deciding, 'progress'>,
): Promise<number> {
  const { candidates } = pool.spec;
  if (!Object.hasOwn(candidates, name))
    throw new InputError({
      message: `there is no candidate "${name}"`,
      hint: suggest(name, Object.keys(candidates)),
    });
  const train = [...pool.rows.values()].filter(({ split }) => split === 'train');
  if (train.length === 0) {
    throw new InputError({
      message: 'a model may label only training rows, and this dataset has no training split',
      hint: 'Use `split:` with a `train` share. With `folds`, every row is a test row.',
    });
  }
  const due = train.filter((row) => ['unlabelled', 'pending'].includes(statusOf(pool, row)));
  if (due.length === 0) return 0;
  const examples = train.filter((row) => statusOf(pool, row) === 'labelled');
  const { study, key } = await labellingStudy(pool, name, examples, due);

  const folder = join(besideSpec(pool.file.path, '.labelling'), `${name}-${key.slice(0, 8)}`);
  const run = (await readRecord(folder)) ?? newRecord(pool, folder, key);
  await writeRecord(folder, run);
  options.notify?.(TERMS);
  try {
    await decideAll(study, folder, run, { ...options, explore: true, progress: pool.progress });
  } finally {
    // Labels that were paid for are kept even if the calls paused.
    await saveLabels(pool, name, due, join(folder, RUN_FILES.decisions));
  }
  const failed = due.filter((row) => openQuestions(pool, row).length > 0).length;
  if (failed > 0) {
    const message = `"${name}" gave no valid answer for ${counted(failed, 'row')}, so no label was added there`;
    pool.warnings.push({
      message,
      hint: `The reasons are in ${join(folder, RUN_FILES.decisions)}.`,
      warning: true,
    });
  }
  return due.length - failed;
}

/** A study of one candidate, whose "test" rows are the rows to label. `key` identifies its settings. */
async function labellingStudy(
  { file, spec, progress }: Pool,
  name: string,
  examples: readonly PlacedRow[],
  due: readonly PlacedRow[],
): Promise<{ study: LoadedStudy; key: string }> {
  const declared = spec.candidates[name]!;
  const kind = kindOf(declared);
  if (kind.supervised?.(declared) && examples.length === 0)
    throw new InputError({
      message: `"${name}" learns from labels, and no training row has one`,
      hint: 'Label some with --take first.',
    });
  const test = due.map(({ item }) => ({ ...item, labels: {} }));
  const items = { train: examples.map(({ item }) => item), calibration: [], test, unused: [] };
  const context = contextOf({ file, spec, items }, name, progress);
  const problems =
    (await kind.check?.(
      declared,
      context,
      test.map(({ state }) => state),
    )) ?? [];
  refuseErrors(
    file,
    problems.map((problem) => ofCandidate(name, problem)),
  );
  const config = (await kind.pin?.(declared, context)) ?? declared;
  const key = hashJson([
    config,
    await kind.inputs?.(config, context),
    spec.dataset.state,
    spec.questions,
  ]);
  const candidates = { [name]: { ...config, repeats: 1 } };
  return { study: { file, spec: { ...spec, candidates }, items }, key };
}

function newRecord({ file }: Pool, folder: string, key: string): RunRecord {
  return {
    format: RUN_FORMAT,
    id: randomUUID(),
    lock: key,
    status: 'exploratory',
    spec_folder: relative(folder, file.folder),
    spec_file: basename(file.path),
    started_at: new Date().toISOString(),
    machines: [],
    candidates: {},
  };
}

async function saveLabels(
  pool: Pool,
  model: string,
  due: readonly PlacedRow[],
  decisions: string,
): Promise<void> {
  if (!existsSync(decisions)) return;
  const byItem = new Map(due.map((row) => [row.item.id, row]));
  const events: LabelEvent[] = [];
  for await (const { item, question, answer: label } of readDecisions(decisions)) {
    const row = byItem.get(item);
    const open = row && openQuestions(pool, row).find(({ name }) => name === question);
    if (!row || label === undefined || !open?.options.includes(label)) continue;
    if (!pool.log.has(row.logId)) events.push(pickEvent(pool, row, 'remaining'));
    events.push({ event: 'label', id: row.logId, question, label, source: 'model', model });
  }
  record(pool, events);
}
