import type { Dataset } from '../core/item.js';
import type { ResolvedSpec } from '../spec/schema.js';
import { BASE_ARM, type Decision } from './decision.js';
import { callPlanner, firstRows, testOrder } from './plan-calls.js';

const isScored = ({ repeat, arm }: Pick<Decision, 'repeat' | 'arm'>): boolean =>
  repeat === 0 && arm === BASE_ARM;

/** The part of a dataset with the items on which every candidate has every scored decision. */
export async function reachedByAll(
  spec: ResolvedSpec,
  items: Dataset,
  decisions: AsyncIterable<Decision>,
): Promise<Dataset> {
  const due = new Map<string, number>();
  const add = (item: string, count: number): unknown => due.set(item, (due.get(item) ?? 0) + count);
  for (const call of Object.keys(spec.candidates).flatMap(callPlanner({ spec, items }))) {
    if (isScored(call)) add(call.item, call.questions.length);
  }
  for await (const decision of decisions) if (isScored(decision)) add(decision.item, -1);
  const reached = ({ id }: { id: string }): boolean => (due.get(id) ?? 0) <= 0;
  return {
    ...items,
    calibration: items.calibration.filter(reached),
    test: items.test.filter(reached),
  };
}

/**
 * Keeps the reached test items that come before the first one that was not reached. A call that
 * failed or was slow has no decision yet, so the items after it are not a random sample. Folds are
 * asked in another order, and have no bounds at an early stop.
 */
export function beforeFirstGap(spec: ResolvedSpec, items: Dataset, reached: Dataset): Dataset {
  if (spec.dataset.folds !== undefined) return reached;
  const done = new Set(reached.test);
  const gap = testOrder(spec, items.test).findIndex((item) => !done.has(item));
  return gap < 0 ? reached : { ...reached, test: firstRows(spec, items, gap).test };
}

export async function* onItems(
  { calibration, test }: Dataset,
  decisions: AsyncIterable<Decision>,
): AsyncGenerator<Decision> {
  const ids = new Set([...calibration, ...test].map(({ id }) => id));
  for await (const decision of decisions) if (ids.has(decision.item)) yield decision;
}
