import { z } from 'zod';
import type { Item } from '../core/item.js';
import { note, type Note } from '../core/note.js';
import { isDearer, replayBill, totalOf, type Billed } from '../core/pruning/bill.js';
import { planEdits, type Schedule } from '../core/pruning/schedule.js';
import { namedMap } from '../core/support/named-map.js';

const index = z.int().min(0);
const amount = z.number().min(0);
const usage = z.object({
  input: amount,
  cache_write: amount,
  cache_write_1h: amount,
  cache_read: amount,
  output: amount,
});
const flag = z.literal(true).optional();

const contextSchema: z.ZodType<Billed> = z
  .object({
    start: index,
    end: index,
    steps: z.array(
      z.object({
        at: index,
        model: z.string().optional(),
        usage: usage.optional(),
        repeated: flag,
        chars: z.int(),
        outputs: index,
        reply: index,
        cold: z.boolean(),
        rewrite: amount,
      }),
    ),
    parts: z.array(
      z.object({
        at: index,
        argument: flag,
        position: index,
        step: index,
        offset: z.int(),
        size: index,
        kept: flag,
        cleared: index.optional(),
        row: z.string().optional(),
      }),
    ),
    needs: z.array(z.object({ step: index, holders: z.array(index).min(1) })),
    system: amount,
    prices: namedMap(z.array(usage.extend({ above: amount })).min(1)),
  })
  .refine(({ needs, parts }) => needs.every(({ holders }) => holders.every((at) => parts[at])));

/** One row of each group holds a list of sessions, each of which is a list of contexts. */
export const requestsSchema = z.array(z.array(contextSchema));

/** By row. A row that holds no requests has zeros. */
export type SessionBills = Record<'bill' | 'saved' | 'sessions' | 'dearer', Float64Array>;

const INCOMPLETE = note(
  'incomplete_session',
  'A bill needs every row of a session, and some are left out here.',
);

const UNPRICED = note(
  'unpriced_decisions',
  "A bill includes the candidate's own calls, whose cost is unknown. Give it a `price`.",
);

/** A report asks for the same session under the same decisions many times. */
const replayed = new WeakMap<object, Map<string, number>>();

/**
 * Replays the sessions of these rows in the worse cache case. `costs` are the USD of the decisions.
 * An output that no call followed has no row, so only a candidate that prunes every row prunes it.
 */
export function sessionBills(
  { items, taken, costs }: { items: readonly Item[]; taken: Uint8Array; costs: Float64Array },
  column: string,
  schedule: Schedule,
): SessionBills | { reason: Note } {
  if (costs.includes(NaN)) return { reason: UNPRICED };
  const rowOf = new Map(items.map(({ id }, row) => [id, row]));
  const prunesAll = !taken.includes(0);
  const zeros = (): Float64Array => new Float64Array(items.length);
  const bills = { bill: zeros(), saved: zeros(), sessions: zeros(), dearer: zeros() };
  const lacking = new Set(items.map(({ group }) => group));
  for (const [row, { cells, group }] of items.entries()) {
    if (!Array.isArray(cells[column])) continue;
    lacking.delete(group);
    for (const contexts of cells[column] as unknown as Billed[][]) {
      const own = [
        ...new Set(contexts.flatMap(({ parts }) => parts.flatMap(({ row }) => row ?? []))),
      ];
      if (!own.every((id) => rowOf.has(id))) return { reason: INCOMPLETE };
      const known = replayed.get(contexts) ?? new Map<string, number>();
      replayed.set(contexts, known);
      const usdOf = (key: string, prunes: (id?: string) => boolean): number => {
        const charges = (context: Billed): ReturnType<typeof replayBill> =>
          replayBill(
            context,
            planEdits(context, schedule, ({ row }) => prunes(row)),
          );
        if (!known.has(key)) known.set(key, totalOf(contexts.flatMap(charges)));
        return known.get(key)!;
      };
      const prunes = (id?: string): boolean => prunesAll || taken[rowOf.get(id!)!] === 1;
      const logged = usdOf('', () => false);
      const usd =
        usdOf(JSON.stringify([schedule, prunesAll, own.map(prunes)]), prunes) +
        own.reduce((sum, id) => sum + (costs[rowOf.get(id)!] ?? 0), 0);
      bills.bill[row]! += logged;
      bills.saved[row]! += logged - usd;
      bills.sessions[row]!++;
      bills.dearer[row]! += Number(isDearer(usd, logged));
    }
  }
  return lacking.size > 0 ? { reason: INCOMPLETE } : bills;
}
