import type { CandidateContext } from '../../../core/candidate.js';
import type { Question } from '../../../core/question.js';
import { seededRandom } from '../../../stats/random.js';
import { chooseC } from '../choose-c.js';
import type { DenseMethod } from '../dense-method.js';
import { heldOutFolds } from '../folds.js';
import { labelledSet, startFitting, without, type Features } from '../heads.js';
import { softmax } from '../linear.js';
import { whitener } from '../whiten.js';
import type { BlendConfig } from './blend-fields.js';
import {
  COSINE_SCALE,
  cosines,
  evidenceReader,
  fitEvidence,
  memorise,
  nearness,
  SEARCH_MARGIN,
  type DenseFitting,
  type Evidence,
  type Memory,
  type Search,
} from './evidence.js';
import { fitScope, type Scope, type Signs } from './scope.js';

/** With nothing held out, the head decides alone. */
const HEAD_ALONE = [1, 0];

type BlendSettings = BlendConfig & { c: number | 'auto' };

/** One question's head, its neighbours and their weights, as plain data. */
export interface Blend extends Evidence, Search {
  question: string;
  /** The option of each class. The out-of-scope option has no class. */
  options: readonly string[];
  c: number;
  held_out: number;
  /** The weights of the head's logit and of the neighbours' similarity. */
  weights: number[];
  scope?: Scope & { option: string; memory: Memory };
}

interface Example {
  vector: Float32Array;
  group: string | undefined;
}

/** A row, as seen by a model that was fitted without it. */
interface Judged {
  terms: Case['terms'];
  near: number;
}

/** Fits a blend for each question. */
export async function fitBlends(
  features: Features & { method: DenseMethod },
  settings: BlendSettings,
  context: CandidateContext,
): Promise<Blend[]> {
  const blends: Blend[] = [];
  for (const question of context.questions) {
    const fitting = startFitting(features.method, question.name, context);
    blends.push(await fitBlend(features, question, settings, fitting, context));
  }
  return blends;
}

async function fitBlend(
  features: Features,
  question: Question,
  settings: BlendSettings,
  fitting: DenseFitting,
  context: CandidateContext,
): Promise<Blend> {
  const { out_of_scope: option, neighbours, shortlist } = settings;
  const search = { neighbours, shortlist, margin: SEARCH_MARGIN };
  const options = question.options.filter((name) => name !== option);
  const isScoped = options.length < question.options.length;
  const { set, groups } = labelledSet(features, { name: question.name, options }, context);
  const { labels } = set;
  const outside = context.train.flatMap((row, at): Example[] =>
    isScoped && row.labels[question.name] === option
      ? [{ vector: features.rows[at]!.values, group: row.group }]
      : [],
  );
  const c = settings.c === 'auto' ? (await chooseC(set, groups, fitting)).c : settings.c;

  const cases: (Case & Judged)[] = [];
  let strangers: Judged[] = [];
  for (const fold of heldOutFolds(labels, groups, seededRandom(fitting.seed, 'folds'))) {
    const rest = without(set, fold);
    // A row whose label the other folds lack says nothing of the weights.
    const seen = new Set(rest.labels);
    const held = fold.filter((row) => seen.has(labels[row]!));
    if (held.length === 0) continue;
    const judge = judging(await fitEvidence(rest, c, fitting), outside, search);
    if (cases.length === 0 && outside.length > 1) strangers = outside.map(judge);
    for (const row of held) {
      const chosen = labels[row]!;
      const judged = judge({ vector: set.rows[row]!.values, group: groups[row] });
      cases.push({ ...judged, chosen, weight: set.weights?.[chosen] ?? 1 });
    }
  }
  // No threshold can be set, so the option is learnt like any other.
  if (isScoped && cases.length === 0) {
    return fitBlend(features, question, { ...settings, out_of_scope: undefined }, fitting, context);
  }

  const weights = fitWeights(cases, HEAD_ALONE);
  const evidence = await fitEvidence(set, c, fitting);
  const blend = { question: question.name, options, c, held_out: cases.length, weights };
  if (!isScoped) return { ...blend, ...evidence, ...search };
  const signs = ({ terms, near }: Judged): Signs => ({
    best: Math.max(...weighted(terms, weights)),
    near,
  });
  const scope = {
    ...fitScope(cases.map(signs), strangers.map(signs), settings.false_out_of_scope),
    option: option!,
    memory: remember(evidence, outside),
  };
  return { ...blend, ...evidence, ...search, scope };
}

