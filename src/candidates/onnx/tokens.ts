import type { PreTrainedTokenizer } from '@huggingface/transformers';
import type { Tensor } from 'onnxruntime-node';
import { inWindow, type Window } from '../fields/token-window.js';
import type { LoadedModel } from './runtime.js';

export interface Tokens {
  ids: number[];
  truncated: boolean;
}

/** More than nearly any text has. */
const CHARACTERS_PER_TOKEN = 6;
/** The last tokens before a cut may differ from those of the whole text, so they are not used. */
const SPARE_TOKENS = 32;

/**
 * Splits a text into up to `mostPieces` pieces of even length, and cuts what does not fit. Each has
 * the prefix and the closing special tokens, which the library's own truncation drops.
 */
export function pieceEncoder(
  tokenizer: PreTrainedTokenizer,
  limit: number,
  mostPieces = 1,
): (text: string, window?: Window, prefix?: string) => { pieces: number[][]; truncated: boolean } {
  const bare = tokenizer.encode('a', { add_special_tokens: false });
  const after = Math.max(tokenizer.encode('a').toReversed().indexOf(bare.at(-1)!), 0);
  const plenty = limit * mostPieces + SPARE_TOKENS;
  /** The tokens of a long text's start, if they are sure to fill every piece. */
  const startOf = (text: string): number[] | undefined => {
    const end = text.indexOf(' ', CHARACTERS_PER_TOKEN * plenty);
    const ids = end < 0 ? [] : tokenizer.encode(text.slice(0, end));
    return ids.length > plenty ? ids : undefined;
  };
  return (text, window = 'head', prefix = '') => {
    const ids = (window === 'head' && startOf(prefix + text)) || tokenizer.encode(prefix + text);
    if (ids.length <= limit) return { pieces: [ids], truncated: false };
    const before = Math.min(tokenizer.encode(prefix.trimEnd()).length, limit) - after;
    const [end, room] = [ids.length - after, limit - before - after];
    const kept = inWindow(ids.slice(before, end), room * mostPieces, window);
    const count = Math.ceil(kept.length / room) || 1;
    const edge = (piece: number): number => Math.round((piece * kept.length) / count);
    const pieces = Array.from({ length: count }, (_, piece) => [
      ...ids.slice(0, before),
      ...kept.slice(edge(piece), edge(piece + 1)),
      ...ids.slice(end),
    ]);
    return { pieces, truncated: kept.length < end - before };
  };
}

/**
 * Groups indices by length, so that little is padding. No batch of several rows holds more than
 * `budget` tokens once padded. Without padding, a row's result cannot depend on the others.
 */
export function batchesByLength(
  lengths: readonly number[],
  budget: number,
  { padded = true } = {},
): number[][] {
  const longestFirst = [...lengths.keys()].sort((a, b) => lengths[b]! - lengths[a]!);
  const batches: number[][] = [];
  for (let start = 0; start < longestFirst.length;) {
    const rows = Math.max(1, Math.floor(budget / Math.max(1, lengths[longestFirst[start]!]!)));
    const next = longestFirst.slice(start, start + rows);
    const batch = padded ? next : next.filter((row) => lengths[row] === lengths[next[0]!]);
    batches.push(batch);
    start += batch.length;
  }
  return batches;
}

/** An encoder's inputs, padded on the right. `types` says which text of a pair a token is in. */
export function paddedInputs(
  model: LoadedModel,
  rows: readonly (readonly number[])[],
  types: readonly (readonly number[])[] = rows.map(() => []),
): Record<string, Tensor> {
  const width = Math.max(1, ...rows.map((ids) => ids.length));
  return declaredInputs(model, {
    input_ids: padded(model, rows, width, model.tokenizer.pad_token_id ?? 0),
    attention_mask: padded(
      model,
      rows.map((ids) => ids.map(() => 1)),
      width,
      0,
    ),
    token_type_ids: padded(model, types, width, 0),
  });
}

export function padded(
  { ort }: LoadedModel,
  rows: readonly (readonly number[])[],
  width: number,
  filler: number,
): Tensor {
  const cells = new BigInt64Array(rows.length * width).fill(BigInt(filler));
  rows.forEach((values, row) => cells.set(values.map(BigInt), row * width));
  return new ort.Tensor('int64', cells, [rows.length, width]);
}

/** Leaves out those that the graph does not take. */
export function declaredInputs(
  { session }: LoadedModel,
  inputs: Record<string, Tensor>,
): Record<string, Tensor> {
  return Object.fromEntries(
    Object.entries(inputs).filter(([name]) => session.inputNames.includes(name)),
  );
}
