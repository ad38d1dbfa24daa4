import { groupBy } from '../support/records.js';
import { promptTokens, type Usage } from '../transcript/transcript.js';
import type { Need } from './needs.js';
import type { Edit } from './schedule.js';
import type { Timeline } from './timeline.js';

/** USD per million tokens, for prompts of more than `above` tokens. */
export type Rates = Usage & { above: number };

/** A context with all that its replay needs. */
export interface Billed extends Timeline {
  needs: Need[];
  /** The tokens of the system prompt and the tools, which no edit removes from the cache. */
  system: number;
  /** By model, in rising order of `above`. A request of any other model has no price. */
  prices: Record<string, Rates[]>;
}

/**
 * What survives an edit. With `any_prefix`, all that precedes it. With `lookback`, a provider that
 * charges for cache writes looks back only 20 blocks, and otherwise keeps just the system prompt.
 */
export type CacheCase = 'any_prefix' | 'lookback';

const LOOKBACK_BLOCKS = 20;
/** The call with which the agent fetches a pruned text again. */
const REFETCH_TOKENS = 100;
/** `unknown` applies where the prompt did not grow. Growth above `most` is images or reasoning. */
export const TOKENS_PER_CHAR = { unknown: 0.25, most: 0.5 };

export interface Charge {
  /** The tokens sent. */
  prompt: number;
  usd: number;
  refetches: number;
}

/** The USD for each kind of token. */
export function costsOf(usage: Usage, tiers: readonly Rates[]): Omit<Usage, 'cache_write_1h'> {
  const rates = tiers.findLast(({ above }) => promptTokens(usage) > above) ?? tiers[0]!;
  const cost = (kind: keyof Usage, tokens = usage[kind]): number => (tokens * rates[kind]) / 1e6;
  return {
    input: cost('input'),
    cache_write:
      cost('cache_write', usage.cache_write - usage.cache_write_1h) + cost('cache_write_1h'),
    cache_read: cost('cache_read'),
    output: cost('output'),
  };
}

/** A rounding error makes no session dearer. */
export const isDearer = (usd: number, logged: number): boolean => usd > logged * (1 + 1e-9);

export const totalOf = (charges: readonly Charge[], key: 'usd' | 'refetches' = 'usd'): number =>
  charges.reduce((sum, charge) => sum + charge[key], 0);

/**
 * What each request would have cost with these edits, had the agent done the same work. Each starts
 * from its logged usage, so with no edits the result is the logged bill. Requests that have no usage
 * or price, or were paid for in another transcript, give no charge.
 */
