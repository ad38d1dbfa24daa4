import {
  gateSchema,
  ranksByRisk,
  type DeclaredGate,
  type GateSettings,
} from '../../core/gate-schema.js';
import type { Question } from '../../core/question.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { compareText, type JsonObject } from '../../core/support/json.js';
import { listSome, suggest } from '../../core/support/suggest.js';
import { definitionOf, type PointType } from '../../points/table.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { shapeProblems } from '../../spec/shape-problems.js';

interface Known {
  candidates: readonly string[];
  /** A question with no options has options that are not known yet. */
  questions: Record<string, Question>;
  /** Absent if the spec has no point, and empty if its point has errors of its own. */
  point?: { type?: PointType; question?: string };
}

export function gateQuestion(gate: DeclaredGate, { questions }: Known): string | undefined {
  const names = Object.keys(questions);
  return gate.question ?? (names.length === 1 ? names[0] : undefined);
}

export function gateProblems(gate: DeclaredGate, known: Known): Problem[] {
  const problems: Problem[] = [];
  const check = (noun: string, typed: string, names: readonly string[], ...key: string[]): void => {
    if (names.includes(typed)) return;
    const message = `gate: unknown ${noun} "${typed}"`;
    problems.push({ path: ['gate', ...key], message, hint: suggest(typed, names) });
  };
  const [question, questions] = [gateQuestion(gate, known), Object.keys(known.questions)];
  if (question === undefined) {
    const hint = `Name one of: ${listSome(questions)}.`;
    problems.push({
      path: ['gate'],
      message: 'the gate does not say which question it is on',
      hint,
    });
  } else check('question', question, questions, 'question');

  for (const name of gate.candidates ?? [])
    check('candidate', name, known.candidates, 'candidates');
  if (gate.fallback !== undefined) check('candidate', gate.fallback, known.candidates, 'fallback');
  const options = known.questions[question ?? '']?.options ?? [];
  for (const option of options.length > 0 ? Object.keys(gate.error_costs ?? {}) : [])
    check('option', option, options, 'error_costs', option);
  if (ranksByRisk(gate)) problems.push(...harmProblems(gate, known));
  if (gate.reversible && gate.verifier === undefined) {
    problems.push({
      path: ['gate', 'reversible'],
      message: 'the gate names no verifier, so it will be exported with no act tier',
      hint: 'Add `verifier:` with what would catch a wrong decision.',
      warning: true,
    });
  }
  return problems;
}

function harmProblems(gate: DeclaredGate, known: Known): Problem[] {
  const { point } = known;
  const key = gate.max_stopped === undefined ? 'max_harm' : 'max_stopped';
  const path = ['gate', key];
  if (
    key === 'max_stopped' &&
    (!point || (point.type && !definitionOf({ type: point.type }).shortcut?.stopped))
  )
    return [
      {
        path,
        message: 'max_stopped needs an approval point',
        hint: 'Declare `point: { type: approval, shortcut: yes }`.',
      },
    ];
  if (key === 'max_stopped' && gate.max_error !== undefined)
    return [
      {
        path,
        message: 'max_stopped cannot be combined with max_error',
        hint: 'Use max_harm to limit what gets through.',
      },
    ];
  if (!point || (point.type && !definitionOf({ type: point.type }).shortcut)) {
    const message = 'max_harm needs a decision point with a shortcut';
    const hint =
      'Declare one, such as `point: { type: approval, shortcut: yes }`, or use max_error.';
    return [{ path, message, hint }];
  }
  const question = gateQuestion(gate, known);
  if (point.question !== undefined && question !== undefined && point.question !== question) {
    const message = `${key} is a limit at the point, which is on "${point.question}", but the gate is on "${question}"`;
    return [{ path, message, hint: 'Put both on one question, or use max_error.' }];
  }
  if (gate.error_costs === undefined) return [];
  const message = `error_costs has no effect beside ${key}`;
  return [{ path: ['gate', 'error_costs'], message, hint: 'Remove it.', warning: true }];
}

export function resolveGate(gate: DeclaredGate, known: Known): GateSettings {
  return {
    ...gate,
    question: gateQuestion(gate, known)!,
    candidates: [...new Set(gate.candidates ?? known.candidates)].sort(compareText),
    ...(gate.grid && { grid: [...new Set(gate.grid)].sort((a, b) => a - b) }),
  };
}

/** A model may act alone only if the decision can be undone and a verifier would catch a mistake. */
export function mayAct({ reversible, verifier }: DeclaredGate): boolean {
  return reversible && verifier !== undefined;
}

/** The locked gate with some settings replaced, as by the flags of `compare`. */
export function settingsWith(
  spec: ResolvedSpec,
  { threshold, ...overrides }: JsonObject,
  {
    max_error,
    max_harm,
    max_stopped,
  }: Pick<DeclaredGate, 'max_error' | 'max_harm' | 'max_stopped'>,
): GateSettings {
  // What was declared of one question says nothing of another.
  const other = overrides.question !== undefined && {
    max_harm: undefined,
    max_stopped: undefined,
    error_costs: undefined,
    reversible: false,
    verifier: undefined,
  };
  // A new limit replaces the locked limits of every kind.
  const limits = (overrides.max_error ?? overrides.max_harm ?? overrides.max_stopped) !==
    undefined && {
    max_error,
    max_harm,
    max_stopped,
    ...(ranksByRisk({ max_harm, max_stopped }) && { error_costs: undefined }),
  };
  const written = JSON.parse(
    JSON.stringify({ ...spec.gate, ...other, ...overrides, ...limits }),
  ) as JsonObject;
  const { problems } = shapeProblems(gateSchema, written);
  if (problems.length > 0) throw new InputError(problems);
  const gate = gateSchema.parse(written);
  const { questions, point } = spec;
  const known = { candidates: Object.keys(spec.candidates), questions, point };
  const faults = gateProblems(gate, known).filter(({ warning }) => !warning);
  if (faults.length > 0) throw new InputError(faults);
  if (threshold === undefined) return resolveGate(gate, known);
  if (typeof threshold !== 'number' || !(threshold >= 0) || threshold === Infinity)
    throw new InputError('The threshold must be a number of 0 or more.');
  return { ...resolveGate(gate, known), threshold };
}
