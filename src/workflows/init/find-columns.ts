import { InputError } from '../../core/support/errors.js';
import { groupBy } from '../../core/support/records.js';
import { listSome } from '../../core/support/suggest.js';
import { readTimes } from '../../data/read-times.js';
import { cellText, type Table } from '../../data/table.js';

/** The roles of a table's columns. `notes` says what else was found, and why it is not used. */
export interface Roles {
  state: string[];
  label: string;
  id?: string;
  time?: string;
  group?: string;
  notes: string[];
}

interface Column {
  name: string;
  /** One for each row, trimmed. */
  values: string[];
  filled: string[];
  distinct: number;
  meanLength: number;
}

/** Matches a column whose name has one of the words, as "ticketBody" and "ticket_body" have "body". */
function named(words: string): (column: Column) => boolean {
  const known = new Set(words.split(/\s+/));
  return ({ name }) =>
    name
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .split(/[^\p{L}]+/u)
      .some((word) => known.has(word) || known.has(word.replace(/s$/, '')));
}

const NAMES = {
  text: named(`text body subject title summary description message content question prompt query
    sentence utterance command request instruction input state tweet review premise hypothesis texto
    asunto mensaje descripción título texte objet betreff titel beschreibung nachricht 文本 内容 标题`),
  /** Text that is usually written after the decision. */
  later: named(`answer reply response resolution solution reason explanation rationale outcome
    output note respuesta antwort réponse resposta`),
  label: named('label target gold truth class classification y etiqueta rótulo klasse classe 标签'),
  category: named(`category intent topic sentiment polarity type queue team department priority
    severity level rating star spam categoría categoria kategorie catégorie tipo 类别 分类`),
  noLabel: named(
    'pred predicted prediction split fold train training lang language locale annotator idioma',
  ),
  id: named('id uuid key number no idx index'),
  time: named('created opened time timestamp date datetime fecha datum 时间 日期'),
  laterTime: named('updated closed resolved modified due birth'),
  group: named(`group session conversation dialog dialogue thread customer user author account repo
    repository project cliente usuario kunde`),
};

const DATE = /\d[-/.]\d\d?[-/.]\d|\d:\d\d|^(\d\d?[ -][a-z]{3,9}|[a-z]{3,9} \d\d?),?[ -]\d{2,4}$/i;
/** Unix time, a date such as 20240131, or a spreadsheet's count of days. */
const NUMERIC_DATE = /^([12]\d{7,12}|[34]\d{4})([.,]\d+)?$/;

const MOST_LABELS = 1000;
/** With fewer groups or times, the splits would be far from their shares. */
const FEWEST_UNITS = 20;

const shareOf = ({ filled }: Column, pattern: RegExp): number =>
  filled.filter((value) => pattern.test(value)).length / filled.length;

/** Spaces between words, or a script that has none. */
const isProse = (column: Column): boolean =>
  shareOf(column, /\p{L}{2}.{0,3}\s|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Thai}]/u) >= 0.5;
const looksDated = (column: Column): boolean =>
  column.meanLength < 45 && shareOf(column, DATE) > 0.9;
const hasCategories = ({ distinct, filled }: Column): boolean =>
  distinct >= 2 && distinct <= Math.min(MOST_LABELS, filled.length / 2);
const isNamedText = (column: Column): boolean =>
  NAMES.text(column) &&
  ![NAMES.id, NAMES.label, NAMES.category, NAMES.group].some((is) => is(column));

/** Short values that repeat are categories, even if they have spaces. */
function isText(column: Column): boolean {
  const repeats = hasCategories(column);
  if (looksDated(column) || (repeats && (NAMES.label(column) || NAMES.category(column))))
    return false;
  if (isNamedText(column)) return column.meanLength >= (isProse(column) && !repeats ? 4 : 12);
  return isProse(column) && (column.meanLength >= 40 || !repeats);
}

const namesOf = (columns: readonly Column[]): string[] => columns.map(({ name }) => name);
const listed = (columns: readonly Column[]): string =>
  listSome(namesOf(columns).map((name) => JSON.stringify(name)));

