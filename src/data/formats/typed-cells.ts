/** How the typed values of Parquet and xlsx are spelt, so that they equal a CSV's. */

/** 2024-03-31 for a midnight, and otherwise 2024-03-31T14:05:00Z. */
export function dateText(date: Date): string {
  return date.toISOString().replace('.000Z', 'Z').replace('T00:00:00Z', '');
}

export function integerCell(value: bigint): number | string {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
