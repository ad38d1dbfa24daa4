import { InputError } from '../../../core/support/errors.js';
import { isoTime } from '../../../core/support/iso-time.js';
import { canonicalJson, isRecord, type Json, type JsonObject } from '../../../core/support/json.js';
import type { Tally } from '../../../core/support/records.js';
import { DATE_ORDERS } from '../../../data/dataset-schema.js';
import { timeParser } from '../../../data/parse-time.js';
import { cellText, RowProblems, type Row, type Table, type Wanted } from '../../../data/table.js';
import { cellAt, excerpts, findColumn, holdsProse, requireColumn, textAt } from './columns.js';

export type DecisionColumns = Partial<
  Record<
    | 'id'
    | 'key'
    | 'state'
    | 'answer'
    | 'confidence'
    | 'probabilities'
    | 'latency'
    | 'tier'
    | 'group'
    | 'time',
    string
  >
>;

export interface LoggedDecision {
  id: string;
  key: string;
  group: string;
  state: JsonObject | string;
  time?: string;
  /** Set in the log of a gate whose point has a size. */
  size?: Json;
  tier: string;
  answer: string;
  /** These keys are the ones that `kind: recorded` reads. */
  measured: Record<'confidence' | 'probabilities' | 'latency_ms', Json>;
}

export interface DecisionLog {
  decisions: LoggedDecision[];
  /** The question's name, where the log gives one. */
  question?: string;
  columns: DecisionColumns;
  /** The columns that have a default name, but hold something else. */
  ignored: string[];
}

/** The column names that are tried when a flag is not given. */
const DEFAULT_COLUMNS = {
  id: ['id'],
  answer: ['answer'],
  confidence: ['confidence'],
  probabilities: ['probabilities'],
  latency: ['latency_ms'],
  tier: ['tier'],
  group: ['group'],
  time: ['created_at', 'time', 'timestamp', 'at'],
};

/** A gate's log holds outcomes between its decisions. */
function isOutcomeLine(row: Row, stateColumns: readonly string[]): boolean {
  const hasState = stateColumns.some((column) => textAt(row, column) !== '');
  return Object.hasOwn(row.cells, 'outcome') && !hasState;
}

export function wantedColumns(flags: DecisionColumns & { outcomes?: string }): Wanted {
  const states = (flags.state ?? 'state').split(',');
  const others = Object.entries(DEFAULT_COLUMNS).flatMap(
    ([flag, defaults]) => flags[flag as keyof typeof DEFAULT_COLUMNS] ?? defaults,
  );
  return {
    needed: [
      flags.key ?? flags.id ?? (flags.outcomes ? 'id' : []),
      states,
      flags.answer ?? [],
    ].flat(),
    ids: [flags.key ?? [], flags.id ?? 'id'].flat(),
    optional: ['question', 'label', ...others],
  };
}

