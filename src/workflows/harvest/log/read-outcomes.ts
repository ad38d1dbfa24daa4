import { resolve } from 'node:path';
import { InputError } from '../../../core/support/errors.js';
import { groupBy, type Tally } from '../../../core/support/records.js';
import type { Row, Table } from '../../../data/table.js';
import { findColumn, readLogTable, requireColumn, textAt } from './columns.js';

export interface Outcomes {
  labels: Map<string, string | null>;
  /** How many rows were read as outcomes. */
  count: number;
  columns: { key?: string; label?: string };
  map?: Map<string, string>;
}

/** Reads the outcomes from their own file, or else from the rows of the log that have a label. */
export async function findOutcomes(
  log: Table,
  decisionKey: string | undefined,
  options: {
    outcomes?: string;
    outcomeKey?: string;
    label?: string;
    map?: string;
    encoding?: string;
  },
  skipped: Tally,
): Promise<Outcomes> {
  const map = options.map === undefined ? undefined : parseOutcomeMap(options.map);
  const key = options.outcomeKey ?? decisionKey;
  let table = log;
  if (options.outcomes !== undefined && resolve(options.outcomes) !== resolve(log.file)) {
    const wanted = { ids: [key!], needed: [key!, options.label ?? 'label'] };
    table = await readLogTable(
      options.outcomes,
      { ...wanted, encoding: options.encoding },
      skipped,
    );
    requireColumn(table, 'label', options.label ?? 'label');
  }
  const columns = {
    key: findColumn(table, 'outcome-key', key),
    label: findColumn(table, 'label', options.label, 'label'),
  };
  const rows = table.rows.filter((row) => table !== log || textAt(row, columns.label) !== '');
  return { labels: readOutcomes(rows, columns, map, skipped), count: rows.length, columns, map };
}

/** Returns the label of each key, or null if the outcomes for that key disagree. */
function readOutcomes(
  rows: readonly Row[],
  columns: Outcomes['columns'],
  outcomeMap: Map<string, string> | undefined,
  skipped: Tally,
): Map<string, string | null> {
  const outcomes = rows.flatMap((row) => {
    const key = columns.key === undefined ? String(row.number) : textAt(row, columns.key);
    const value = textAt(row, columns.label);
    if (key === '' || value === '') return skipped.add('outcome: no key or no value') ?? [];
    const label = outcomeMap ? outcomeMap.get(value) : value;
    return label === undefined ? (skipped.add('outcome: not in --map') ?? []) : { key, label };
  });
  const labels = new Map<string, string | null>();
  for (const [key, same] of groupBy(outcomes, (outcome) => outcome.key)) {
    const distinct = new Set(same.map(({ label }) => label)).size;
    skipped.add('outcome: repeats another', same.length - distinct);
    labels.set(key, distinct === 1 ? same[0]!.label : null);
  }
  return labels;
}

/** Reads "success=cheap,failure=strong". */
function parseOutcomeMap(text: string): Map<string, string> {
  const outcomeMap = new Map<string, string>();
  for (const pair of text.split(',')) {
    const [outcome, label, extra] = pair.split('=').map((part) => part.trim());
    if (!outcome || !label || extra !== undefined || outcomeMap.has(outcome)) {
      const hint = 'Name each outcome once, as in success=cheap,failure=strong.';
      throw new InputError({ message: `cannot read "${pair}" in --map`, hint });
    }
    outcomeMap.set(outcome, label);
  }
  return outcomeMap;
}
