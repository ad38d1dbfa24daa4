import type { Json } from '../support/json.js';
import { cellText } from './table.js';

const DECIMAL = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** NaN for a cell that is empty, or is not a finite decimal number. */
export function cellNumber(cell: Json | undefined): number {
  const text = cellText(cell).trim();
  return DECIMAL.test(text) && Number.isFinite(Number(text)) ? Number(text) : NaN;
}
