import { distance } from 'fastest-levenshtein';

const MOST_LISTED = 12;

/** The known name that a misspelt or abbreviated one most likely stands for. */
export function nearest(typed: string, known: readonly string[]): string | undefined {
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(typed.length / 3)) + 1;
  for (const name of known) {
    // The lengths alone rule most names out, which matters where a whole document was typed.
    if (Math.abs(typed.length - name.length) >= bestDistance) continue;
    const edits = distance(typed.toLowerCase(), name.toLowerCase());
    if (edits < bestDistance && edits < name.length) [best, bestDistance] = [name, edits];
  }
  if (bestDistance <= 1) return best;
  const words = wordsOf(typed);
  const [abbreviated, ...others] = known.filter((name) => areAbbreviated(words, wordsOf(name)));
  return abbreviated !== undefined && others.length === 0 ? abbreviated : best;
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** Many edits lie between "Tech Support" and "Technical Support", yet each word starts like its twin. */
function areAbbreviated(some: readonly string[], others: readonly string[]): boolean {
  const shortens = (short: string, long: string): boolean =>
    short === long || (short.length >= 3 && long.startsWith(short));
  const fits = (word: string, at: number): boolean =>
    shortens(word, others[at]!) || shortens(others[at]!, word);
  return some.length > 0 && some.length === others.length && some.every(fits);
}

export function listSome(names: readonly string[], most = MOST_LISTED): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** A hint for an unknown name: the nearest known one, or else the choices. */
export function suggest(typed: string, known: readonly string[]): string {
  const match = nearest(typed, known);
  if (match !== undefined) return `Did you mean "${match}"?`;
  return known.length > 0 ? `Choose from: ${listSome(known)}.` : 'None is declared.';
}