function remember({ whitening }: Evidence, examples: readonly Example[]): Memory {
  return memorise(examples.map(({ vector }) => vector).map(whitener(whitening)));
}

/** No head sees the out-of-scope rows, so each is held out by excluding its group from the search. */
function judging(
  evidence: Evidence,
  outside: readonly Example[],
  search: Search,
): (example: Example) => Judged {
  const read = evidenceReader(evidence, search);
  const toOutside = cosines(remember(evidence, outside));
  return (example) => {
    const { whitened, terms } = read(example.vector);
    const isApart = (other: Example): boolean =>
      other !== example && (other.group === undefined || other.group !== example.group);
    const others = toOutside(whitened).filter((_, row) => isApart(outside[row]!));
    return { terms, near: COSINE_SCALE * nearness(others, search.neighbours) };
  };
}

/** One choice among alternatives. `terms[j][k]` is the j-th number that describes the k-th. */
export interface Case {
  terms: readonly ArrayLike<number>[];
  chosen: number;
  weight: number;
}

const MOST_SWEEPS = 300;
const SMALLEST_STEP = 1e-5;
const LARGEST_STEP = 0.5;

/** Each alternative's terms, weighted and summed. */
export function weighted(terms: Case['terms'], weights: readonly number[]): Float64Array {
  const scores = new Float64Array(terms[0]!.length);
  terms.forEach((term, j) => {
    for (let k = 0; k < scores.length; k++) scores[k]! += weights[j]! * term[k]!;
  });
  return scores;
}

/**
 * A conditional logit (McFadden, 1974) with a few weights: minimises the summed log loss plus
 * ½‖weights − prior‖², by Newton steps on one weight at a time.
 */
export function fitWeights(cases: readonly Case[], prior: readonly number[]): number[] {
  const weights = [...prior];
  const limits = prior.map(() => LARGEST_STEP);
  const lastSteps = prior.map(() => 0);
  for (let sweep = 0; sweep < MOST_SWEEPS; sweep++) {
    for (let j = 0; j < weights.length; j++) {
      const { slope, curvature } = derivatives(cases, weights, j);
      const step = (slope + weights[j]! - prior[j]!) / (curvature + 1);
      // Far from the optimum a Newton step can overshoot, and then oscillate.
      if (step * lastSteps[j]! < 0 && Math.abs(step) > limits[j]!) limits[j]! /= 2;
      lastSteps[j] = Math.max(-limits[j]!, Math.min(limits[j]!, step));
      weights[j]! -= lastSteps[j]!;
    }
    if (lastSteps.every((step) => Math.abs(step) < SMALLEST_STEP)) break;
  }
  return weights;
}

function derivatives(
  cases: readonly Case[],
  weights: readonly number[],
  j: number,
): { slope: number; curvature: number } {
  let [slope, curvature] = [0, 0];
  for (const { terms, chosen, weight } of cases) {
    const [term, probabilities] = [terms[j]!, weighted(terms, weights)];
    softmax(probabilities);
    let [mean, square] = [0, 0];
    for (let k = 0; k < probabilities.length; k++) {
      mean += probabilities[k]! * term[k]!;
      square += probabilities[k]! * term[k]! ** 2;
    }
    slope += weight * (mean - term[chosen]!);
    curvature += weight * (square - mean * mean);
  }
  return { slope, curvature };
}
