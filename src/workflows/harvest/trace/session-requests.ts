import { replayBill, totalOf, type Billed } from '../../../core/pruning/bill.js';
import { SHORTEST_PRUNED } from '../../../core/pruning/schedule.js';
import { sha256 } from '../../../core/support/hash.js';
import { compareText, type Json } from '../../../core/support/json.js';
import { groupBy, Tally } from '../../../core/support/records.js';
import type { CallEvent } from '../../../core/transcript/transcript.js';
import type { RowSource } from '../../../data/transcripts/collect-rows.js';
import type { Transcript } from '../../../data/transcripts/log-reader.js';
import { pricedContexts, type Prices } from '../../replay/priced-contexts.js';
import type { HarvestRow } from '../harvest.js';

/** Collects each session's requests, with no text, for the column `requests`. */
export class SessionRequests {
  /** The requests that the bill leaves out, by reason. */
  readonly skipped = new Tally();
  private readonly sessions = new Map<string, { group: string; time: number; all: Billed[] }>();
  private readonly prices: Prices;

  constructor(prices: Prices) {
    this.prices = prices;
  }

  add({ events }: Transcript, { session: { id, group, time = 0 }, ...source }: RowSource): void {
    for (const context of pricedContexts(events, this.prices)) {
      const { steps, parts, needs, prices } = context;
      for (const { usage, model = '', repeated } of steps)
        if (!repeated && !(usage && Object.hasOwn(prices, model)))
          this.skipped.add(usage ? 'request: no price for its model' : 'request: no usage');
      if (totalOf(replayBill(context, [])) === 0) continue;
      for (const step of steps) delete step.time;
      const outputs = new Map(parts.map((part) => [part.at, part]));
      const calls = new Map<string, CallEvent>();
      for (const [at, event] of events.slice(context.start, context.end).entries()) {
        const part = outputs.get(context.start + at);
        if (event.type === 'call') calls.set(event.id, event);
        else if (event.type === 'output' && part) part.row = source.idOf(calls.get(event.id)!);
      }
      const mayBePruned = (at: number): boolean =>
        !parts[at]!.kept && parts[at]!.size >= SHORTEST_PRUNED;
      const distinct = new Map(
        needs
          .filter(({ holders }) => holders.every(mayBePruned))
          .map(({ step, holders }) => [`${step} ${holders.join()}`, { step, holders }]),
      );
      if (!this.sessions.has(id)) this.sessions.set(id, { group, time, all: [] });
      this.sessions.get(id)!.all.push({ ...context, needs: [...distinct.values()] });
    }
  }

  /**
   * Puts a group's sessions on its first row, and returns false if no session has a bill. A session
   * that is too short for a row is part of the bill too, so it goes with the next group in time.
   */
  attachTo(rows: readonly HarvestRow[]): boolean {
    if (this.sessions.size === 0 || rows.length === 0) return false;
    const ids = new Set(rows.map(({ id }) => id));
    const lists = new Map<string, Billed[][]>();
    const firsts = [...groupBy(rows, ({ group }) => group).values()]
      .map(([first]) => first!)
      .sort((a, b) => compareText(a.created_at ?? '', b.created_at ?? ''));
    for (const { group } of firsts) lists.set(group, []);
    for (const [id, { group, time, all }] of [...this.sessions].sort(([a], [b]) =>
      compareText(a, b),
    )) {
      for (const part of all.flatMap(({ parts }) => parts))
        if (!ids.has(part.row!)) delete part.row;
      const host = time
        ? (firsts.find(({ created_at = '' }) => Date.parse(created_at) >= time) ?? firsts.at(-1))
        : firsts[parseInt(sha256(id).slice(0, 8), 16) % firsts.length];
      (lists.get(group) ?? lists.get(host!.group)!).push(all);
    }
    for (const row of firsts) row.requests = lists.get(row.group) as unknown as Json;
    return true;
  }
}
