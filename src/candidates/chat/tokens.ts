import { z } from 'zod';

const listed = z.object({
  token: z.string(),
  // JSON has no minus infinity, so llama.cpp writes null.
  logprob: z.number().nullable(),
  bytes: z.array(z.number()).nullish(),
});

export const logprobsSchema = z.array(listed.extend({ top_logprobs: z.array(listed).nullish() }));

export type Listed = z.infer<typeof listed>;
export type Token = z.infer<typeof logprobsSchema>[number];

/** OpenAI's mark for a token that is too unlikely to be reported. */
const UNREPORTED = -9999;

export function chanceOf({ logprob }: Listed): number | undefined {
  return logprob === null || logprob <= UNREPORTED ? undefined : Math.exp(logprob);
}

/** Text with one character to a byte, since a token may hold half of a character. */
export function toBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

export function bytesOf({ token, bytes }: Listed): string {
  return bytes ? String.fromCharCode(...bytes) : toBytes(token);
}

export function fromBytes(bytes: string): string {
  return Buffer.from(bytes, 'latin1').toString();
}
