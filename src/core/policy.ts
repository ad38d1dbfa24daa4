import type { Schedule } from './pruning/schedule.js';
import { statedProbability, type GivenAnswer } from './recalibration.js';

/** In rising order of trust. A column of tiers holds these indices. */
export const TIERS = ['escalate', 'ask', 'act'] as const;
export type Tier = (typeof TIERS)[number];

export const ACT = TIERS.indexOf('act');

/** The minimum confidence for each tier, or null if the tier is never given. */
export interface Thresholds {
  act: number | null;
  ask: number | null;
}

export interface Policy extends Thresholds {
  /** For the answers that cost more than others when they are wrong. */
  by_answer?: Record<string, Thresholds>;
  /** The thresholds apply to the candidate's own numbers, even if the gate recalibrates them. */
  uncalibrated?: true;
  /** Under `max_harm` or `max_stopped`, this rule decides in place of `act` and `ask`. */
  shortcut?: ShortcutRule;
}

export interface ShortcutRule {
  /** The highest risk that takes the shortcut, or null if nothing does. */
  max_risk: number | null;
  /** Whether the risk is first divided by the item's size. */
  per_size: boolean;
}

/** What a gate knows about its decision point. */
export interface GatePoint {
  type: string;
  /** The answers that take the shortcut. */
  shortcut: string[];
  /** The dataset's column of sizes, and what they count. */
  size?: string;
  unit?: string;
  /** For compaction: when the adapters prune, which is as the study did. */
  schedule?: Schedule;
}

/**
 * The probability that an item must not take the shortcut. `isShortcut` is by option. A bare answer
 * counts as certain, and any probability that the candidate did not assign counts as risk.
 */
export function riskOf(isShortcut: readonly boolean[], given: GivenAnswer): number {
  const { answer, probabilities } = given;
  const stated = statedProbability(given) ?? 1;
  let risk = isShortcut[answer] ? 1 - stated : 1;
  if (isShortcut.length === 2) {
    const second = probabilities?.[1] ?? (answer === 1 ? stated : 1 - stated);
    if (answer >= 0) risk = isShortcut[1] ? 1 - second : second;
  } else if (probabilities) {
    risk = probabilities.reduce((rest, share, at) => (isShortcut[at] ? rest - share : rest), 1);
  }
  // Rounding makes 1 - 0.7 tie with 0.3.
  return Math.max(0, Math.round(risk * 1e15) / 1e15);
}

/** The number that is compared with `max_risk`. An item of size 0 saves nothing, so it is kept. */
export function riskScore(risk: number, size: number, perSize: boolean): number {
  if (!perSize) return risk;
  return size > 0 ? risk / size : Infinity;
}

export function shortcutTier({ max_risk }: ShortcutRule, score: number): Tier {
  return max_risk !== null && score <= max_risk ? 'act' : 'escalate';
}

/** The tier of an answer. A missing confidence counts as 0. Callers escalate failures themselves. */
export function tierOf(policy: Policy, answer: string | undefined, confidence = 0): Tier {
  const { by_answer = {} } = policy;
  const { act, ask } =
    answer !== undefined && Object.hasOwn(by_answer, answer) ? by_answer[answer]! : policy;
  if (act !== null && confidence >= act) return 'act';
  return ask !== null && confidence >= ask ? 'ask' : 'escalate';
}

/** What a study knows about a gate's limits. */
export interface Support {
  /** The threshold was chosen on a calibration split, so the test rows measured the gate that ships. */
  hasCalibration: boolean;
  guaranteed: boolean;
  /** Each limit, with the test figure that it applies to. */
  limits: { limit: number; figure: { estimate: number | null; upper: number | null } }[];
}

/** Allows for rounding in the sum that gave the share. */
export const isWithin = (share: number, limit: number): boolean => share <= limit + 1e-12;

/**
 * The one rule for whether a gate may act, in the recommendation, the export and the runtime. Its
 * test figures must be those of this very model and threshold. Each limit must then be guaranteed
 * and kept on test, or else lie above the whole test interval.
 */
export function isSupported({ hasCalibration, guaranteed, limits }: Support): boolean {
  const keeps = ({ limit, figure }: Support['limits'][number]): boolean =>
    isWithin(guaranteed ? (figure.estimate ?? 0) : (figure.upper ?? Infinity), limit);
  return hasCalibration && limits.length > 0 && limits.every(keeps);
}

/** Empty for a policy that never acts. */
export function actThresholds(policy: Policy): number[] {
  if (policy.shortcut) return [policy.shortcut.max_risk ?? []].flat();
  return [policy, ...Object.values(policy.by_answer ?? {})].flatMap(({ act }) => act ?? []);
}

/** The reason that a decision gives for not acting, if its gate runs in shadow. */
export const IN_SHADOW = 'its study does not support it, so it runs in shadow';
/** The same, if its spec does not declare that a wrong decision can be caught and undone. */
export const NOT_REVERSIBLE = 'the decision is not declared reversible';
export const NO_VERIFIER = 'the gate names no verifier';
