import { declaredMeasures } from '../../analysis/measures/declared-measures.js';
import { resolveMeasure } from '../../analysis/measures/resolve-measure.js';
import type { MeasureResult } from '../../analysis/summary/summary.js';
import { tabulateDecisions } from '../../analysis/tabulate-decisions.js';
import { toReply } from '../../candidates/custom/to-reply.js';
import type { ModuleAnswer } from '../../candidates/custom/types.js';
import type { Item } from '../../core/item.js';
import type { LabelledQuestion } from '../../core/question.js';
import { InputError } from '../../core/support/errors.js';
import type { JsonObject } from '../../core/support/json.js';
import { mapValues } from '../../core/support/records.js';
import { suggest } from '../../core/support/suggest.js';
import { BASE_ARM } from '../../run/decision.js';
import { toDecisions } from '../../run/to-decisions.js';
import { resolveQuestion } from '../../spec/resolve-question.js';
import { SPEC_FORMAT, specSchema, type ResolvedSpec } from '../../spec/schema.js';
import { shapeProblems } from '../../spec/shape-problems.js';
import { allMeasureProblems } from '../study/claim-problems.js';
import type { SpecInput } from './write-spec.js';

const QUESTION = 'answer';

export interface ScoreInput extends Pick<SpecInput, 'measures' | 'intervals' | 'seed'> {
  question:
    | { type: 'choice'; options: readonly string[] }
    | { type: 'score'; levels: readonly string[] }
    | { type: 'noul' };
  /** The correct answer of each row. For a noul, a boolean, "yes" or "no". */
  labels: readonly (string | boolean)[];
  /** For each candidate, one answer per row, in any form that a `module` candidate may return. */
  answers: Record<string, readonly ModuleAnswer[]>;
  /** The group of each row. Intervals then allow for similar rows within a group. */
  groups?: readonly (string | number)[];
}

export interface Scores {
  /** Without `measures` in the input, this holds each candidate's accuracy under its name. */
  measures: Record<string, MeasureResult>;
  /** The answers that were missing or invalid. They are scored as failures, as in a run. */
  failures: { candidate: string; row: number; message: string }[];
}

/** Scores answers that are already in memory, with the metrics and intervals that a run uses. */
export async function scoreAnswers(input: ScoreInput): Promise<Scores> {
  checkLengths(input);
  const spec = specOf(input);
  const question = spec.questions[QUESTION]!;
  const test = itemsOf(input, question);
  const decisions = Object.entries(input.answers).flatMap(([candidate, answers]) =>
    test.flatMap(({ id }, row) => {
      const call = { candidate, item: id, split: 'test', repeat: 0, arm: BASE_ARM } as const;
      const reply = toReply({ [QUESTION]: answers[row] }, [question]);
      return toDecisions(call, [question], reply, undefined);
    }),
  );
  const dataset = { train: [], calibration: [], test };
  const decisionTable = await tabulateDecisions(spec, dataset, decisions);
  return {
    measures: declaredMeasures({ spec, dataset, decisionTable }),
    failures: decisions
      .filter(({ failure }) => failure !== undefined)
      .map(({ candidate, item, message }) => ({ candidate, row: Number(item), message: message! })),
  };
}

function checkLengths({ labels, answers, groups }: ScoreInput): void {
  if (!Array.isArray(labels) || labels.length === 0)
    throw new InputError('labels must be an array with at least one row.');
  const columns = Object.entries(answers ?? {}).map(([name, values]): [string, unknown] => [
    `answers.${name}`,
    values,
  ]);
  if (columns.length === 0) throw new InputError('answers must hold at least one candidate.');
  if (groups !== undefined) columns.push(['groups', groups]);
  for (const [name, values] of columns) {
    if (!Array.isArray(values) || values.length !== labels.length)
      throw new InputError(
        `${name} must be an array of ${labels.length} rows, one for each label.`,
      );
  }
}

/** The spec of a run in which every candidate's answers were recorded. */
function specOf({
  question,
  answers,
  groups,
  measures,
  intervals,
  seed,
}: ScoreInput): ResolvedSpec {
  const written = {
    prereg: SPEC_FORMAT,
    id: 'scores',
    seed,
    intervals,
    dataset: groups ? { group: 'group' } : {},
    questions: { [QUESTION]: { ...question, instructions: QUESTION, label: 'label' } },
    candidates: mapValues(answers, () => ({ kind: 'recorded', file: 'memory' })),
    measures: measures ?? mapValues(answers, (_, name) => ({ metric: 'accuracy', of: name })),
  } as JsonObject;
  const { problems } = shapeProblems(specSchema, written);
  if (problems.length > 0) throw new InputError(problems);
  const parsed = specSchema.parse(written);
  const resolved = resolveQuestion(QUESTION, parsed.questions![QUESTION]!);
  if (resolved.inferred) throw new InputError('A choice question must list its options.');
  const questions = { [QUESTION]: resolved };
  const context = {
    candidates: Object.keys(answers),
    questions,
    hasGroups: groups !== undefined,
    hasCalibration: false,
    recalibrates: false,
  };
  const errors = allMeasureProblems(written, context, undefined).filter(({ warning }) => !warning);
  for (const [name, { where }] of Object.entries(parsed.measures)) {
    const hint = 'Filter the arrays instead.';
    if (where)
      errors.push({ message: `measure "${name}": there are no columns for "where"`, hint });
  }
  if (errors.length > 0) throw new InputError(errors);
  return {
    ...parsed,
    title: parsed.id,
    questions,
    measures: mapValues(parsed.measures, (measure) => resolveMeasure(measure, questions)),
    gate: undefined,
    probes: undefined,
  };
}

function itemsOf({ labels, groups }: ScoreInput, { type, options }: LabelledQuestion): Item[] {
  const known = new Set(options);
  return Array.from(labels, (given, row): Item => {
    const isBoolean = type === 'noul' && typeof given === 'boolean';
    const label = isBoolean ? options[Number(given)]! : String(given);
    if (!known.has(label)) {
      const message = `labels[${row}] is "${label}", which is not an option`;
      throw new InputError({ message, hint: suggest(label, options) });
    }
    const group = groups?.[row];
    if (groups && typeof group !== 'string' && !Number.isFinite(group))
      throw new InputError(`groups[${row}] must be a string or a number.`);
    return {
      id: String(row),
      ...(groups && { group: String(group) }),
      state: '',
      labels: { [QUESTION]: label },
      cells: {},
    };
  });
}
