import type { z } from 'zod';
import { isRecord } from '../core/support/json.js';
import { pointColumns } from '../points/table.js';

export function namesIn(section: unknown): string[] {
  return isRecord(section) ? Object.keys(section) : [];
}

/** The entries of a section that have the right shape. The others are reported elsewhere. */
export function soundEntries<T>(section: unknown, schema: z.ZodType<T>): Record<string, T> {
  return Object.fromEntries(
    Object.entries(isRecord(section) ? section : {}).flatMap(([name, entry]) => {
      const parsed = schema.safeParse(entry);
      return parsed.success ? [[name, parsed.data]] : [];
    }),
  );
}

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
