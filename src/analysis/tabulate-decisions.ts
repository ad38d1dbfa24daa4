import type { Dataset, Item } from '../core/item.js';
import type { Question } from '../core/question.js';
import { IntegrityError, type Problem } from '../core/support/errors.js';
import { compareText } from '../core/support/json.js';
import { mapValues } from '../core/support/records.js';
import { listSome } from '../core/support/suggest.js';
import { BASE_ARM, type Decision } from '../run/decision.js';
import { isCalibrated } from '../run/plan-calls.js';
import type { ResolvedSpec } from '../spec/schema.js';
import { emptyColumns, FAILED, OUTSIDE, writeRow, type Columns } from './columns.js';
import type { CallsSummary } from './summary/summary.js';

type Place = Pick<Decision, 'candidate' | 'question' | 'split' | 'arm'>;

/** By row; undefined where a decision gave none. */
export type Distributions = (readonly number[] | undefined)[];

/** The scored decisions of a run. Rows follow the order of the dataset's items. */
export interface DecisionTable {
  columns(candidate: string, question: string, split: Decision['split'], arm?: string): Columns;
  /** Kept only where the spec declares `calibration`, or a `point` with over two options. */
  distributions(...place: Parameters<DecisionTable['columns']>): Distributions;
  callTallies: Map<string, CallTally>;
}

interface Table {
  place: Place;
  columns: Columns;
  distributions: Distributions;
  /** By repeat. */
  seen: Uint8Array[];
  /** The answer of any one repeat, used to detect a change between repeats. */
  anyAnswer: Int32Array;
}

const HINT = 'decisions.jsonl is not the whole record of a run of this lock. Run the spec again.';

/**
 * Reads the decisions once, and keeps about 60 bytes of each, unless they are to be recalibrated.
 */
export async function tabulateDecisions(
  spec: ResolvedSpec,
  dataset: Dataset,
  decisions: Iterable<Decision> | AsyncIterable<Decision>,
): Promise<DecisionTable> {
  const rowOf = {
    test: indexOf(dataset.test.map((item) => item.id)),
    calibration: indexOf(dataset.calibration.map((item) => item.id)),
  };
  const optionsOf = new Map(
    Object.entries(spec.questions).map(([name, { options }]) => [name, indexOf(options)]),
  );
  const callTallies = emptyCallTallies(spec.candidates);
  const [leadingQuestion] = Object.keys(spec.questions);
  // A harm gate adds up the probabilities of several options.
  const keepsDistributions = (question: string): boolean =>
    spec.calibration !== undefined ||
    (spec.point !== undefined && spec.questions[question]!.options.length > 2);
  const tables = new Map<string, Table>();
  const tableAt = ({ candidate, question, split, arm }: Place): Table => {
    const key = `${candidate}\0${question}\0${split}\0${arm}`;
    let table = tables.get(key);
    if (table === undefined) {
      const options = optionsOf.get(question)!;
      const labels = dataset[split].map((item) => options.get(item.labels[question]!) ?? OUTSIDE);
      table = {
        place: { candidate, question, split, arm },
        columns: emptyColumns(Int32Array.from(labels)),
        distributions: keepsDistributions(question) ? Array.from(labels, () => undefined) : [],
        seen: [new Uint8Array(labels.length)],
        anyAnswer: new Int32Array(labels.length),
      };
      tables.set(key, table);
    }
    return table;
  };

  for await (const decision of decisions) {
    const row = rowOf[decision.split].get(decision.item);
    const options = optionsOf.get(decision.question);
    const tally = callTallies.get(decision.candidate);
    if (row === undefined || !options || !tally) throw refusal(decision, 'is not in the lock');
    const { columns, distributions, seen, anyAnswer } = tableAt(decision);
    const seenInRepeat = (seen[decision.repeat] ??= new Uint8Array(anyAnswer.length));
    if (seenInRepeat[row]) throw refusal(decision, 'is recorded twice');
    seenInRepeat[row] = 1;
    const answer = answerOf(decision, spec.questions[decision.question]!, options);
    if (decision.repeat === 0) writeRow(columns, row, decision, answer);
    if (answer !== FAILED) {
      if (decision.repeat === 0 && distributions.length > 0)
        distributions[row] = decision.probabilities;
      if (columns.answers[row]!++ > 0 && anyAnswer[row] !== answer) columns.flipped[row] = 1;
      anyAnswer[row] = answer;
    }
    tally.add(decision, decision.question === leadingQuestion);
  }

  const gaps = Object.keys(spec.candidates).flatMap((candidate) =>
    Object.keys(spec.questions).flatMap((question) =>
      missing(tableAt({ candidate, question, split: 'test', arm: BASE_ARM }), dataset.test),
    ),
  );
  if (gaps.length > 0) throw new IntegrityError(gaps);

  return {
    callTallies,
    // The calibration split is checked for gaps only when it is used. A probe may cover only some
    // items.
    columns(candidate, question, split, arm = BASE_ARM) {
      const table = tableAt({ candidate, question, split, arm });
      const isAsked = arm === BASE_ARM && (split === 'test' || isCalibrated(spec, candidate));
      const problems = isAsked ? missing(table, dataset[split]) : [];
      if (problems.length > 0) throw new IntegrityError(problems);
      return table.columns;
    },
    distributions(candidate, question, split, arm = BASE_ARM) {
      if (!keepsDistributions(question)) throw new Error('The distributions were not kept.');
      return tableAt({ candidate, question, split, arm }).distributions;
    },
  };
}

