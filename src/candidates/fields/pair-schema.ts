import { z } from 'zod';

export const pairSchema = z
  .tuple([z.string(), z.string()])
  .refine(([query, document]) => query !== document, 'expected two different fields');

export const pairsSchema = z.union([pairSchema, z.array(pairSchema).min(1)], {
  error: 'expected two different fields, as in [query, document], or a list of such pairs',
});

export type Pair = z.infer<typeof pairSchema>;

export type Pairs = z.infer<typeof pairsSchema> | undefined;

export function pairsOf(declared: Pairs): Pair[] {
  if (declared === undefined) return [];
  return typeof declared[0] === 'string' ? [declared as Pair] : (declared as Pair[]);
}
