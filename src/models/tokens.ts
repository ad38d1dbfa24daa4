import type { PreTrainedTokenizer } from '@huggingface/transformers';

export interface Tokens {
  ids: number[];
  truncated: boolean;
}

/** Cuts the text and keeps the closing special tokens, which the library's own truncation drops. */
export function truncatingEncoder(
  tokenizer: PreTrainedTokenizer,
  limit: number,
): (text: string) => Tokens {
  const bare = tokenizer.encode('a', { add_special_tokens: false });
  const closing = tokenizer.encode('a').toReversed().indexOf(bare.at(-1)!);
  return (text) => {
    const ids = tokenizer.encode(text);
    const truncated = ids.length > limit;
    if (truncated) ids.splice(limit - Math.max(closing, 0), ids.length - limit);
    return { ids, truncated };
  };
}

/**
 * Groups indices by length, so that little is padding. No batch of several rows holds more than
 * `budget` tokens once padded.
 */
export function batchesByLength(lengths: readonly number[], budget: number): number[][] {
  const longestFirst = [...lengths.keys()].sort((a, b) => lengths[b]! - lengths[a]!);
  const batches: number[][] = [];
  for (let start = 0; start < longestFirst.length;) {
    const rows = Math.max(1, Math.floor(budget / Math.max(1, lengths[longestFirst[start]!]!)));
    batches.push(longestFirst.slice(start, start + rows));
    start += rows;
  }
  return batches;
}
