import { ranksByRisk } from '../../../core/gate-schema.js';
import { groupBy } from '../../../core/support/records.js';
import { itemNumber } from '../../../data/cell-number.js';
import { yesOrNo } from '../../../data/labels.js';
import type { Measure } from '../../../spec/sections/measure-schema.js';
import { yesOf } from './answer-formulas.js';
import { count, sum } from './arithmetic.js';
import {
  answered,
  cellOf,
  type Context,
  type Evidence,
  type Formula,
  type Formulas,
  type Row,
} from './rows.js';

type Test = (row: Row) => boolean;

export function shortcuts({ spec }: Evidence): string[] {
  return spec.point && 'shortcut' in spec.point ? [spec.point.shortcut].flat() : [];
}

function takesShortcut({ question }: Measure, context: Context): Test {
  const [answers, gated] = [shortcuts(context), context.spec.gate?.question === question];
  if (gated && ranksByRisk(context.spec.gate)) return context.acts;
  return (row) => answered(row) && answers.includes(row.answer!) && (!gated || context.acts(row));
}

/** The probability that a row must not take the shortcut, divided by its size if the rule says so. */
export function riskScoreOf(row: Row, perSize: boolean, evidence: Evidence): number {
  const answers = shortcuts(evidence);
  const { options, probabilities, probability = 1 } = row;
  const safe = probabilities
    ? sum(probabilities.filter((_, at) => answers.includes(options[at]!)))
    : answers.includes(row.answer!)
      ? probability
      : options.length === 2 && options.includes(row.answer!)
        ? 1 - probability
        : 0;
  // With two options, only the second one's probability is read, as the two may not sum to 1.
  const second = options.length === 2 ? probabilities?.[1] : undefined;
  const risk =
    second === undefined ? 1 - safe : answers.includes(options[1]!) ? 1 - second : second;
  const rounded = Math.max(0, Math.round(risk * 1e15) / 1e15);
  if (!perSize) return rounded;
  const size = itemNumber(row.item, columnOf(evidence, 'size'));
  return size === 0 ? Infinity : rounded / size;
}

const harm = (measure: Measure, context: Context): Formula => ({
  counts: (row) => !shortcuts(context).includes(row.label),
  hit: takesShortcut(measure, context),
});

const columnOf = ({ spec }: Evidence, key: string): string =>
  (spec.point as Record<string, unknown>)[key] as string;

function routing(
  measure: Measure,
  context: Context,
): Record<'cheap' | 'strong' | 'solved' | 'sent', Test> {
  const [cheap, strong] = ['cheap', 'strong'].map(
    (model): Test =>
      ({ item }) =>
        yesOrNo(cellOf(item, columnOf(context, model))) === 'yes',
  ) as [Test, Test];
  const takes = takesShortcut(measure, context);
  return {
    cheap,
    strong,
    solved: (row) => (takes(row) ? cheap : strong)(row),
    sent: (row) => !takes(row),
  };
}

const isRelevant: Test = (row) => row.label === 'yes';

/** A list's rows, best first, with ties together. Failures are last. */
function ranked(rows: Row[]): Row[][] {
  const score = (row: Row): number =>
    answered(row) ? (yesOf(row) ?? Number(row.answer === 'yes')) : -1;
  return [...groupBy(rows, score)].sort(([a], [b]) => b - a).map(([, tied]) => tied);
}

/** For each place, the chance that it holds a relevant row. */
const relevance = (rows: Row[]): number[] =>
  ranked(rows).flatMap((tied) => tied.map(() => count(tied, isRelevant) / tied.length));

function reciprocalRank(rows: Row[]): number {
  let [place, noneYet, total] = [0, 1, 0];
  for (const tied of ranked(rows)) {
    const relevant = count(tied, isRelevant);
    for (let left = tied.length; left > 0 && noneYet > 0; left--) {
      total += (noneYet * relevant) / left / ++place;
      noneYet *= 1 - relevant / left;
    }
  }
  return total;
}

const discounted = (gains: number[]): number =>
  sum(gains.map((gain, at) => gain / Math.log2(at + 2)));

/** The metrics of docs/decision-points.md. */
export const POINT_FORMULAS: Formulas = {
  shortcut_share: (measure, context) => ({ hit: takesShortcut(measure, context) }),
  harm,
  needed_lost: harm,
  real_waved_through: harm,
  hard_sent_cheap: harm,
  risky_allowed: harm,
  safe_stopped(measure, context) {
    const takes = takesShortcut(measure, context);
    return { counts: (row) => shortcuts(context).includes(row.label), hit: (row) => !takes(row) };
  },
  urgent_deferred: harm,
  tokens_saved(measure, context) {
    const size = ({ item }: Row): number => itemNumber(item, columnOf(context, 'size'));
    const takes = takesShortcut(measure, context);
    return {
      totals: [(row) => (takes(row) ? size(row) : 0), size],
      from: ([saved, all]) => saved! / all!,
    };
  },
  task_success: (measure, context) => ({ hit: routing(measure, context).solved }),
  strong_share: (measure, context) => ({ hit: routing(measure, context).sent }),
  gain_over_random(measure, context) {
    const { cheap, strong, solved, sent } = routing(measure, context);
    return {
      totals: [solved, sent, strong, cheap, () => true].map((test) => (row) => Number(test(row))),
      from(totals): number {
        const [success, share, ofStrong, ofCheap] = totals.map((total) => total / totals.at(-1)!);
        return success! - share! * ofStrong! - (1 - share!) * ofCheap!;
      },
    };
  },
  mrr: () => ({ ofList: reciprocalRank }),
  recall_at_k: ({ k }) => ({
    ofList: (rows) => sum(relevance(rows).slice(0, k)) / count(rows, isRelevant),
  }),
  ndcg: () => ({
    ofList: (rows) =>
      discounted(relevance(rows)) / discounted(rows.filter(isRelevant).map(() => 1)),
  }),
};
