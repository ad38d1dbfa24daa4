import { isRecord } from '../core/support/json.js';
import { pointColumns } from '../points/table.js';

const entriesOf = (section: unknown): Record<string, unknown>[] =>
  isRecord(section) ? Object.values(section).filter(isRecord) : [];

/**
 * Lists the columns that a spec names outside `dataset` and `questions`. The spec may be invalid.
 */
export function otherColumns(spec: {
  candidates?: unknown;
  measures?: unknown;
  point?: unknown;
}): string[] {
  return [
    ...pointColumns(spec.point),
    ...entriesOf(spec.candidates).map(({ column }) => column),
    ...entriesOf(spec.measures).flatMap(({ where }) => (isRecord(where) ? Object.keys(where) : [])),
  ].filter((column) => typeof column === 'string');
}
