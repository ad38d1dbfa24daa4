import type { Item } from '../core/item.js';
import { canonicalJson, compareText } from '../core/support/json.js';
import { mapValues } from '../core/support/records.js';
import { BASE_ARM, type Decision } from '../run/decision.js';
import type { ResolvedSpec } from '../spec/schema.js';
import type { AnalysisInput } from './analyse.js';
import { FAILED } from './columns.js';
import { descriptivePrecision, estimateMeasure } from './measures/estimate-measure.js';
import { resolveMeasure } from './measures/resolve-measure.js';
import type { ScoredRun } from './scored-run.js';
import type { Figure } from './summary/summary.js';
import { tabulateDecisions } from './tabulate-decisions.js';

const SIDES = ['first', 'second'] as const;
type Side = (typeof SIDES)[number];

/** What two runs have in common. */
export interface Overlap {
  candidates: string[];
  questions: string[];
  items: Item[];
}

const eachSide = <T>(value: (side: Side) => T): Pair<T> => ({
  first: value('first'),
  second: value('second'),
});
const nameOn = (side: Side, candidate: string): string => `${candidate} in the ${side} run`;

export function overlapOf({ first, second }: Pair<AnalysisInput>): Overlap {
  const inBoth = (key: 'candidates' | 'questions'): string[] =>
    Object.keys(second.lock.resolved[key]).filter((name) =>
      Object.hasOwn(first.lock.resolved[key], name),
    );
  const questions = inBoth('questions');
  const earlier = new Map(first.dataset.test.map((item) => [item.id, item]));
  // An id may be a row number, which unrelated files share, so the content has to match too.
  const isSame = (a: Item | undefined, b: Item): boolean =>
    a !== undefined &&
    questions.every((question) => a.labels[question] === b.labels[question]) &&
    (['state', 'cells'] as const).some((key) => canonicalJson(a[key]) === canonicalJson(b[key]));
  const items = second.dataset.test.filter((item) => isSame(earlier.get(item.id), item));
  return { candidates: inBoth('candidates'), questions, items };
}

/**
 * Treats each candidate's two runs as two candidates of one run, so that a change gets the paired
 * interval that a difference between candidates gets, with the second run's groups and level.
 */
export async function diffCandidates(
  runs: Pair<AnalysisInput>,
  overlap: Overlap,
): Promise<Record<string, CandidateDiff>> {
  const spec = joinedSpec(
    eachSide((side) => runs[side].lock.resolved),
    overlap,
  );
  const dataset = { train: [], calibration: [], test: overlap.items };
  const models = new Map(Object.keys(spec.candidates).map((name) => [name, new Set<string>()]));
  const decisionTable = await tabulateDecisions(spec, dataset, paired(runs, overlap, models));
  const study = { spec, dataset, decisionTable };
  return Object.fromEntries(
    overlap.candidates.map((candidate) => {
      const named = eachSide((side) => [...models.get(nameOn(side, candidate))!].sort(compareText));
      const diff = {
        models: { ...named, changed: String(named.first) !== String(named.second) },
        questions: mapValues(spec.questions, (_, name) => diffQuestion(study, candidate, name)),
      };
      return [candidate, diff];
    }),
  );
}

function joinedSpec(specs: Pair<ResolvedSpec>, { candidates, questions }: Overlap): ResolvedSpec {
  const withAllOptions = (name: string): ResolvedSpec['questions'][string] => {
    const options = SIDES.flatMap((side) => specs[side].questions[name]!.options);
    return { ...specs.second.questions[name]!, options: [...new Set(options)] };
  };
  return {
    ...specs.second,
    calibration: undefined,
    questions: Object.fromEntries(questions.map((name) => [name, withAllOptions(name)])),
    candidates: Object.fromEntries(
      SIDES.flatMap((side) =>
        candidates.map((name) => [nameOn(side, name), specs[side].candidates[name]!]),
      ),
    ),
  };
}