export function readDecisions(
  table: Table,
  flags: DecisionColumns & { question?: string; outcomes?: string; ignoreAnswer?: boolean },
  skipped: Tally,
): DecisionLog {
  const optional = (flag: keyof typeof DEFAULT_COLUMNS): string | undefined =>
    findColumn(table, flag, flags[flag], ...DEFAULT_COLUMNS[flag]);
  const ignored: string[] = [];
  const short = (flag: 'answer' | 'tier'): string | undefined => {
    const column = optional(flag);
    if (column === undefined || flags[flag] !== undefined || !holdsProse(table, column))
      return column;
    ignored.push(column);
    return undefined;
  };
  const states = (flags.state ?? 'state')
    .split(',')
    .map((one) => requireColumn(table, 'state', one));
  const columns = {
    id: optional('id'),
    // A log with no outcomes to join needs no key, and its rows are then numbered.
    key: findColumn(table, 'key', flags.key ?? flags.id ?? (flags.outcomes && 'id'), 'id'),
    state: states.join(),
    answer: flags.ignoreAnswer ? undefined : short('answer'),
    confidence: optional('confidence'),
    probabilities: optional('probabilities'),
    latency: optional('latency'),
    tier: short('tier'),
    group: optional('group'),
    time: optional('time'),
  };
  const { rows, question } =
    states.includes('question') || holdsProse(table, 'question')
      ? { rows: table.rows, question: flags.question }
      : selectQuestion(table, flags.question, skipped);
  const timeOf = timeReader(flags.time !== undefined);
  const problems = new RowProblems();
  const seen = new Map<string, string>();
  const decisions = rows.flatMap((row) => {
    const key = columns.key === undefined ? String(row.number) : textAt(row, columns.key);
    const state = stateAt(row, states);
    if (isOutcomeLine(row, states)) return [];
    if (key === '') return skipped.add('decision: no key') ?? [];
    if (state === '') return skipped.add('decision: no state') ?? [];
    const id =
      textAt(row, columns.id) || (columns.key === undefined ? key : `${key}:${row.number}`);
    // A resumed session logs a decision again, with another time and latency.
    const content = canonicalJson([key, state, textAt(row, columns.answer)]);
    if (seen.get(id) === content) return skipped.add('decision: repeats another') ?? [];
    if (seen.has(id)) {
      const hint = (): string => 'Name a column that is unique with --id.';
      problems.add(table, row, 'an earlier, different decision has the same id', hint);
    }
    seen.set(id, content);
    return {
      id,
      key,
      state,
      group: textAt(row, columns.group) || key,
      time: timeOf(textAt(row, columns.time)),
      size: cellAt(row, 'size'),
      tier: textAt(row, columns.tier),
      answer: textAt(row, columns.answer),
      measured: {
        confidence: cellAt(row, columns.confidence) ?? null,
        probabilities: cellAt(row, columns.probabilities) ?? null,
        latency_ms: cellAt(row, columns.latency) ?? null,
      },
    };
  });
  problems.throwIfAny();
  return { decisions, question, columns, ignored };
}

function selectQuestion(
  { file, rows }: Table,
  wanted: string | undefined,
  skipped: Tally,
): { rows: Row[]; question?: string } {
  const names = [...new Set(rows.map((row) => textAt(row, 'question')))].filter(Boolean);
  if (names.length === 0) return { rows, question: wanted };
  const question = wanted ?? (names.length === 1 ? names[0] : undefined);
  if (question === undefined || !names.includes(question)) {
    const message = `this log answers ${excerpts(names)}`;
    throw new InputError({ file, message, hint: 'Choose one with --question.' });
  }
  const kept = rows.filter((row) => [question, ''].includes(textAt(row, 'question')));
  skipped.add('decision: of another question', rows.length - kept.length);
  return { rows: kept, question };
}

/** A single state column is not wrapped, so that a new gate accepts what the harness already sends. */
function stateAt(row: Row, columns: readonly string[]): JsonObject | string {
  if (columns.length > 1)
    return Object.fromEntries(columns.map((column) => [column, cellAt(row, column) ?? null]));
  const cell = cellAt(row, columns[0]);
  if (isRecord(cell)) return cell;
  return cellText(cell).trim() === '' ? '' : cellText(cell);
}

/** Dates that are not ISO are kept as written, because the day and month order depends on the whole column. */
function timeReader(named: boolean): (text: string) => string | undefined {
  const parsers = DATE_ORDERS.map((order) => timeParser(order));
  const isDay = (text: string): boolean => parsers.some((parse) => !Number.isNaN(parse(text)));
  return (text) => {
    if (/^\d{13}$/.test(text)) return new Date(Number(text)).toISOString();
    if (/^\d{10}(?:\.\d+)?$/.test(text)) return new Date(Number(text) * 1000).toISOString();
    return isoTime(text) ?? (text !== '' && (named || isDay(text)) ? text : undefined);
  };
}
