import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { needsMultilingual } from '../../candidates/onnx/language.js';
import type { Split } from '../../core/item.js';
import { collecting, InputError } from '../../core/support/errors.js';
import { count, counted } from '../../core/support/format.js';
import { compareText } from '../../core/support/json.js';
import { groupBy } from '../../core/support/records.js';
import { fileBytes } from '../../data/bytes.js';
import type { DeclaredDataset } from '../../data/dataset-schema.js';
import { labelsIn, normaliseLabel, yesOrNo } from '../../data/labels.js';
import { loadDataset, type LoadedDataset } from '../../data/load-dataset.js';
import { parseTable } from '../../data/parse-table.js';
import { MISSING_LABEL } from '../../data/row-warnings.js';
import {
  cellText,
  floatedInteger,
  missingColumns,
  plainValue,
  type Table,
} from '../../data/table.js';
import { resolveQuestion, type QuestionSpec } from '../../spec/resolve-question.js';
import { canGroup, findColumns, type Roles } from './find-columns.js';
import { writeStudy } from './init-study.js';
import { SEED, tableSpec } from './table-spec.js';

/** In labelled rows: the fewest for a study, for a split and for a gate's calibration. */
const FEWEST = { study: 10, split: 100, calibration: 400 };
/** Of a larger table, so many rows are used, so that an encoder takes minutes and not hours. */
const MOST_ROWS = 20_000;

export interface TableOptions {
  dir: string;
  /** Names of columns, separated by commas. */
  state?: string;
  label?: string;
  encoding?: string;
}

export interface TableResult extends Roles {
  spec: string;
  files: string[];
  labels: number;
  rows: Record<Split, number>;
  folds?: number;
  encoder: string;
}

/** Writes a spec that locks and runs as it is. It depends on the rows, and on no model's result. */
export async function initTable(path: string, options: TableOptions): Promise<TableResult> {
  const { dir, encoding, label } = options;
  const state = options.state?.split(',').map((name) => name.trim());
  const needed = [...(state ?? []), ...(label === undefined ? [] : [label])];
  const bytes = await fileBytes(
    path,
    'Name a table, or a template from `prereg init --help`.',
    path,
  );
  const table = await parseTable(bytes, path, { needed, encoding, setting: '--encoding' });
  const missing = missingColumns(
    table,
    needed.map((column) => ({ column, path: [] })),
  );
  if (missing.length > 0) throw new InputError(missing);

  const roles = await findColumns(table, { state, label });
  const { question, unlabelled, labelled } = questionOf(table, roles);
  if (labelled < FEWEST.study)
    throw new InputError(
      `${path} has ${counted(labelled, 'labelled row')}, and a study needs ${FEWEST.study}`,
    );
  const dataset: DeclaredDataset = {
    file: relative(dir, resolve(path)).split(sep).join('/'),
    encoding,
    id: roles.id,
    state: roles.state.length === 1 ? roles.state[0] : roles.state,
    unlabelled,
    ...sharesFor(labelled),
    ...copiesTogether(table, roles),
  };
  const asked = { label: resolveQuestion('label', question) };
  const load = (time?: string): Promise<LoadedDataset> =>
    loadDataset({ ...dataset, time, file: basename(path) }, asked, {
      folder: dirname(path),
      seed: SEED,
      progress: () => {},
    });

  let loaded = await load();
  if (roles.time !== undefined) {
    const timed = dataset.split && (await collecting([], () => load(roles.time)));
    if (timed && learnsLaterLabels(timed)) [loaded, dataset.time] = [timed, roles.time];
    else
      roles.notes.push(
        `A split by ${JSON.stringify(roles.time)} would leave too little to learn from, so it is random.`,
      );
  }
  const { train, calibration, test } = loaded.items;
  const left = table.rows.length - labelled;
  if (left > 0) roles.notes.push(`Rows with no label are left out: ${count(left)}.`);
  if (dataset.sample)
    roles.notes.push(
      `The study uses about ${count(MOST_ROWS)} of the rows. For more, edit split and sample.`,
    );
  const states = [...train, ...test].map((item) => item.state);
  const encoder = needsMultilingual(states) ? 'multilingual' : 'balanced';
  const text = tableSpec({ name: basename(path), dataset, question, encoder, items: loaded.items });
  return {
    ...roles,
    time: dataset.time,
    group: dataset.group,
    spec: join(dir, 'spec.yaml'),
    files: await writeStudy(dir, { 'spec.yaml': Buffer.from(text) }),
    labels: loaded.questions.label!.options.length,
    rows: { train: train.length, calibration: calibration.length, test: test.length },
    folds: dataset.folds,
    encoder,
  };
}