/** Yields the scored decisions on the shared items, and collects the models of all decisions. */
async function* paired(
  runs: Pair<AnalysisInput>,
  { questions, items }: Overlap,
  models: Map<string, Set<string>>,
): AsyncGenerator<Decision> {
  const ids = new Set(items.map(({ id }) => id));
  for (const side of SIDES) {
    for await (const decision of runs[side].decisions) {
      const { item, split, question, repeat, arm, model } = decision;
      const candidate = nameOn(side, decision.candidate);
      if (!models.has(candidate)) continue;
      if (model !== undefined) models.get(candidate)!.add(model);
      const isScored = split === 'test' && repeat === 0 && arm === BASE_ARM;
      // The probabilities follow each lock's own order of options, and no figure here needs them.
      if (isScored && ids.has(item) && questions.includes(question))
        yield { ...decision, candidate, probabilities: undefined };
    }
  }
}

function diffQuestion(study: ScoredRun, candidate: string, question: string): QuestionDiff {
  const { spec, dataset, decisionTable } = study;
  const names = eachSide((side) => nameOn(side, candidate));
  const figures = (metric: string): Pair<Figure> =>
    eachSide((side) => {
      const measure = resolveMeasure({ metric, of: names[side], question }, spec.questions);
      return estimateMeasure(study, measure, descriptivePrecision(study));
    });
  const difference = { metric: 'accuracy', of: names.second, minus: names.first, question };
  const change = estimateMeasure(study, resolveMeasure(difference, spec.questions), spec.intervals);
  delete change.parts;

  const columns = eachSide((side) => decisionTable.columns(names[side], question, 'test'));
  const gain = (row: number): number => columns.second.right[row]! - columns.first.right[row]!;
  const flipped = [...dataset.test.keys()]
    .filter((row) => columns.first.answer[row] !== columns.second.answer[row])
    .sort((a, b) => gain(a) - gain(b));
  const answerOf = (index: number): string | null =>
    index === FAILED ? null : (spec.questions[question]!.options[index] ?? '(not an option)');
  return {
    accuracy: figures('accuracy'),
    accuracy_change: change,
    regressed: change.upper !== null && change.upper < 0,
    flipped: flipped.length,
    fixed: flipped.filter((row) => gain(row) > 0).length,
    broken: flipped.filter((row) => gain(row) < 0).length,
    flips: flipped.map((row) => ({
      item: dataset.test[row]!.id,
      label: dataset.test[row]!.labels[question]!,
      ...eachSide((side) => answerOf(columns[side].answer[row]!)),
    })),
    latency_p50: figures('latency_p50'),
    latency_p95: figures('latency_p95'),
    cost: figures('cost'),
  };
}

/** A value in each of the two runs. */
export interface Pair<T> {
  first: T;
  second: T;
}

/** What changed for one candidate on one question. Every figure is over the paired test items. */
export interface QuestionDiff {
  accuracy: Pair<Figure>;
  /** The second run minus the first, with a paired interval. */
  accuracy_change: Figure;
  /** Whether the whole interval of `accuracy_change` is below zero. */
  regressed: boolean;
  /** How many items got another answer. A failure counts as an answer of its own. */
  flipped: number;
  /** How many of those went from wrong to right, and from right to wrong. */
  fixed: number;
  broken: number;
  /** The flipped items, those that broke first. A null answer is a failure. */
  flips: (Pair<string | null> & { item: string; label: string })[];
  /** Two runs are timed at different hours, so no interval is given for a change of latency. */
  latency_p50: Pair<Figure>;
  latency_p95: Pair<Figure>;
  cost: Pair<Figure>;
}

export interface CandidateDiff {
  /** The models that answered, where the candidate named them. */
  models: Pair<string[]> & { changed: boolean };
  questions: Record<string, QuestionDiff>;
}

/** What `prereg diff --json` prints. */
export interface RunDiff {
  format: 1;
  runs: Pair<{ id: string; lock: string; started_at: string; verdicts: Record<string, string> }>;
  /** How many test items are in both runs, with the same content and labels. */
  items: number;
  /** The coverage of the intervals. */
  level: number;
  /** The candidates that are in both runs. */
  candidates: Record<string, CandidateDiff>;
  regressed: boolean;
  warnings: string[];
}
