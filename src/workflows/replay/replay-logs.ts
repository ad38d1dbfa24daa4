import { writeFile } from 'node:fs/promises';
import {
  meanPeak,
  outcomeOf,
  policyFigures,
  recommendPolicy,
  type Course,
  type Outcome,
  type ReplaySummary,
} from '../../analysis/summarise-replay.js';
import { costsOf, replayBill, totalOf, type Billed } from '../../core/pruning/bill.js';
import { InputError, messageOf, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import { mapValues, Tally } from '../../core/support/records.js';
import type { TranscriptEvent } from '../../core/transcript/transcript.js';
import { readSessions } from '../../data/transcripts/read-sessions.js';
import type { LoadedGate } from '../../gate/gate.js';
import { loadGate } from '../../gate/load-gate.js';
import { replayPage } from '../../report/replay-document.js';
import {
  gatePlanner,
  loadPolicy,
  ownPlanner,
  RULE_PLANNERS,
  type Planner,
  type PruningPolicy,
} from './policies.js';
import { ownPrices, pricedContexts, type Prices } from './priced-contexts.js';

export interface ReplayOptions {
  /** A compaction gate's folder, or a loaded gate. It is replayed as the policy `gate`. */
  gate?: string | LoadedGate;
  /** Your own policies: the paths of modules, or functions by name. */
  policies?: string[] | Record<string, PruningPolicy>;
  /** Your own prices, or the path of a file that holds them. */
  prices?: string | Prices;
  /** Where to write the HTML page. Without it, nothing is written. */
  out?: string;
  progress?: Progress;
}

export interface ReplayResult extends ReplaySummary {
  /** What the readers left out, by reason, and the files and lines that they could not read. */
  skipped: Record<string, number>;
  unread: Problem[];
  page?: string;
}

/** How many of the dearest sessions the page draws. */
const DRAWN_SESSIONS = 3;

/** Says what each pruning policy would have done to the bill of the sessions in some logs. */
export async function replayLogs(
  paths: readonly string[],
  options: ReplayOptions = {},
): Promise<ReplayResult> {
  const gate = typeof options.gate === 'string' ? loadGate(options.gate) : options.gate;
  try {
    const planners = { ...RULE_PLANNERS, ...(gate && { gate: gatePlanner(gate) }) };
    const { policies = [] } = options;
    const own = Array.isArray(policies)
      ? await Promise.all(policies.map(loadPolicy))
      : Object.entries(policies);
    for (const [name, policy] of own) {
      if (name === 'none' || name in planners)
        throw new InputError(`there is already a policy called "${name}", so rename yours`);
      Object.assign(planners, { [name]: ownPlanner(policy, name) });
    }
    return await replay(paths, planners, options);
  } finally {
    if (gate !== options.gate) await gate?.close();
  }
}

async function replay(
  paths: readonly string[],
  planners: Record<string, Planner>,
  { prices, out, progress }: ReplayOptions,
): Promise<ReplayResult> {
  const own = await ownPrices(prices);
  const totals = new LoggedTotals();
  const all: Record<string, Planner> = { none: () => [], ...planners };
  const outcomes = mapValues(all, (): Outcome[] => []);
  let drawn: Course[] = [];
  const sessions = readSessions(paths, progress);
  for await (const { transcripts, files } of sessions) {
    const priced = transcripts.map(({ events }) => ({
      events,
      contexts: pricedContexts(events, own),
    }));
    totals.add(
      priced.flatMap(({ contexts }) => contexts),
      files,
    );
    const courses = await Promise.all(priced.map((one) => replayTranscript(one, all)));
    const billOf = ({ none }: Course): number => totalOf(none!);
    if (!courses.some(({ worse }) => billOf(worse) > 0)) continue;
    for (const [name, own] of Object.entries(outcomes)) {
      const charges = (cacheCase: 'worse' | 'better'): Course[string] =>
        courses.flatMap((course) => course[cacheCase][name]!);
      own.push(outcomeOf(charges('worse'), charges('better')));
    }
    const [main] = courses.map(({ worse }) => worse).sort((a, b) => billOf(b) - billOf(a));
    drawn = [...drawn, main!].sort((a, b) => billOf(b) - billOf(a)).slice(0, DRAWN_SESSIONS);
  }
  if (sessions.read.files === 0)
    throw new InputError(
      sessions.unread.length > 0 ? sessions.unread : 'there is no log in the given folders',
    );

  const policies = mapValues(planners, (_, name) => policyFigures(outcomes.none!, outcomes[name]!));
  const summary: ReplaySummary = {
    ...totals.counts,
    peak_context: meanPeak(outcomes.none!),
    policies,
    recommended: recommendPolicy(policies),
    without_usage: totals.withoutUsage,
    without_price: totals.withoutPrice.toRecord(),
  };
  if (out !== undefined)
    await writeFile(out, await replayPage(summary, drawn)).catch((error) => {
      throw new InputError(`cannot write ${out}: ${messageOf(error)}`);
    });
  return { ...summary, skipped: sessions.skipped.toRecord(), unread: sessions.unread, page: out };
}

async function replayTranscript(
  { events, contexts }: { events: readonly TranscriptEvent[]; contexts: Billed[] },
  planners: Record<string, Planner>,
): Promise<{ worse: Course; better: Course }> {
  const [worse, better] = [mapValues(planners, () => []), mapValues(planners, () => [])] as [
    Course,
    Course,
  ];
  for (const context of contexts) {
    if (!context.steps.some(({ usage, repeated }) => usage && !repeated)) continue;
    for (const [name, plan] of Object.entries(planners)) {
      const edits = await plan(context, events);
      worse[name] = worse[name]!.concat(replayBill(context, edits));
      better[name] = better[name]!.concat(replayBill(context, edits, 'any_prefix'));
    }
  }
  return { worse, better };
}

/** Adds up what the logs say, and counts what they do not say. */
class LoggedTotals {
  readonly counts: Pick<ReplaySummary, 'sessions' | 'requests' | 'tokens' | 'usd'> = {
    sessions: 0,
    requests: 0,
    tokens: { input: 0, cache_write: 0, cache_read: 0, output: 0 },
    usd: { total: 0, input: 0, cache_write: 0, cache_read: 0, output: 0, cold: 0 },
  };
  readonly withoutUsage: ReplaySummary['without_usage'] = { sessions: 0, requests: 0, files: [] };
  readonly withoutPrice = new Tally();

  add(contexts: readonly Billed[], files: readonly string[]): void {
    const { counts, withoutUsage } = this;
    counts.sessions++;
    if (!contexts.some(({ steps }) => steps.some(({ usage }) => usage))) {
      withoutUsage.sessions++;
      withoutUsage.files.push(...files);
    }
    for (const { steps, prices } of contexts) {
      for (const { usage, model = '', cold } of steps.filter(({ repeated }) => !repeated)) {
        counts.requests++;
        if (!usage) withoutUsage.requests++;
        else if (!Object.hasOwn(prices, model)) this.withoutPrice.add(model);
        const costs = usage && Object.hasOwn(prices, model) && costsOf(usage, prices[model]!);
        for (const kind of ['input', 'cache_write', 'cache_read', 'output'] as const) {
          const usd = costs ? costs[kind] : 0;
          counts.tokens[kind] += usage?.[kind] ?? 0;
          counts.usd[kind] += usd;
          counts.usd.total += usd;
          if (cold) counts.usd.cold += usd;
        }
      }
    }
  }
}
