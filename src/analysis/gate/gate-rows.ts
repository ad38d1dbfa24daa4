import { kindOf } from '../../candidates/kinds.js';
import type { GateSettings } from '../../core/gate-schema.js';
import {
  riskOf,
  riskScore,
  shortcutTier,
  tierOf,
  type Policy,
  type Tier,
} from '../../core/policy.js';
import { shortcutsOf } from '../../points/point.js';
import { gatedPoint, sizeOf } from '../../points/table.js';
import type { Decision } from '../../run/decision.js';
import { ascendingOrder } from '../../stats/order.js';
import { FAILED, type Columns } from '../columns.js';
import { certainty } from '../metrics/certainty.js';
import type { ScoredRun } from '../scored-run.js';
import { fitHarmPolicy, fitPolicy, type FittedPolicy, type Scored } from './fit-policy.js';

/** One candidate's decisions on one split and arm, as a gate reads them. */
export interface GateRows {
  columns: Columns;
  /** Chooses thresholds on the rows that `keep` accepts. */
  fit(keep: (row: number) => boolean): FittedPolicy;
  tier(policy: Policy, row: number): Tier;
}

interface Place {
  candidate: string;
  split: Decision['split'];
  arm: string;
}

/** Each candidate's share of delta. A constant baseline is never recommended, so it takes none. */
export function riskPerCandidate(
  { spec }: Pick<ScoredRun, 'spec'>,
  { candidates, delta }: GateSettings,
): number {
  const competing = candidates.filter((name) => {
    const config = spec.candidates[name];
    return !config || !kindOf(config).baseline;
  });
  return delta / Math.max(1, competing.length);
}

/** Rows ordered by their risk, for a gate with `max_harm` or `max_stopped`. */
export function harmRows(study: ScoredRun, gate: GateSettings, place: Place): GateRows {
  const { candidate, split, arm } = place;
  const shortcuts = shortcutsOf(study.spec.point!);
  const perSize = dividesBySize(study, candidate);
  const scores = riskScores(study, candidate, gate.question, split, arm);
  const rows = study.dataset[split].map((item, row) => ({
    score: scores[row]!,
    harmful: !shortcuts.includes(item.labels[gate.question]!),
    group: item.group,
  }));
  const risk = riskPerCandidate(study, gate);
  return {
    columns: study.decisionTable.columns(candidate, gate.question, split, arm),
    fit: (keep) =>
      fitHarmPolicy(
        rows.filter((_, row) => keep(row)),
        gate,
        { risk, perSize },
      ),
    tier: (policy, row) => shortcutTier(policy.shortcut!, rows[row]!.score),
  };
}

/** Each fold and each limit ranks the same rows again, which is quick once they are in order. */
const ranked = new WeakMap<Columns, Int32Array>();

/** Rows ordered by their confidence, for any other gate. */
export function errorRows(
  study: ScoredRun,
  gate: GateSettings,
  split: Decision['split'],
  columns: Columns,
): GateRows {
  const { options } = study.spec.questions[gate.question]!;
  const { values } = certainty('confidence', { candidate: '', columns });
  const rows = Array.from(columns.answer, (answer, row): Scored | undefined =>
    answer === FAILED
      ? undefined
      : {
          answer: options[answer],
          confidence: values[row]! || 0,
          right: columns.right[row] === 1,
          group: study.dataset[split][row]!.group,
        },
  );
  const point = gatedPoint(study.spec, gate);
  const settings = { risk: riskPerCandidate(study, gate), shortcuts: point && shortcutsOf(point) };
  return {
    columns,
    fit(keep): FittedPolicy {
      if (!ranked.has(columns)) ranked.set(columns, ascendingOrder(values.map((one) => -one || 0)));
      const kept: Scored[] = [];
      for (const row of ranked.get(columns)!) if (rows[row] && keep(row)) kept.push(rows[row]);
      return fitPolicy(kept, gate, options, settings);
    },
    tier(policy, row): Tier {
      const one = rows[row];
      return one ? tierOf(policy, one.answer, one.confidence) : 'escalate';
    },
  };
}

/** What a gate's threshold is compared with, by row. */
export function riskScores(...[study, ...place]: Parameters<typeof shortcutRisks>): Float64Array {
  const [items, perSize] = [study.dataset[place[2]], dividesBySize(study, place[0])];
  return shortcutRisks(study, ...place).map((risk, row) =>
    riskScore(risk, sizeOf(items[row]!, study.spec.point!), perSize),
  );
}

/** A column that is not fitted gives a rank and not a probability, so it keeps its own order. */
function dividesBySize({ spec }: ScoredRun, candidate: string): boolean {
  const config = spec.candidates[candidate]!;
  return 'size' in spec.point! && kindOf(config).reads?.(config).learns !== false;
}

/** Each row's probability that it must not take the shortcut. It is Infinity for a failed call. */
export function shortcutRisks(
  { spec, decisionTable }: ScoredRun,
  ...place: [candidate: string, question: string, split: Decision['split'], arm?: string]
): Float64Array {
  const { options } = spec.questions[place[1]]!;
  const shortcuts = shortcutsOf(spec.point!);
  const isShortcut = options.map((option) => shortcuts.includes(option));
  const columns = decisionTable.columns(...place);
  const distributions = options.length > 2 ? decisionTable.distributions(...place) : undefined;
  const given = (value: number): number | undefined => (Number.isNaN(value) ? undefined : value);
  return Float64Array.from(columns.answer, (answer, row) => {
    if (answer === FAILED) return Infinity;
    const second = given(columns.yesProbability[row]!);
    const pair = second === undefined ? undefined : [1 - second, second];
    return riskOf(isShortcut, {
      answer,
      probabilities: distributions ? distributions[row] : pair,
      probability: given(columns.probability[row]!),
      confidence: given(columns.confidence[row]!),
    });
  });
}
