import type { GateSettings } from '../../core/gate-schema.js';
import type { Item } from '../../core/item.js';
import { groupBy } from '../../core/support/records.js';
import { shortcutsOf } from '../../points/point.js';
import { gatedPoint } from '../../points/table.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { rowsWithoutError } from '../../stats/certify-rate.js';
import { effectiveRows } from '../../stats/effective-rows.js';
import { riskPerCandidate } from './gate-rows.js';

/** What the labels and groups alone say about whether `max_harm` can be certified. */
export interface HarmEvidence {
  /** The rows on which taking the shortcut would do harm. */
  harmful: number;
  /** The groups of those rows. A row without a group counts as one. */
  groups: number;
  /** The most independent rows that the harmful rows can be worth, for any candidate. */
  mostIndependent: number;
  /** The independent harmful rows that the limit needs, if none of them takes the shortcut. */
  needed: number;
}

/** `items` are the rows that choose the threshold. It is undefined if no harm limit is certified. */
export function harmEvidence(
  spec: ResolvedSpec,
  gate: GateSettings,
  items: readonly Item[],
): HarmEvidence | undefined {
  const point = gatedPoint(spec, gate);
  if (!point || gate.max_harm === undefined || gate.threshold !== undefined) return undefined;
  const shortcuts = shortcutsOf(point);
  const harmful = items.filter(({ labels }) => !shortcuts.includes(labels[gate.question]!));
  const groups = groupBy(harmful, ({ group, id }) =>
    group === undefined ? `row ${id}` : `group ${group}`,
  );
  const sizes = [...groups.values()].map(({ length }) => length);
  // With both limits, each gets half of the risk.
  const risk = riskPerCandidate({ spec }, gate) / (gate.max_error === undefined ? 1 : 2);
  return {
    harmful: harmful.length,
    groups: sizes.length,
    mostIndependent: mostIndependentRows(sizes, risk),
    needed: rowsWithoutError({ limit: gate.max_harm, risk }),
  };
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
