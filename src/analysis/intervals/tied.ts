import type { Decision } from '../../run/decision.js';
import { sharedGroups } from '../../stats/design.js';
import { mcnemarExact } from '../../stats/mcnemar-exact.js';
import { proportionDifferenceInterval } from '../../stats/paired-proportions-interval.js';
import { countWhere } from '../columns.js';
import { groupsOf, rowsWhere } from '../measures/counted-rows.js';
import type { ScoredRun } from '../scored-run.js';
import { splitDependence } from './dependence.js';

const TIE_RISK = 0.05;

/**
 * Whether the rows of a split cannot tell two candidates' shares of hits apart. Independent rows
 * get McNemar's exact test. For other rows, the interval of the difference must contain 0.
 */
export function areTied(
  study: ScoredRun,
  split: Decision['split'],
  first: Uint8Array,
  second: Uint8Array,
): boolean {
  const items = study.dataset[split];
  const groups = sharedGroups({ groups: groupsOf(items, rowsWhere(items, undefined)) });
  const { clusterings, inflation } = splitDependence(study, items);
  if (!groups && clusterings.length === 0 && inflation === 1) {
    const only = (a: Uint8Array, b: Uint8Array): number =>
      countWhere(a, (hit, row) => hit && !b[row]);
    return mcnemarExact(only(first, second), only(second, first)) > TIE_RISK;
  }
  return [{ groups }, ...clusterings].some((clustering) => {
    if (clustering.groups?.count === 1) return true;
    const design = { ...clustering, inflation, level: 1 - TIE_RISK };
    const { lower, upper } = proportionDifferenceInterval(first, second, design);
    return lower <= 0 && upper >= 0;
  });
}
