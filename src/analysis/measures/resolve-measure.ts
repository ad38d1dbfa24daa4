import type { Question } from '../../core/question.js';
import type { Problem } from '../../core/support/errors.js';
import { listSome, suggest } from '../../core/support/suggest.js';
import type { PointType } from '../../points/table.js';
import { measureSchema, type Measure } from '../../spec/sections/measure-schema.js';
import type { DeclaredProbe } from '../../spec/sections/probe-schema.js';
import { intervalProblems } from '../intervals/interval-choice.js';
import type { Metric } from '../metrics/metric.js';
import { metricParameters, METRICS } from '../metrics/table.js';

export interface MeasureContext {
  candidates: readonly string[];
  /** A question with no options has options that are not known yet. */
  questions: Record<string, Question>;
  hasCalibration: boolean;
  hasGroups: boolean;
  /** Whether the spec has a `calibration:` of its own. */
  recalibrates: boolean;
  /** A probe that failed validation is undefined. */
  probes?: Record<string, DeclaredProbe | undefined>;
  /** Absent if the spec has no point, and empty if the point failed validation. */
  point?: { type?: PointType; question?: string };
  /** Absent where the spec has no gate. */
  gate?: { question?: string };
}

/** Validates a measure. The paths of the problems are relative to it. */
export function measureProblems(measure: Measure, context: MeasureContext): Problem[] {
  const problems = candidateProblems(measure, context.candidates);
  const names = Object.keys(context.questions);
  const name = measure.question ?? (names.length === 1 ? names[0] : undefined);
  const question = name !== undefined && names.includes(name) ? context.questions[name] : undefined;
  if (name !== undefined && question === undefined) {
    problems.push(unknown('question', 'question', name, names));
  } else if (name === undefined && names.length > 1) {
    const hint = `Add "question:" with one of: ${listSome(names)}.`;
    problems.push({ path: [], message: 'The measure does not say which question it is on.', hint });
  }

  const metric = METRICS.get(measure.metric);
  if (metric === undefined) {
    return [unknown('metric', 'metric', measure.metric, [...METRICS.keys()]), ...problems];
  }
  problems.push(...parameterProblems(measure, metric, question), ...intervalProblems(measure));
  if (question !== undefined && !metric.questionTypes.includes(question.type)) {
    problems.push({
      path: ['metric'],
      message: `${measure.metric} does not apply to "${name}", which is a ${question.type} question.`,
      hint: `It takes a ${metric.questionTypes.join(' or ')} question.`,
    });
  }
  return [
    ...problems,
    ...undeclaredProblems(measure, context),
    ...probeMeasureProblems(measure, metric, context.probes ?? {}),
  ];
}

/** What a measure needs from the rest of the spec. */
function undeclaredProblems(measure: Measure, context: MeasureContext): Problem[] {
  const problems: Problem[] = [];
  const need = (key: keyof Measure, message: string, hint: string): void =>
    void problems.push({ path: [key], message, hint });
  if (measure.threshold_from === 'calibration' && !context.hasCalibration) {
    const hint = 'Declare one under "dataset:", such as "calibration: 0.1".';
    need('threshold_from', 'The dataset has no calibration split to take a threshold from.', hint);
  }
  if (measure.calibrated && !context.recalibrates) {
    const hint = 'Add "calibration: { method: temperature }".';
    need('calibrated', 'The spec declares no recalibration.', hint);
  }
  if (METRICS.get(measure.metric)!.gated) {
    const { gate } = context;
    if (!gate)
      need('metric', `${measure.metric} needs a gate.`, 'Add "gate: { max_error: 0.05 }".');
    else if (gate.question && measure.question && measure.question !== gate.question)
      need('question', `The gate is on "${gate.question}".`, 'Thresholds do not carry over.');
    if (measure.calibrated)
      need('calibrated', 'A gate recalibrates for itself.', 'Remove "calibrated:".');
  }
  const { points, ranks } = METRICS.get(measure.metric)!;
  if (points) {
    const { point, gate } = context;
    const hint = `Declare "point:" with the type ${points.join(' or ')}.`;
    if (!point || (point.type && !points.includes(point.type)))
      need('metric', `${measure.metric} needs its decision point.`, hint);
    else if (point.question && measure.question && measure.question !== point.question)
      need('question', `The point is on "${point.question}".`, 'Name that question.');
    if (gate && measure.calibrated)
      need('calibrated', 'A gate recalibrates for itself.', 'Remove "calibrated:".');
  }
  if (ranks && !context.hasGroups)
    need('metric', 'There are no groups to rank within.', 'Add "group: COLUMN" under "dataset:".');
  if (measure.average === 'groups' && !context.hasGroups)
    need('average', 'The dataset has no groups.', 'Add "group: COLUMN" under "dataset:".');
  return problems;
}

