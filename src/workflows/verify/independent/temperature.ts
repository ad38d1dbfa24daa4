import type { Summary } from '../../../analysis/summary/summary.js';
import type { Question } from '../../../core/question.js';
import { crossing, mean, sum } from './arithmetic.js';
import type { Audit } from './audit.js';
import { riskScoreOf } from './point-formulas.js';
import { NotRecomputed, type Context, type Evidence, type Row } from './rows.js';

const FLOOR = 1e-6;
const LEAST_ROWS = 50;

interface Case {
  logs: number[];
  truth: number;
}

// Round first, so that floating-point error does not break ties between equal probabilities.
const logsOf = (probabilities: readonly number[]): number[] =>
  probabilities.map((p) => Math.log(Math.max(Math.round(p * 1e15) / 1e15, FLOOR)));

function tempered(logs: readonly number[], temperature: number): number[] {
  const top = Math.max(...logs);
  const powers = logs.map((log) => Math.exp((log - top) / temperature));
  const exact = sum(powers.toSorted((a, b) => a - b));
  const total = temperature === 1 ? Number(exact.toFixed(12)) : exact;
  return powers.map((power) => power / total);
}

/** The whole distribution or, without one, the two-way problem right or wrong. */
function caseOf({ probabilities, probability, options, label, right }: Row): Case[] {
  if (probabilities) return [{ logs: logsOf(probabilities), truth: options.indexOf(label) }];
  if (probability === undefined) return [];
  return [{ logs: logsOf([probability, 1 - probability]), truth: right ? 0 : 1 }];
}

export function scopeOf({ name, type, options }: Question, by: string): string {
  const size = options.length;
  const bucket = size <= 2 ? '2' : size <= 5 ? '3-5' : size <= 10 ? '6-10' : '11+';
  return { question: name, type, global: 'global' }[by] ?? `${type}:${bucket}`;
}

/** The best T for a question's scope, and a test of whether another T does as well. */
export function fitTemperature(
  { spec, calibration, rowOf }: Evidence,
  candidate: string,
  question: Question,
): { best: number; admits: (temperature: number) => boolean } {
  const { by } = spec.calibration!;
  const casesIn = (scoping: string): Case[] =>
    Object.values(spec.questions)
      .filter((other) => scopeOf(other, scoping) === scopeOf(question, scoping))
      .flatMap(({ name }) =>
        calibration.flatMap((item) => caseOf(rowOf(item, { candidate, question: name })!)),
      );
  let cases = casesIn(by);
  if (cases.length < LEAST_ROWS && by !== 'global') cases = casesIn('type');
  if (cases.length < LEAST_ROWS) return { best: 1, admits: (temperature) => temperature === 1 };

  // The loss is convex in 1/T, and this is its slope.
  const slope = (inverse: number): number =>
    mean(
      cases.map(
        ({ logs, truth }) =>
          sum(tempered(logs, 1 / inverse).map((p, at) => p * logs[at]!)) - logs[truth]!,
      ),
    );
  const loss = (temperature: number): number =>
    mean(cases.map(({ logs, truth }) => -Math.log(tempered(logs, temperature)[truth]!)));
  const best = 1 / crossing(slope, 1 / 20, 1 / 0.05);
  // Where the loss is flat, as for a candidate that is always certain and right, many T are best.
  return { best, admits: (T) => T >= 0.05 && T <= 20 && loss(T) <= loss(best) + 1e-9 };
}

/** A row has one temperature in a run, and many figures read the result. */
const RECALIBRATED = new WeakMap<Row, Row>();

export function recalibrated(row: Row, temperature: number): Row {
  if (!RECALIBRATED.has(row)) RECALIBRATED.set(row, withTemperature(row, temperature));
  return RECALIBRATED.get(row)!;
}

function withTemperature(row: Row, temperature: number): Row {
  const [scaled] = caseOf(row).map(({ logs }) => tempered(logs, temperature));
  if (!scaled) return row;
  const probability = scaled[row.probabilities ? row.options.indexOf(row.answer!) : 0];
  const probabilities = row.probabilities && scaled;
  return { ...row, probabilities, probability, confidence: probability };
}

/** Fits each temperature again, and reads the gate's thresholds from the summary. */
export function withFitted(evidence: Evidence, summary: Summary, audit: Audit): Context {
  const { calibration, candidates, questions } = evidence.spec;
  const temperatures = new Map<string, number>();
  const keyOf = (candidate: string, question: string): string =>
    `candidates.${candidate}.temperatures.${scopeOf(questions[question]!, calibration!.by)}`;
  for (const candidate of calibration?.method === 'temperature' ? Object.keys(candidates) : []) {
    for (const question of Object.values(questions)) {
      const key = keyOf(candidate, question.name);
      if (temperatures.has(key)) continue;
      const stored =
        summary.candidates[candidate]?.temperatures?.[scopeOf(question, calibration!.by)];
      const { best, admits } = fitTemperature(evidence, candidate, question);
      // A stored T that is as good is kept, because rounding could move a row into another bin.
      temperatures.set(key, stored !== undefined && admits(stored) ? stored : best);
      audit.same(key, stored, temperatures.get(key));
    }
  }
  return {
    ...evidence,
    temperature(candidate, question): number {
      if (calibration?.method === 'temperature')
        return temperatures.get(keyOf(candidate, question))!;
      throw new NotRecomputed(`${calibration?.method} recalibration has no second implementation`);
    },
    acts(row): boolean {
      const {
        decision: { candidate },
        answer,
        confidence = 0,
      } = row;
      const gate = summary.gate?.candidates[candidate];
      if (!gate || gate.recalibrated || summary.gate!.guarantee.basis === 'cross-fit')
        throw new NotRecomputed("the gate's own recalibration or folds are not stored");
      if (answer === undefined) return false;
      const { shortcut } = gate.policy;
      if (shortcut)
        return riskScoreOf(row, shortcut.per_size, evidence) <= (shortcut.max_risk ?? -1);
      const { by_answer = {} } = gate.policy;
      const { act } = Object.hasOwn(by_answer, answer) ? by_answer[answer]! : gate.policy;
      return act !== null && confidence >= act;
    },
  };
}
