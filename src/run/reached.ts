import type { Dataset } from '../data/item.js';
import type { ResolvedSpec } from '../spec/resolved.js';
import type { Decision } from './decision.js';
import { callPlanner } from './plan-calls.js';

/** A dataset cut down to the items on which every candidate has every scored decision. */
export async function reachedByAll(
  spec: ResolvedSpec,
  items: Dataset,
  decisions: AsyncIterable<Decision>,
): Promise<Dataset> {
  const due = new Map<string, number>();
  const add = (item: string, count: number): unknown => due.set(item, (due.get(item) ?? 0) + count);
  for (const call of Object.keys(spec.candidates).flatMap(callPlanner({ spec, items }))) {
    if (call.repeat === 0) add(call.item, call.questions.length);
  }
  for await (const { item, repeat } of decisions) if (repeat === 0) add(item, -1);
  const reached = ({ id }: { id: string }): boolean => due.get(id)! <= 0;
  return {
    ...items,
    calibration: items.calibration.filter(reached),
    test: items.test.filter(reached),
  };
}

export async function* onItems(
  { calibration, test }: Dataset,
  decisions: AsyncIterable<Decision>,
): AsyncGenerator<Decision> {
  const ids = new Set([...calibration, ...test].map(({ id }) => id));
  for await (const decision of decisions) if (ids.has(decision.item)) yield decision;
}
