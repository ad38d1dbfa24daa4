import { z } from 'zod';
import type { Reply, Usage } from '../../core/candidate.js';

const perMillion = z.number().min(0);

export const priceSchema = z
  .strictObject({
    input: perMillion,
    output: perMillion.default(0).describe('Reasoning tokens count as output.'),
    cached_input: perMillion
      .optional()
      .describe('For input read from a cache. The default is `input`.'),
    cache_write: perMillion
      .optional()
      .describe('For input written to a cache. The default is `input`.'),
  })
  .describe('USD per million tokens.');

export type Price = z.infer<typeof priceSchema>;

/** The cost of a call in USD, or undefined if the price or a count that it needs is unknown. */
export function costOf(price: Price | undefined, usage: Usage = {}): number | undefined {
  if (price === undefined) return undefined;
  const { input, output, cached_input = input, cache_write = input } = price;
  const { input_tokens = NaN, cached_input_tokens = 0, cache_write_tokens = 0 } = usage;
  const part = (rate: number, tokens = NaN): number => (rate === 0 ? 0 : (rate * tokens) / 1e6);
  const cost =
    part(input, Math.max(0, input_tokens - cached_input_tokens - cache_write_tokens)) +
    part(cached_input, cached_input_tokens) +
    part(cache_write, cache_write_tokens) +
    part(output, usage.output_tokens);
  return Number.isFinite(cost) ? cost : undefined;
}

/** A server wraps each prompt in text of its own, and bills that too. */
const MOST_WRAPPING_TOKENS = 500;

/** The most tokens that a server can bill for reading a text. No token is shorter than a byte. */
export function mostTokens(text: string): number {
  return MOST_WRAPPING_TOKENS + Buffer.byteLength(text);
}

/** The most that these tokens can cost, whichever of them are read from or written to a cache. */
export function mostCost(price: Price, inputTokens: number, outputTokens: number): number {
  const { input, output, cached_input = 0, cache_write = 0 } = price;
  return (Math.max(input, cached_input, cache_write) * inputTokens + output * outputTokens) / 1e6;
}

/** Adds the cost to a reply, with a warning if it is unknown or only an upper bound. */
export function withCost(reply: Reply, price: Price | undefined): Reply {
  if (price === undefined) return reply;
  const cost_usd = costOf(price, reply.usage);
  const warnings = [...(reply.warnings ?? [])];
  if (cost_usd === undefined)
    warnings.push('the reply has no token counts, so its cost is unknown');
  else if (reply.usage?.cached_input_tokens && price.cached_input === undefined && price.input > 0)
    warnings.push(
      'cached input was charged in full, so the cost is an upper bound; set price.cached_input',
    );
  return { ...reply, cost_usd, warnings };
}

/** A run of letters and digits, a run of white space, or any other character. */
const PIECES = /[A-Za-z0-9]+|\s+|[^]/gu;

/**
 * A guess at a text's tokens that errs high, for limits and estimates. The usual four characters
 * a token holds for English prose only: hashes, UUIDs and numbers take up to one a character.
 */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece] of text.matchAll(PIECES)) tokens += tokensIn(piece);
  return Math.ceil(tokens);
}

function tokensIn(piece: string): number {
  // One space joins the word after it.
  if (piece === ' ') return 0;
  if (/^\s|^([A-Z]?[a-z]{1,20})$/.test(piece)) return Math.ceil(piece.length / 4);
  if (/^[A-Za-z]+$/.test(piece)) return Math.ceil(piece.length / 1.5);
  if (/^[A-Za-z0-9]/.test(piece)) return piece.length + 1;
  // Tokenizers that know little of a script fall back on its bytes.
  return (Buffer.byteLength(piece) + 1) / 2;
}
