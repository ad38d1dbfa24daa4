import { gatedPoint, termsOf } from '../../points/table.js';
import { isInfiniteWait } from '../metrics/wait.js';
import type { Figure } from '../summary/summary.js';
import { assessCandidate, gateFigure } from './assess-candidate.js';
import { cascadeOf, fallbackOf } from './cascades.js';
import type { GateCandidate, GateChoice, GateComparison } from './comparison.js';
import { frontierOf } from './frontier.js';
import type { GatedStudy } from './gated-study.js';
import { guaranteeOf } from './guarantee.js';
import { recommend } from './recommend.js';

/** Assesses each candidate as a gate, and recommends one. */
export function chooseGate(study: GatedStudy): GateChoice {
  const { settings } = study.gated;
  const names = Object.keys(study.spec.candidates).filter((name) =>
    settings.candidates.includes(name),
  );
  const candidates = Object.fromEntries(names.map((name) => [name, assessCandidate(study, name)]));
  const choice = recommend(study, candidates);
  const point = gatedPoint(study.spec, settings);
  const terms = point && termsOf(point);
  return {
    settings,
    ...(terms && {
      point: { type: point.type, harm: terms.harm.title, saving: terms.saving.title },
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
    !policy.shortcut && tiers.act > 0 && tiers.act < 1;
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
    ...{ fallback, cascades },
    frontier: frontierOf([...alone, ...staged]),
    compounding: chosen ? compounding(chosen, settings.steps) : [],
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
