import type { GateSettings } from '../../core/gate-schema.js';
import type { Item } from '../../core/item.js';
import { groupBy } from '../../core/support/records.js';
import { shortcutsOf } from '../../points/point.js';
import { gatedPoint } from '../../points/table.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { rowsWithoutError } from '../../stats/certify-rate.js';
import { effectiveRows } from '../../stats/effective-rows.js';
import { riskPerLimit } from './fit-policy.js';
import { riskPerCandidate } from './gate-rows.js';

/** What the labels and groups alone say about whether a limit on a rate can be certified. */
export interface LimitEvidence {
  limit: 'max_harm' | 'max_stopped';
  /** The kind of row that the rate is a share of. */
  kind: 'harmful' | 'safe';
  rows: number;
  /** The groups of those rows. A row without a group counts as one. */
  groups: number;
  /** The most independent rows that they can be worth, for any candidate. */
  mostIndependent: number;
  /** The independent rows that the limit needs, if a candidate gets all of them right. */
  needed: number;
}

/** `items` are the rows that choose the threshold. */
export function limitEvidence(
  spec: ResolvedSpec,
  gate: GateSettings,
  items: readonly Item[],
): LimitEvidence[] {
  const point = gatedPoint(spec, gate);
  if (!point || gate.threshold !== undefined) return [];
  const shortcuts = shortcutsOf(point);
  const risk = riskPerLimit(gate, riskPerCandidate({ spec }, gate));
  return (['max_harm', 'max_stopped'] as const).flatMap((limit) => {
    if (gate[limit] === undefined) return [];
    const kind = limit === 'max_harm' ? 'harmful' : 'safe';
    const own = items.filter(
      ({ labels }) => shortcuts.includes(labels[gate.question]!) === (kind === 'safe'),
    );
    const groups = groupBy(own, ({ group, id }) =>
      group === undefined ? `row ${id}` : `group ${group}`,
    );
    const sizes = [...groups.values()].map(({ length }) => length);
    return {
      limit,
      kind,
      rows: own.length,
      groups: sizes.length,
      mostIndependent: mostIndependentRows(sizes, risk),
      needed: rowsWithoutError({ limit: gate[limit], risk }),
    };
  });
}

/**
 * Rows are worth most if their outcomes do not cluster, so these values sum to 0 in every group.
 * What remains is the penalty for estimating a variance from few groups. Where all outcomes are
 * equal, the certification counts one row for each group, which can be more.
 */
function mostIndependentRows(sizes: readonly number[], risk: number): number {
  if (sizes.length <= 1) return sizes.length;
  const perRow = (value: (group: number, row: number) => number): number[] =>
    sizes.flatMap((size, group) => Array.from({ length: size }, (_, row) => value(group, row)));
  const values = perRow((group, row) => row - (sizes[group]! - 1) / 2);
  const groups = { of: Int32Array.from(perRow((group) => group)), count: sizes.length };
  const level = Math.max(0.5, 1 - 2 * risk);
  return Math.max(sizes.length, effectiveRows(values, { groups, level }));
}
