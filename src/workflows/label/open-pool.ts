import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { resolveFields } from '../../candidates/fields/field-problems.js';
import { withPresets } from '../../candidates/kinds.js';
import type { LabelledQuestion } from '../../core/question.js';
import { collecting, InputError, type Problem } from '../../core/support/errors.js';
import { counted } from '../../core/support/format.js';
import type { Progress } from '../../core/support/progress.js';
import { groupBy } from '../../core/support/records.js';
import {
  appendEvents,
  applyEvent,
  LABEL_LOG_SUFFIX,
  readLabelLog,
  repairLabelLog,
  rowCheck,
  textHasChanged,
  textHashes,
  type LabelEvent,
  type LabelLog,
  type PickEvent,
} from '../../data/label-log.js';
import { readRows, type PlacedRow } from '../../data/read-rows.js';
import { besideSpec } from '../../run/lock/lock-file.js';
import { otherColumns } from '../../spec/entries.js';
import { expandMatrix } from '../../spec/expand-matrix.js';
import { readSpec, type SpecFile } from '../../spec/read-spec.js';
import { specSchema, type ResolvedSpec } from '../../spec/schema.js';
import { shapeProblems } from '../../spec/shape-problems.js';
import { declarations, refuseErrors } from '../study/open-study.js';

/** A dataset that is being labelled. */
export interface Pool {
  file: SpecFile;
  /** It has no measures, hypotheses or probes, which labelling does not need. */
  spec: ResolvedSpec;
  /** The questions to label: one for each label column. */
  questions: LabelledQuestion[];
  /** By their id in the label log. */
  rows: Map<string, PlacedRow>;
  logPath: string;
  log: LabelLog;
  warnings: Problem[];
  progress: Progress;
}

/** Reads a spec and all of its rows. Unlike `check`, it accepts splits that have no labels yet. */
export async function openPool(specPath: string, progress: Progress): Promise<Pool> {
  const file = await readSpec(specPath);
  const expansion = expandMatrix(file.written);
  const { problems, mended } = shapeProblems(specSchema, await withPresets(expansion.spec));
  problems.push(...expansion.problems);
  const declared = await declarations(file, mended, problems);
  if (declared.dataset && declared.dataset.state === undefined)
    problems.push({
      path: ['dataset'],
      message: 'there is no state to label',
      hint: 'Add `state: COLUMN` to the dataset.',
    });
  refuseErrors(file, problems);

  const {
    id,
    title = id,
    seed,
    repeats,
    intervals,
    max_cost,
    candidates,
    fields,
  } = specSchema.parse(mended);
  const labels = declared.dataset!.labels ?? basename(besideSpec(file.path, LABEL_LOG_SUFFIX));
  const dataset = { ...declared.dataset, labels };
  const reading = {
    folder: file.folder,
    seed,
    progress,
    columns: otherColumns(mended),
  };
  const warn = (warning: Problem): void => void problems.push(warning);
  const read = await collecting(
    problems,
    () => readRows(dataset, declared.asked, { ...reading, labelling: true, warn }),
    ['dataset'],
  );
  const warnings = refuseErrors(file, problems);
  const { rows, questions } = read!;

  const logPath = resolve(file.folder, labels);
  if (existsSync(logPath)) repairLabelLog(logPath);
  const byId = new Map(rows.map((row) => [row.logId, row]));
  const log = existsSync(logPath) ? await readLabelLog(logPath, labels) : new Map<string, never>();
  const changed = [...log].filter(
    ([id, { pick, labels: given }]) =>
      given.size > 0 && byId.has(id) && textHasChanged(pick, byId.get(id)!.item.cells),
  );
  for (const [, logged] of changed) logged.labels.clear();
  if (changed.length > 0) {
    const message = `the text of ${counted(changed.length, 'labelled row')} has changed, so those wait for a label again`;
    warnings.push({ file: labels, message, warning: true });
  }
  return {
    file,
    logPath,
    warnings,
    progress,
    spec: {
      prereg: 1,
      id,
      title,
      seed,
      repeats,
      intervals,
      max_cost,
      dataset,
      questions,
      measures: {},
      checks: [],
      hypotheses: {},
      candidates: resolveFields(candidates, fields ?? {}, dataset.state),
    },
    questions: oneForEachColumn(Object.values(questions)),
    rows: byId,
    log,
  };
}

/** If a choice and a noul with `positive:` share a column, the choice's label answers both. */
function oneForEachColumn(questions: readonly LabelledQuestion[]): LabelledQuestion[] {
  return [...groupBy(questions, ({ label }) => label)].map(([column, sharing]) => {
    const asked =
      sharing.length === 1 ? sharing[0] : sharing.find(({ positive }) => positive === undefined);
    if (asked) return asked;
    const message = `several questions with \`positive:\` share the label column "${column}"`;
    throw new InputError({ message, hint: 'Give each question its own `label:` column.' });
  });
}

/** Saves events, and applies them to the pool. Each label is bound to the text that its row has now. */
export function record(pool: Pool, given: readonly LabelEvent[]): void {
  if (given.length === 0) return;
  const events = given.flatMap((event) => {
    const [pick, row] = [pool.log.get(event.id)?.pick, pool.rows.get(event.id)!];
    const isBound = pick?.row ?? (pick?.text && !textHasChanged(pick, row.item.cells));
    return !pick || isBound ? event : [pickEvent(pool, row, pick.selection), event];
  });
  appendEvents(pool.logPath, events);
  for (const event of events) applyEvent(pool.log, event);
}

export function pickEvent(
  { spec }: Pool,
  row: PlacedRow,
  selection: PickEvent['selection'],
): PickEvent {
  const check =
    spec.dataset.id === undefined
      ? { row: rowCheck(row.item.cells, Object.values(spec.questions)) }
      : { text: textHashes(row.item.cells, [spec.dataset.state!].flat()) };
  return { event: 'pick', id: row.logId, split: row.split, selection, ...check };
}

/** Whether the user's own file labels this row for the question. The log never overrides that. */
export function hasOwnLabel({ item, logged }: PlacedRow, question: string): boolean {
  return Object.hasOwn(item.labels, question) && !logged?.labels.has(question);
}

/** The questions for which a row has no label yet. */
export function openQuestions({ questions, log }: Pool, row: PlacedRow): LabelledQuestion[] {
  return questions.filter(
    ({ name }) => !hasOwnLabel(row, name) && !log.get(row.logId)?.labels.has(name),
  );
}

export type RowStatus = 'labelled' | 'model_labelled' | 'pending' | 'skipped' | 'unlabelled';

export function statusOf(pool: Pool, row: PlacedRow): RowStatus {
  const logged = pool.log.get(row.logId);
  if (openQuestions(pool, row).length > 0)
    return logged === undefined ? 'unlabelled' : logged.skipped ? 'skipped' : 'pending';
  const byModel = [...(logged?.labels.values() ?? [])].some(
    ({ source, question }) => source === 'model' && !hasOwnLabel(row, question),
  );
  return byModel ? 'model_labelled' : 'labelled';
}
