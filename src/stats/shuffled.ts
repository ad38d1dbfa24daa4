import type { Random } from './random.js';

/**
 * A shuffled copy, by Fisher and Yates. It is written out here because locked splits and samples
 * must not move when a dependency changes how it draws.
 *
 * @example
 * shuffled(['a', 'b', 'c'], seededRandom(7));
 */
export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const copy = [...items];
  for (let last = copy.length - 1; last > 0; last--) {
    const pick = Math.floor(random() * (last + 1));
    [copy[last], copy[pick]] = [copy[pick]!, copy[last]!];
  }
  return copy;
}