/** Finds the role of each column by its name and its values. It refuses to choose among equals. */
export async function findColumns(
  table: Table,
  given: { state?: string[]; label?: string },
): Promise<Roles> {
  const all = table.columns.map((name): Column => {
    const values = table.rows.map(({ cells }) => cellText(cells[name]).trim());
    const filled = values.filter(Boolean);
    const meanLength = filled.reduce((sum, { length }) => sum + length, 0) / filled.length;
    return { name, values, filled, distinct: new Set(filled).size, meanLength };
  });
  const taken = new Set(['', given.label, ...(given.state ?? [])]);
  const free = (): Column[] =>
    all.filter(({ name, filled }) => !taken.has(name) && filled.length > 0);
  const notes: string[] = [];

  const texts = free().filter(isText);
  const labels = free().filter(
    (column) =>
      hasCategories(column) &&
      !texts.includes(column) &&
      !looksDated(column) &&
      !NAMES.noLabel(column),
  );
  const likelyLabels = likeliest(labels, [
    ({ name }) => /^labels?$/i.test(name),
    NAMES.label,
    NAMES.category,
    (column) => !NAMES.group(column) && !NAMES.id(column),
  ]);
  const label = given.label ?? (likelyLabels.length === 1 ? likelyLabels[0]!.name : undefined);
  const truth = all.find(({ name }) => name === label);
  const leaking = truth ? texts.filter((column) => givesAway(column, truth)) : [];
  const honest = texts.filter((column) => !leaking.includes(column) && !NAMES.later(column));
  const state = given.state ?? namesOf(texts.length === 1 ? texts : stateAmong(honest));

  const problems = [
    ...(state.length > 0 ? [] : [unclear(table, 'the text', texts, all, '--state COLUMN,COLUMN')]),
    ...(truth ? [] : [unclear(table, 'the label', labels, all, '--label COLUMN')]),
  ];
  if (!truth || problems.length > 0) throw new InputError(problems);
  // A column named spam may well hold the label spam, but no text column is named by a sentence.
  if (truth.filled.includes(truth.name) && state.some((name) => name.length > 20)) {
    const message = `the first row looks like data: "${truth.name}" is also one of the labels`;
    const hint = 'The table needs one header row that names its columns, such as text,label.';
    throw new InputError({ file: table.file, message, hint });
  }
  if (!hasCategories(truth)) {
    const message = `"${truth.name}" has ${truth.distinct} different values in ${truth.filled.length} rows, so it is no label`;
    const hint = 'A study needs two labels or more, and several rows for each.';
    throw new InputError({ file: table.file, message, hint });
  }
  if (state.includes(truth.name))
    throw new InputError(`"${truth.name}" is the label, so candidates may not see it`);

  for (const name of [truth.name, ...state]) taken.add(name);
  const note = (columns: Column[], sentence: string): void => {
    const left = columns.filter(({ name }) => !taken.has(name));
    if (left.length > 0) notes.push(`${sentence}: ${listed(left)}.`);
  };
  if (leaking.some(({ name }) => taken.has(name)))
    notes.push('The text nearly always spells out its label. Check that real items do too.');
  note(leaking, 'Left out, because the label can be read there');
  note(
    texts.filter((column) => !leaking.includes(column)),
    'Other text, which --state can add if it is known before the decision',
  );

  const rows = table.rows.length;
  const complete = free().filter(({ filled }) => filled.length === rows);
  const ids = complete.filter((column) => column.distinct === rows && NAMES.id(column));
  const id = likeliest(ids, [({ name }) => /^id$/i.test(name), () => true])[0]?.name;
  const group = complete.find((column) => NAMES.group(column) && canGroup(column.values))?.name;
  taken.add(group);
  note(
    free().filter((column) => !group && NAMES.group(column) && hasCategories(column)),
    'Not the group, because of empty cells or too few or too large groups',
  );
  note(
    labels.filter((column) => !NAMES.group(column)),
    'Other possible labels, for --label',
  );
  const time = await findTime(table, free(), notes);
  return { state, label: truth.name, id, group, time, notes };
}

/** The columns that pass the first test that any of them passes. */
function likeliest(columns: Column[], tests: ((column: Column) => boolean)[]): Column[] {
  return tests.map((test) => columns.filter(test)).find(({ length }) => length > 0) ?? [];
}

/** Every column that is named like a text, or else one that is far longer than the others. */
function stateAmong(texts: Column[]): Column[] {
  const isLongest = (column: Column): boolean =>
    texts.every((other) => other === column || column.meanLength > 2 * other.meanLength);
  return likeliest(texts, [isNamedText, isLongest]);
}

/** Whether a text nearly always spells out its row's label, or is one fixed text for each label. */
function givesAway({ values, filled, distinct }: Column, truth: Column): boolean {
  const pairs = values.flatMap((text, row): [string, string][] =>
    text && truth.values[row] ? [[text.toLowerCase(), truth.values[row].toLowerCase()]] : [],
  );
  const spelt = pairs.filter(
    ([text, label]) => /\p{L}/u.test(label) && label.length > 2 && text.includes(label),
  );
  const isFixed = distinct <= truth.distinct && new Set(pairs.map(String)).size === distinct;
  return isFixed || spelt.length > 0.95 * Math.min(filled.length, truth.filled.length);
}

/** Whether the values form groups that are worth keeping together, and small enough to split. */
export function canGroup(values: readonly string[], mostRows = values.length / 5): boolean {
  const groups = [...groupBy(values, (value) => value).values()];
  return (
    groups.length >= FEWEST_UNITS &&
    groups.length <= 0.98 * values.length &&
    groups.every(({ length }) => length <= mostRows)
  );
}

async function findTime(
  table: Table,
  columns: Column[],
  notes: string[],
): Promise<string | undefined> {
  const isNumeric = (column: Column): boolean =>
    NAMES.time(column) && shareOf(column, NUMERIC_DATE) === 1;
  const dated = columns.filter(
    (column) =>
      (looksDated(column) || isNumeric(column)) &&
      !NAMES.laterTime(column) &&
      column.distinct >= FEWEST_UNITS,
  );
  const [column] = likeliest(dated, [named('created opened'), NAMES.time, () => true]);
  try {
    if (column) await readTimes(table, column.name);
    return column?.name;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    notes.push(`The split is random, and not by time: ${error.problems[0]!.message}.`);
    return undefined;
  }
}

function unclear(
  { file }: Table,
  role: string,
  possible: Column[],
  all: Column[],
  flag: string,
): { file: string; message: string; hint: string } {
  const message =
    possible.length > 0
      ? `it is not clear which column holds ${role}. It could be ${listed(possible)}`
      : `no column looks like ${role}. The columns are ${listed(all)}`;
  return { file, message, hint: `Name it with ${flag}.` };
}
