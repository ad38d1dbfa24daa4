import type { Item } from '../../core/item.js';
import { note, type Note } from '../../core/note.js';
import { matches, type Where } from '../../data/table.js';
import type { Measure } from '../../spec/sections/measure-schema.js';
import type { Groups } from '../../stats/statistic.js';
import type { Metric } from '../metrics/metric.js';
import { probedRows } from '../probes/probed-columns.js';
import { columnsFor, type ScoredRun } from '../scored-run.js';

export interface CountedRows {
  /** Indices of test items, ascending. */
  rows: Int32Array;
  notes: Note[];
  /** The reason, if no row counts. */
  reason?: Note;
}

/**
 * The test rows that a measure uses. A comparison keeps only the rows that count for both
 * candidates; otherwise one could win by failing on the hard items.
 */
export function countedRows(
  study: ScoredRun,
  measure: Measure,
  metric: Metric,
  candidates: readonly string[],
): CountedRows {
  const { dataset, keep } = study;
  const question = measure.question!;
  let rows = rowsWhere(dataset.test, measure.where);
  if (keep) rows = rows.filter((row) => keep(dataset.test[row]!, row));
  const none = (reason: Note): CountedRows => ({ rows, notes: [], reason });
  if (rows.length === 0)
    return none(note('no_row', `No test row ${measure.where ? 'matches "where"' : 'exists'}.`));

  const label = metric.label?.(measure);
  if (label !== undefined) {
    rows = rows.filter((row) => dataset.test[row]!.labels[question] === label);
    const scope = measure.where ? ' that matches "where"' : '';
    if (rows.length === 0)
      return none(note('no_label', `No test row${scope} has the label "${label}".`, { label }));
  }

  const notes: Note[] = [];
  if (measure.probe !== undefined) {
    const probed = probedRows(study, measure, candidates, rows);
    if (probed.reason !== undefined) return probed;
    rows = probed.rows;
    notes.push(...probed.notes);
  }
  if (metric.about) {
    const items = Array.from(rows, (row) => dataset.test[row]!);
    const subject = metric.about(items, measure, study.spec.point);
    rows = rows.filter((_, at) => subject.keeps(items[at]!));
    if (rows.length === 0) return none(subject.whyEmpty);
    if (subject.note) notes.push(subject.note);
  }
  for (const need of metric.needs(measure)) {
    for (const candidate of candidates) {
      const columns = columnsFor(study, measure, candidate, 'test');
      const before = rows.length;
      rows = rows.filter((row) => need.met(columns, row));
      const [lack, fields] = [`gave no ${need.name}`, { candidate, lacks: need.name }];
      if (rows.length === 0) {
        const rest = notes.length > 0 ? ' on the remaining rows' : '';
        return { rows, notes, reason: note('lacking', `${lack}${rest}.`, fields) };
      }
      if (rows.length < before && !need.quiet) {
        const left = before - rows.length;
        const sides = candidates.length > 1 ? ' on both sides' : '';
        const says = `${lack} on ${left} of ${before} rows, which are left out${sides}.`;
        notes.push(
          note('rows_left_out', says, { ...fields, rows: left }),
          ...(need.caveat ? [need.caveat] : []),
        );
      }
    }
  }

  const scope = metric.scope?.(measure, study.spec.questions[question]!);
  if (scope) {
    const columns = columnsFor(study, measure, measure.of, 'test');
    rows = rows.filter((row) => scope.holds(columns, row));
    if (rows.length === 0) return { rows, notes, reason: scope.whyEmpty };
  }
  return { rows, notes };
}

export function rowsWhere(items: readonly Item[], where: Where | undefined): Int32Array {
  const all = new Int32Array(items.length).map((_, row) => row);
  return where === undefined ? all : all.filter((row) => matches(items[row]!.cells, where));
}

/** Undefined where the rows have no groups. A row without one is a group of its own. */
export function groupsOf(items: readonly Item[], rows: Int32Array): Groups | undefined {
  if (rows.every((row) => items[row]!.group === undefined)) return undefined;
  const numbers = new Map<string | number, number>();
  const of = rows.map((row) => {
    const group = items[row]!.group ?? row;
    if (!numbers.has(group)) numbers.set(group, numbers.size);
    return numbers.get(group)!;
  });
  return { of, count: numbers.size };
}