export function replayBill(
  context: Billed,
  edits: readonly Edit[],
  cacheCase: CacheCase = 'lookback',
): Charge[] {
  const { steps, parts, system, prices } = context;
  const { grown, perChar } = growthOf(context);
  const editsAt = groupBy(edits, ({ step }) => step);
  const needsAt = groupBy(context.needs, ({ step }) => step);
  const caches = steps.some(({ usage }) => usage?.cache_read);
  const standing = new Map<number, Edit>();
  // Each model has its own cache, which an edit breaks at that model's next request with usage.
  const lastCached = new Map<string, number>();
  const tokensOf = (part: number, chars: number): number => chars * perChar[parts[part]!.step]!;

  return steps.flatMap(({ at, model = '', usage, repeated }, step): Charge | [] => {
    for (const edit of editsAt.get(step) ?? []) standing.set(edit.part, edit);
    for (const part of standing.keys())
      if (step >= (parts[part]!.cleared ?? Infinity)) standing.delete(part);
    const refetched = (needsAt.get(step) ?? []).flatMap(({ holders, word }) => {
      const isGone = holders.every((part) => {
        const edit = standing.get(part);
        return edit && !(word && edit.text?.includes(word));
      });
      return isGone ? holders.at(-1)! : [];
    });
    const charge = usage && !repeated && Object.hasOwn(prices, model) && chargeOf(usage);
    for (const part of refetched) standing.delete(part);
    if (usage) lastCached.set(model, step);
    return charge || [];

    function chargeOf(logged: Usage): Charge {
      const [tiers, sent] = [prices[model]!, promptTokens(logged)];
      // Positions count back from the end, because a harness may have dropped earlier text.
      const endOf = (earlier: number): number => sent - grown[step]! + (grown[earlier] ?? 0);
      const startOf = (part: number): number => {
        const { step: first, offset } = parts[part]!;
        const into = tokensOf(part, offset - (steps[first - 1]?.chars ?? offset));
        return Math.max(system, first > 0 ? endOf(first - 1) + into : 0);
      };
      const looksBack = cacheCase === 'lookback' && tiers[0]!.cache_write > tiers[0]!.input;
      const survivesEditOf = (part: number): number => {
        if (!looksBack) return startOf(part);
        const before = parts[part]!.step - 1;
        const isNear = before >= 0 && at - steps[before]!.at <= LOOKBACK_BLOCKS;
        return isNear ? Math.max(system, endOf(before)) : system;
      };
      const cachedAt = lastCached.get(model) ?? step - 1;
      const readable = Math.min(
        logged.cache_read,
        ...[...standing.values()]
          .filter((edit) => edit.step > cachedAt && parts[edit.part]!.step < edit.step)
          .map(({ part }) => survivesEditOf(part)),
      );
      let [removed, removedFromRead] = [0, 0];
      for (const { part, size } of standing.values()) {
        const tokens = tokensOf(part, parts[part]!.size - size);
        removed += tokens;
        if (readable > startOf(part)) removedFromRead += Math.min(tokens, readable - startOf(part));
      }
      const prompt = Math.max(sent - removed, Math.min(sent, system));
      const usdOf = (all: number, read: number, output: number): number =>
        Object.values(costsOf(splitLike(logged, all, read, output), tiers)).reduce((a, b) => a + b);
      let usd = usdOf(prompt, Math.min(prompt, readable - removedFromRead), logged.output);
      // A re-fetch is one more request, which adds the text to the context again.
      const again = new Set(refetched);
      for (const part of again) {
        const added = REFETCH_TOKENS + tokensOf(part, parts[part]!.size);
        usd += usdOf(prompt + added, caches ? prompt : 0, REFETCH_TOKENS);
      }
      return { prompt, usd, refetches: again.size };
    }
  });
}

/** What is not read from the cache is written to it, or sent plain, as in the logged request. */
function splitLike(logged: Usage, prompt: number, cache_read: number, output: number): Usage {
  const rest = prompt - cache_read;
  const cache_write = logged.cache_write > 0 ? Math.max(0, rest - logged.input) : 0;
  const cache_write_1h = cache_write && cache_write * (logged.cache_write_1h / logged.cache_write);
  return { input: rest - cache_write, cache_write, cache_write_1h, cache_read, output };
}

/**
 * For each request, how much the prompt has grown in all, and the tokens per character of the text
 * that the request added. A log gives no token count for a text, but the growth shows it.
 */
function growthOf({ steps }: Timeline): { grown: number[]; perChar: number[] } {
  const [grown, perChar]: [number[], number[]] = [[], []];
  steps.forEach(({ usage, chars }, step) => {
    const last = steps[step - 1];
    const added = chars - (last?.chars ?? chars);
    const growth = usage && last?.usage ? promptTokens(usage) - promptTokens(last.usage) : 0;
    // The reply's own tokens include reasoning, but some logs understate them.
    const withoutReply = (growth - (last?.usage?.output ?? 0)) / (added - (last?.reply ?? 0));
    const rate =
      growth > 0 && added > 0
        ? Math.min(TOKENS_PER_CHAR.most, growth / added, withoutReply > 0 ? withoutReply : Infinity)
        : TOKENS_PER_CHAR.unknown;
    perChar.push(rate);
    grown.push((grown.at(-1) ?? 0) + (growth > 0 ? growth : Math.max(0, added) * rate));
  });
  return { grown, perChar };
}
