import { readFile } from 'node:fs/promises';
import { calcPrice, type ModelPrice } from '@pydantic/genai-prices';
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { priceSchema } from '../../candidates/remote/price.js';
import { TOKENS_PER_CHAR, type Billed, type Rates } from '../../core/pruning/bill.js';
import { needsOf } from '../../core/pruning/needs.js';
import { timelinesOf } from '../../core/pruning/timeline.js';
import { InputError } from '../../core/support/errors.js';
import { quoted } from '../../core/support/format.js';
import { unreadable } from '../../core/support/files.js';
import type { JsonObject } from '../../core/support/json.js';
import { promptTokens, type TranscriptEvent } from '../../core/transcript/transcript.js';
import { decodeWhole } from '../../data/decode-text.js';
import { shapeProblems } from '../../spec/shape-problems.js';

const pricesSchema = z.record(
  z.string(),
  priceSchema.extend({ output: z.number().min(0), cache_write_1h: z.number().min(0).optional() }),
);

/** The user's own prices by model, in USD per million tokens. They replace those of the list. */
export type Prices = z.infer<typeof pricesSchema>;

/** Takes the prices, or the path of a YAML or JSON file that holds them. */
export async function ownPrices(given: string | Prices = {}): Promise<Prices> {
  const file = typeof given === 'string' ? given : undefined;
  const written = (file === undefined ? given : await readYaml(file)) as JsonObject;
  const { problems } = shapeProblems(pricesSchema, written);
  if (problems.length > 0) throw new InputError(problems.map((one) => ({ ...one, file })));
  return written as Prices;
}

async function readYaml(file: string): Promise<unknown> {
  const bytes = await readFile(file).catch((error) => Promise.reject(unreadable(file, error)));
  const document = parseDocument(decodeWhole(bytes, file), { prettyErrors: true });
  const [error] = document.errors;
  if (error) throw new InputError({ file, message: error.message });
  return document.toJS();
}

/** The contexts of a transcript, each with its needs and the prices of its day. */
export function pricedContexts(events: readonly TranscriptEvent[], own: Prices): Billed[] {
  const timelines = timelinesOf(events);
  const logged = timelines.flatMap(({ steps }) => steps.filter(({ usage }) => usage));
  for (const { model = '', usage } of logged.filter(({ model = '' }) =>
    Object.hasOwn(own, model),
  )) {
    const used = { cached_input: usage!.cache_read, cache_write: usage!.cache_write };
    const [lacking] =
      Object.entries(used).find(([key, tokens]) => tokens && !(key in own[model]!)) ?? [];
    if (lacking)
      throw new InputError(`${quoted(model)} used the cache, so its price needs \`${lacking}\``);
  }
  const system = logged.reduce(
    (least, { usage, chars }, at) =>
      Math.min(least, promptTokens(usage!) - (at === 0 ? chars * TOKENS_PER_CHAR.most : 0)),
    logged.length > 0 ? Infinity : 0,
  );
  return timelines.map((timeline) => {
    const dates = new Map(timeline.steps.map(({ model = '', time }) => [model, time]));
    const prices = [...dates].map(([model, time]) => [model, ratesOf(model, time, own)] as const);
    return {
      ...timeline,
      needs: needsOf(events, timeline),
      system: Math.max(0, system),
      prices: Object.fromEntries(prices.filter(([, tiers]) => tiers.length > 0)),
    };
  });
}

/** Empty for a model that has no price. */
function ratesOf(model: string, time: number | undefined, own: Prices): Rates[] {
  const price = Object.hasOwn(own, model) ? asListed(own[model]!) : listedPrice(model, time);
  if (price?.input_mtok === undefined) return [];
  const tiers = typeof price.input_mtok === 'number' ? [] : price.input_mtok.tiers;
  return [0, ...tiers.map(({ start }) => start)].map((above) => {
    const rate = (key: string): number | undefined => {
      const listed = price[`${key}_mtok`];
      if (typeof listed !== 'object') return listed;
      return listed.tiers.findLast(({ start }) => start <= above)?.price ?? listed.base;
    };
    const input = rate('input')!;
    const cache_write = rate('cache_write') ?? input;
    return {
      above,
      input,
      cache_write,
      // Anthropic charges twice the input price for an hourly write.
      cache_write_1h: rate('cache_write_1h') ?? (cache_write > input ? 2 * input : input),
      cache_read: rate('cache_read') ?? input,
      output: rate('output') ?? 0,
    };
  });
}

function asListed({ cached_input, ...rates }: Prices[string]): ModelPrice {
  const entries = Object.entries({ ...rates, cache_read: cached_input });
  return Object.fromEntries(entries.map(([key, rate]) => [`${key}_mtok`, rate]));
}

/** A gateway's name for a model, such as `anthropic/claude-opus-4-6`, gets its maker's price. */
function listedPrice(model: string, time: number | undefined): ModelPrice | undefined {
  const name = model.replace(/^.*(?:\/|anthropic\.)/, '');
  return calcPrice({}, name, { timestamp: new Date(time ?? Date.now()) })?.model_price;
}