/** A measure that has no problems, with its question and its metric's defaults filled in. */
export function resolveMeasure(measure: Measure, questions: Record<string, Question>): Measure {
  const question = measure.question ?? Object.keys(questions)[0]!;
  const defaults = METRICS.get(measure.metric)!.defaults?.(questions[question]!.type) ?? {};
  const unset = Object.entries(defaults).filter(
    ([key]) => measure[key as keyof Measure] === undefined,
  );
  return { ...measure, question, ...Object.fromEntries(unset) };
}

function unknown(key: string, noun: string, typed: string, known: readonly string[]): Problem {
  return { path: [key], message: `Unknown ${noun} "${typed}".`, hint: suggest(typed, known) };
}

function candidateProblems(measure: Measure, candidates: readonly string[]): Problem[] {
  const problems: Problem[] = [];
  for (const key of ['of', 'minus', 'over', 'fallback'] as const) {
    const name = measure[key];
    if (name !== undefined && !candidates.includes(name)) {
      problems.push(unknown(key, 'candidate', name, candidates));
    }
  }
  if (measure.minus !== undefined && measure.over !== undefined) {
    problems.push({
      path: ['over'],
      message: 'A measure takes "minus" or "over", not both.',
      hint: 'Declare two measures.',
    });
  }
  return problems;
}

function parameterProblems(measure: Measure, metric: Metric, question?: Question): Problem[] {
  const problems: Problem[] = [];
  // If the question is unknown, a parameter is required only if every question type requires it.
  const types = question === undefined ? metric.questionTypes : [question.type];
  const { parameters = {} } = metric;
  const given: Record<string, unknown> = measure;
  for (const key of Object.keys(given)) {
    if (given[key] !== undefined && !Object.hasOwn(parameters, key))
      problems.push(...strayKeyProblems(key, measure.metric));
  }
  for (const [key, schema] of Object.entries(parameters)) {
    if (given[key] !== undefined) {
      for (const { message } of schema.safeParse(given[key]).error?.issues ?? [])
        problems.push({ path: [key], message: `"${key}" is not valid. ${message}.` });
    } else if (!types.some((type) => Object.hasOwn(metric.defaults?.(type) ?? {}, key))) {
      const message = `${measure.metric} needs "${key}".`;
      problems.push({ path: [], message, hint: `Add "${key}:" to the measure.` });
    }
  }
  const { option } = measure;
  const options = 'option' in parameters ? (question?.options ?? []) : [];
  if (option !== undefined && options.length > 0 && !options.includes(option)) {
    problems.push(unknown('option', 'option', option, options));
  }
  return problems;
}

/** Reports a key that is neither common to all measures nor a parameter of this metric. */
function strayKeyProblems(key: string, metric: string): Problem[] {
  const takers = [...METRICS].filter(([, { parameters = {} }]) => Object.hasOwn(parameters, key));
  if (takers.length > 0) {
    const hint = `Remove it. It is for ${takers.map(([name]) => name).join(', ')}.`;
    return [{ path: [key], message: `${metric} does not take "${key}".`, hint }];
  }
  const known = Object.keys({ ...measureSchema.shape, ...metricParameters() });
  return known.includes(key) ? [] : [unknown(key, 'key', key, known)];
}

/**
 * What is wrong with a measure's `probe` and `length`. A probe that failed validation is undefined.
 */
function probeMeasureProblems(
  { metric: name, probe: typed, length, question, threshold_from }: Measure,
  metric: Metric,
  probes: Record<string, DeclaredProbe | undefined>,
): Problem[] {
  const at = (key: string, message: string, hint?: string): Problem[] => [
    { path: [key], message, hint },
  ];
  if (typed === undefined) {
    if (metric.probed)
      return at('metric', `${name} needs a probe.`, 'Add "probe:" with a name from "probes:".');
    return length === undefined ? [] : at('length', '"length" is for a padding probe.');
  }
  if (!Object.hasOwn(probes, typed))
    return at('probe', `Unknown probe "${typed}".`, suggest(typed, Object.keys(probes)));
  const probe = probes[typed];
  if (probe === undefined) return [];
  if (metric.probed === 'injection' && probe.type !== 'injection')
    return at('probe', `${name} needs an injection probe.`);
  if (question !== undefined && probe.question !== undefined && question !== probe.question)
    return at('question', `The probe "${typed}" is on "${probe.question}".`);
  if (threshold_from === 'calibration') return at('probe', 'Calibration rows are not probed.');
  const lengths = probe.type === 'padding' ? probe.lengths : [];
  if (length === undefined || lengths.includes(length)) return [];
  return at('length', `The probe "${typed}" has no padding of length ${length}.`);
}