function indexOf(names: readonly string[]): Map<string, number> {
  return new Map(names.map((name, index) => [name, index]));
}

function answerOf(decision: Decision, question: Question, options: Map<string, number>): number {
  if (decision.failure !== undefined) return FAILED;
  if (decision.answer === undefined) throw refusal(decision, 'has no answer and no failure');
  return options.get(decision.answer) ?? (question.inferred ? OUTSIDE : FAILED);
}

function refusal({ candidate, question, split, item }: Decision, fault: string): IntegrityError {
  const message = `The decision of "${candidate}" on "${question}" for ${split} item "${item}" ${fault}.`;
  return new IntegrityError({ message, hint: HINT });
}

function missing({ place, seen: byRepeat }: Table, items: readonly Item[]): Problem[] {
  const seen = byRepeat[0]!;
  if (!seen.includes(0)) return [];
  const ids = items.filter((_, row) => !seen[row]).map((item) => item.id);
  const message = `"${place.candidate}" has no decision on "${place.question}" for ${ids.length} of ${items.length} ${place.split} items: ${listSome(ids, 5)}.`;
  return [{ message, hint: HINT }];
}

/** Costs are summed as integers, so that the order of the decisions does not affect rounding. */
const PER_USD = 1e10;

/** Totals of a candidate's calls: models, warnings, retries, waits and cost. */
class CallTally {
  readonly models = new Map<string, number>();
  /** How many decisions carried each warning. */
  readonly warnings = new Map<string, number>();
  private readonly faults = new Map<string, number>();
  private readonly totals = { made: 0, retried: 0, backoff_ms: 0, queue_ms: 0 };
  private cost: number | null = null;

  /** Every decision of a call repeats the call's data, so `leads` is true for only one of them. */
  add(decision: Decision, leads: boolean): void {
    const { model, warnings = [], attempts = [], cost_usd, queue_ms = 0 } = decision;
    for (const warning of warnings) increment(this.warnings, warning);
    if (cost_usd !== undefined)
      this.cost = (this.cost ?? 0) + (decision.cached ? 0 : Math.round(cost_usd * PER_USD));
    if (model !== undefined) increment(this.models, model);
    if (!leads) return;
    this.totals.made++;
    this.totals.queue_ms += Math.round(queue_ms);
    if (attempts.length > 1) this.totals.retried++;
    for (const { outcome, backoff_ms = 0 } of attempts) {
      if (outcome !== 'ok') increment(this.faults, outcome);
      this.totals.backoff_ms += Math.round(backoff_ms);
    }
  }

  calls(): CallsSummary {
    const faults = Object.fromEntries([...this.faults].sort(([a], [b]) => compareText(a, b)));
    return { ...this.totals, faults, spent_usd: this.cost && this.cost / PER_USD };
  }
}

function emptyCallTallies(candidates: Record<string, unknown>): Map<string, CallTally> {
  return new Map(Object.entries(mapValues(candidates, () => new CallTally())));
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
