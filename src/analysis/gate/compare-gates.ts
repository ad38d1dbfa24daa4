import { gatedPoint, hasBill, termsOf } from '../../points/table.js';
import { isInfiniteWait } from '../metrics/time-and-cost.js';
import type { Figure } from '../summary/summary.js';
import { assessCandidate, gateFigure, pointFigures } from './assess-candidate.js';
import { cascadeOf, fallbackOf } from './cascades.js';
import type {
  Comparison,
  FrontierPoint,
  GateCandidate,
  GateChoice,
  GateComparison,
} from './comparison.js';
import type { GatedStudy } from './gated-study.js';
import { guaranteeOf, whyShadow } from './guarantee.js';
import { recommend } from './recommend.js';

/** Assesses each candidate as a gate, and recommends one. */
export function chooseGate(study: GatedStudy): GateChoice {
  const { settings } = study.gated;
  const names = Object.keys(study.spec.candidates).filter((name) =>
    settings.candidates.includes(name),
  );
  const candidates = Object.fromEntries(names.map((name) => [name, assessCandidate(study, name)]));
  for (const [name, result] of Object.entries(candidates)) {
    const shadow =
      result.shadow ?? whyShadow(study, name, result, guaranteeOf(study, result, candidates));
    if (shadow !== undefined) result.shadow = shadow;
  }
  const choice = recommend(study, candidates);
  const point = gatedPoint(study.spec, settings);
  const terms = point && termsOf(point);
  return {
    settings,
    ...(terms && {
      point: {
        type: point.type,
        harm: terms.harm.title,
        saving: terms.saving.title,
        stopped: terms.stopped?.title,
        ...(hasBill(point) && { has_bill: true as const }),
      },
    }),
    ...choice,
    guarantee: guaranteeOf(study, candidates[choice.recommended ?? ''], candidates),
    candidates,
  };
}

/** Compares the candidates as gates, from their recorded decisions. */
export function compareGates(study: GatedStudy): GateComparison {
  const choice = chooseGate(study);
  const { settings, candidates } = choice;
  const names = Object.keys(candidates);
  const chosen = candidates[choice.recommended ?? ''];

  const fallback = fallbackOf(study);
  // A cascade needs a gate that acts on some rows and escalates the others. A harm gate
  // sends the others down the point's safe path instead.
  const divides = ({ tiers, policy }: GateCandidate): boolean =>
    !policy.shortcut && !choice.point?.has_bill && tiers.act > 0 && tiers.act < 1;
  const firsts = names.filter((name) => name !== fallback && divides(candidates[name]!));
  const cascades = Object.fromEntries(
    fallback === null ? [] : firsts.map((name) => [name, cascadeOf(study, name, fallback)]),
  );
  const alone = [...new Set([...names, ...(fallback === null ? [] : [fallback])])].map((name) => {
    const figure = (metric: string): Figure => gateFigure(study, { metric, of: name });
    const assessed = candidates[name];
    return {
      name,
      accuracy: (assessed?.accuracy ?? figure('accuracy')).estimate!,
      latency_p95: waitOf(assessed?.wait.p95 ?? figure('wait_p95')),
      cost: (assessed?.cost ?? figure('cost')).estimate,
    };
  });
  const staged = Object.entries(cascades).map(([name, { accuracy, latency_p95, cost }]) => ({
    name: `${name} → ${fallback}`,
    accuracy: accuracy.estimate!,
    latency_p95: waitOf(latency_p95),
    cost: cost.estimate,
  }));
  return {
    ...choice,
    fallback,
    cascades,
    // Accuracy says nothing about a bill.
    frontier: choice.point?.has_bill ? [] : frontierOf([...alone, ...staged]),
    compounding: chosen && !choice.point?.has_bill ? compounding(chosen, settings.steps) : [],
  };
}

function waitOf(figure: Figure): number | null {
  return isInfiniteWait(figure) ? Infinity : figure.estimate;
}

function compounding(
  { tiers, selective_error }: GateCandidate,
  lengths: readonly number[],
): GateComparison['compounding'] {
  const { estimate, upper } = selective_error;
  if (estimate === null) return [];
  const over = (steps: number, error: number): number => 1 - (1 - tiers.act * error) ** steps;
  return lengths.map((steps) => ({
    steps,
    chance: over(steps, estimate),
    upper: upper && over(steps, upper),
  }));
}

type Point = Omit<FrontierPoint, 'beaten_by'>;

/**
 * Marks each point that another point dominates. A latency may be infinite, and is then given as null. An
 * unknown figure ties with another unknown one, is no better than 0, and otherwise decides nothing.
 */
export function frontierOf(points: readonly Point[]): FrontierPoint[] {
  const ranked = [...points].sort((a, b) => b.accuracy - a.accuracy);
  return ranked.map((point) => ({
    ...point,
    latency_p95: point.latency_p95 === Infinity ? null : point.latency_p95,
    beaten_by: ranked.find((other) => beats(other, point))?.name ?? null,
  }));
}

function beats(a: Point, b: Point): boolean {
  const leads = [
    a.accuracy - b.accuracy,
    saving(a.latency_p95, b.latency_p95),
    saving(a.cost, b.cost),
  ];
  return leads.every((lead) => lead >= 0) && leads.some((lead) => lead > 0);
}

function saving(mine: number | null, theirs: number | null): number {
  if (mine === theirs || (mine === 0 && theirs === null)) return 0;
  return (theirs ?? NaN) - (mine ?? NaN);
}

/** At a decision point, what the candidates that do not compete would save under the same limit. */
export function baselinesOf(study: GatedStudy): Pick<Comparison, 'baselines'> {
  const { spec, gated } = study;
  const point = gatedPoint(spec, gated.settings);
  const names = Object.keys(spec.candidates).filter(
    (name) => !gated.settings.candidates.includes(name),
  );
  if (!point || names.length === 0) return {};
  const baselines = names.map((of) => {
    const figures = pointFigures(study, point, of);
    return [of, { policy: gated.of(of).policy, ...figures }] as const;
  });
  return { baselines: Object.fromEntries(baselines) };
}
