import type { Item } from '../data/item.js';
import { yesOrNo } from '../data/labels.js';
import { cellText } from '../data/table.js';
import { NOUL_OPTIONS } from '../spec/question.js';

/** Whether a model succeeded on a task, as 1 or 0. NaN where the cell says neither. */
export function outcomeOf({ cells }: Item, column: string): number {
  const word = yesOrNo(cellText(cells[column]));
  return word === undefined ? NaN : NOUL_OPTIONS.indexOf(word);
}
