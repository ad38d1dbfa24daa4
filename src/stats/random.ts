/** Locks store this name. A change to the stream that a seed gives needs a new one. */
export const GENERATOR = 'sfc32-cyrb128/1';

/** Gives numbers that are uniform on [0, 1). */
export type Random = () => number;

/**
 * A generator named by its parts, such as a seed and a purpose. Streams with different names are
 * unrelated, so one use of randomness never shifts another.
 *
 * The generator is Doty-Humphrey's sfc32; its state is a 128-bit hash of the name.
 *
 * @example
 * const random = seededRandom(7, 'split');
 * random(); // the same number on every machine
 */
export function seededRandom(...name: (string | number)[]): Random {
  let [a, b, c, d] = hash128(JSON.stringify(name));
  const next = (): number => {
    const sum = (((a + b) | 0) + d) | 0;
    d = (d + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  };
  // Discard the first outputs, which are correlated for similar seeds.
  for (let round = 0; round < 12; round++) next();
  return next;
}

function hash128(text: string): [number, number, number, number] {
  let [a, b, c, d] = [1779033703, -1150833019, 1013904242, -1521486534];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    a = b ^ Math.imul(a ^ code, 597399067);
    b = c ^ Math.imul(b ^ code, 2869860233);
    c = d ^ Math.imul(c ^ code, 951274213);
    d = a ^ Math.imul(d ^ code, 2716044179);
  }
  return [a, b, c, d];
}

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
