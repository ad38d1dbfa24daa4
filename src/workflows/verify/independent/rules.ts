import type { BareFigure, Figure } from '../../../analysis/summary/summary.js';

type Figures = Record<
  string,
  (BareFigure & Pick<Figure, 'uncertified' | 'over_limit'>) | undefined
>;

const tokensOf = (rule: string): string[] => rule.match(/[<>=!]=|[<>()]|[^\s<>=!()]+/g) ?? [];

/** Folds a rule that `check` accepted. `and` binds more tightly than `or`. */
function fold<T>(
  rule: string,
  comparison: (left: string, operator: string, right: string) => T,
  and: (a: T, b: T) => T,
  or: (a: T, b: T) => T,
): T {
  const tokens = tokensOf(rule);
  const skip = (token: string): boolean => tokens[0] === token && tokens.shift() === token;
  const joined = (word: string, part: () => T, join: (a: T, b: T) => T): T => {
    let value = part();
    while (skip(word)) value = join(value, part());
    return value;
  };
  const whole = (): T => joined('or', () => joined('and', atom, and), or);
  const atom = (): T => {
    if (!skip('(')) return comparison(tokens.shift()!, tokens.shift()!, tokens.shift()!);
    const inner = whole();
    skip(')');
    return inner;
  };
  return whole();
}

const isNumber = (token: string): boolean => /^[-+.\d]/.test(token);
const partsOf = (token: string): string[] => token.split(/\.(?=(?:lower|upper|n)$)/);

/** The values that a rule reads, such as "gain.lower" and "ece.estimate". */
export function valuesIn(rule: string): string[] {
  const both = (a: string[], b: string[]): string[] => [...a, ...b];
  const values = (left: string, _: string, right: string): string[] =>
    [left, right]
      .filter((token) => !isNumber(token))
      .map((token) => (partsOf(token)[1] ? token : `${token}.estimate`));
  return fold(rule, values, both, both);
}

export const namesIn = (rule: string): string[] =>
  valuesIn(rule).map((value) => value.replace(/\.\w+$/, ''));

/** The chances of a false GO that a rule gives, for Bonferroni's correction. */
export const chancesIn = (rule: string): number =>
  fold(
    rule,
    () => 1,
    Math.max,
    (a, b) => a + b,
  );

export function ruleHolds(rule: string, figures: Figures): boolean {
  const valueOf = (token: string): number | null => {
    const [name, part = 'estimate'] = partsOf(token);
    return isNumber(token) ? Number(token) : (figures[name!]?.[part as 'estimate'] ?? null);
  };
  const compare = (left: string, operator: string, right: string): boolean => {
    const [a, b] = [valueOf(left), valueOf(right)];
    if (a === null || b === null) return false;
    if (Math.abs(a - b) <= 1e-12) return ['==', '<=', '>='].includes(operator);
    return operator === '!=' || operator.startsWith(a < b ? '<' : '>');
  };
  return fold(
    rule,
    compare,
    (a, b) => a && b,
    (a, b) => a || b,
  );
}

/** Whether a rule is true, or with `wanted` false is false, for every value within the bounds. */
export function ruleIsCertain(rule: string, figures: Figures, wanted = true): boolean {
  const compare = (left: string, operator: string, right: string): boolean => {
    const [term] = [left, right].filter((token) => !isNumber(token));
    const [name, part] = partsOf(term!);
    const figure = figures[name!];
    if (!figure || figure.estimate === null) return false;
    const cutoff = Number(term === left ? right : left);
    const [low, high] =
      part === 'n' ? [figure.n, Infinity] : [figure.lower ?? -Infinity, figure.upper ?? Infinity];
    // A comparison can change its truth only at the cutoff.
    return [low, high, ...(low < cutoff && cutoff < high ? [cutoff] : [])].every((value) => {
      const text = term === left ? `x ${operator} ${right}` : `${left} ${operator} x`;
      return ruleHolds(text, { x: { estimate: value, lower: null, upper: null, n: 0 } }) === wanted;
    });
  };
  const [both, either] = [
    (a: boolean, b: boolean): boolean => a && b,
    (a: boolean, b: boolean): boolean => a || b,
  ];
  return wanted ? fold(rule, compare, both, either) : fold(rule, compare, either, both);
}

export function verdictOf(
  { go, kill }: { go: string; kill: string },
  checks: readonly string[],
  figures: Figures,
  stoppedEarly = false,
): string {
  const usable = Object.fromEntries(Object.entries(figures).filter(([, one]) => !one?.uncertified));
  const defined = [go, kill].flatMap(namesIn).every((name) => usable[name]?.estimate !== null);
  if (!defined || !checks.every((check) => ruleHolds(check, figures))) return 'INVALID';
  const [goes, kills] = [go, kill].map((rule) =>
    (stoppedEarly ? ruleIsCertain : ruleHolds)(rule, usable),
  );
  const isUnfair = goes && namesIn(go).some((name) => figures[name]?.over_limit !== undefined);
  return goes === kills || isUnfair ? 'AMBIGUOUS' : goes ? 'GO' : 'KILL';
}
