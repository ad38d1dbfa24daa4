/** A run of letters and digits, a run of white space, or any other character. */
const PIECES = /[A-Za-z0-9]+|\s+|[^]/gu;

/**
 * A guess at a text's tokens that errs high, for limits and cost caps. The usual four characters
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