/** Labels that differ only in case or spacing are one option, which has their most common spelling. */
function questionOf(
  table: Table,
  { label, notes }: Roles,
): { question: QuestionSpec; unlabelled?: string[]; labelled: number } {
  const found = table.rows.flatMap(({ cells }) => labelsIn(cells[label]).slice(0, 1));
  const spellings = [...groupBy(found, (text) => text)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([text]) => text);
  // In -1/1 and -1/0/1, -1 is a real label. So is None beside Low and High, but not beside low and high.
  const isScale = spellings.every((text) => !(Number(text) > 1)) || spellings.includes('-2');
  const isMarker = (text: string): boolean =>
    MISSING_LABEL.test(text.trim()) &&
    !(Number(text) === -1 && isScale && spellings.some((other) => Number(other) === 1)) &&
    !(
      text === 'None' &&
      spellings.some((other) => /^\p{Lu}/u.test(other) && other !== text && !yesOrNo(other))
    );
  const markers = spellings.filter(isMarker).map((text) => text.trim());
  if (markers.length > 0) notes.push(`These values count as no label: ${markers.join(', ')}.`);
  const real = spellings.filter((text) => !isMarker(text));
  const rest = {
    unlabelled: markers.length > 0 ? markers : undefined,
    labelled: found.filter((text) => !isMarker(text)).length,
  };
  if (real.every(yesOrNo))
    return { question: { type: 'noul', instructions: `Does "${label}" apply?`, label }, ...rest };

  const alike = [
    ...groupBy(real, (text) =>
      normaliseLabel(plainValue(text.normalize('NFKC').trim())).replace(/(?<=\p{L})\.$/u, ''),
    ).values(),
  ];
  const optionOf = ([usual]: string[]): string => plainValue(usual!.trim());
  const aliases = alike.flatMap((texts) =>
    texts
      .filter((text) => ![text, floatedInteger(text)].includes(optionOf(texts)))
      .map((text) => [text, optionOf(texts)] as const),
  );
  if (aliases.length > 0)
    notes.push(
      `Labels that differ only in case, spacing or a full stop count as one. See aliases.`,
    );
  const options = alike.map(optionOf).sort((a, b) => Number(a) - Number(b) || compareText(a, b));
  const instructions = `Which "${label}" does this have?`;
  const question = { type: 'choice', instructions, label, options } as const;
  return {
    question: { ...question, ...(aliases.length > 0 && { aliases: Object.fromEntries(aliases) }) },
    ...rest,
  };
}

function sharesFor(rows: number): Pick<DeclaredDataset, 'folds' | 'split' | 'sample'> {
  if (rows < FEWEST.split) return { folds: 5 };
  if (rows < FEWEST.calibration) return { split: { train: 0.6, test: 0.4 } };
  const quarter = Number((Math.min(1, MOST_ROWS / rows) / 4).toPrecision(2));
  const test = Number((1 - 3 * quarter).toFixed(6));
  const split = { train: 2 * quarter, calibration: quarter, test };
  return { split, ...(quarter < 0.25 && { sample: MOST_ROWS / 4 }) };
}

/** Without a group, copies of one text are kept in one split, or a model is tested on what it learnt. */
function copiesTogether(
  { rows }: Table,
  { group, state, notes }: Roles,
): Pick<DeclaredDataset, 'group' | 'where'> {
  if (group !== undefined) return { group };
  const textsOf = (column: string): string[] => rows.map(({ cells }) => cellText(cells[column]));
  // Rows with one state share each of its columns, so the most varied one gives the smallest groups.
  const [column] = state
    .filter((name) => state.length === 1 || textsOf(name).every((text) => text.trim()))
    .sort((a, b) => new Set(textsOf(b)).size - new Set(textsOf(a)).size);
  const texts = column === undefined ? [] : textsOf(column);
  // A text that fills a hundredth of the table repeats in real traffic too. As a group, it would
  // only widen every interval.
  const filled = texts.filter((text) => text.trim());
  if (!canGroup(filled, Math.max(5, rows.length / 100))) return {};
  notes.push('Some texts appear more than once, so they are the group: copies stay in one split.');
  const blank = texts.filter((text) => !text.trim());
  if (blank.length === 0) return { group: column };
  notes.push(`Rows with no text are left out: ${count(blank.length)}.`);
  return { group: column, where: { [column!]: { not: [...new Set(blank)] } } };
}

/** False for a table that was collected label by label, where a split by time would separate them. */
function learnsLaterLabels({ items: { train, test } }: LoadedDataset): boolean {
  const [known, tested] = [train, test].map(
    (rows) => new Set(rows.map(({ labels }) => labels.label)),
  );
  const learnt = test.filter(({ labels }) => known!.has(labels.label));
  return known!.size > 1 && tested!.size > 1 && learnt.length >= test.length / 2;
}
