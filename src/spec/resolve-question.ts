import { z } from 'zod';
import { NOUL_OPTIONS, type LabelledQuestion } from '../core/question.js';
import { InputError } from '../core/support/errors.js';
import { isRecord } from '../core/support/json.js';
import { MOST_OPTIONS } from '../core/support/limits.js';
import { namedMap } from '../core/support/named-map.js';

/** A question in full. Options that the data must supply are left empty. */
export function resolveQuestion(name: string, spec: QuestionSpec): LabelledQuestion {
  const common = { name, type: spec.type, instructions: spec.instructions, label: spec.label };
  if (spec.type === 'noul') {
    const descriptions = [spec.criteria?.no ?? null, spec.criteria?.yes ?? null];
    return { ...common, options: NOUL_OPTIONS, descriptions, positive: spec.positive };
  }
  const declared = spec.type === 'score' ? spec.levels : spec.options;
  const aliases = spec.type === 'choice' ? spec.aliases : undefined;
  if (declared === undefined && !aliases)
    return { ...common, options: [], descriptions: [], inferred: true };

  const key = spec.type === 'score' ? 'levels' : 'options';
  const refuse = (message: string, hint: string): never => {
    throw new InputError({
      path: ['questions', name, key],
      message: `question "${name}" ${message}`,
      hint,
    });
  };
  const entries = optionEntries(declared ?? []);
  if (entries.length > MOST_OPTIONS)
    refuse(`has over ${MOST_OPTIONS} ${key}`, 'Ask for a group first, and then within it.');
  const seen = new Set<string>();
  for (const [option] of entries) {
    if (option === '') refuse(`has an empty entry among its ${key}`, 'Remove it.');
    if (seen.has(option)) refuse(`lists "${option}" twice`, 'Remove one.');
    seen.add(option);
  }
  if (seen.size < 2) refuse(`needs at least two ${key}`, `Write ${key}: [first, second].`);
  for (const [alias, option] of Object.entries(aliases ?? {})) {
    if (!seen.has(option) || seen.has(alias))
      refuse(
        `cannot take "${alias}" for "${option}"`,
        'An alias leads from another spelling to an option.',
      );
  }
  const descriptions = entries.map(([, text]) => text);
  return { ...common, options: [...seen], descriptions, ...(aliases && { aliases }) };
}

function optionEntries(declared: OptionsSpec): [string, string | null][] {
  return [declared]
    .flat()
    .flatMap((entry): [string, string | null][] =>
      isRecord(entry) ? Object.entries(entry) : [[String(entry ?? '').trim(), null]],
    );
}

// An editor sees `010` and `no` as YAML does; by the time that they are checked here they are text.
const asTyped = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const described = namedMap(z.string().nullable());
const options = z.union([z.array(z.union([asTyped, described])), described]);

const common = {
  instructions: z.string().min(1).describe('The question, as every candidate is asked it.'),
  label: z.string().describe('The column that holds the right answer.'),
};

export const questionSchema = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('choice'),
    ...common,
    options: options
      .optional()
      .describe('A list, or a map from option to description. Left out: the labels, sorted.'),
    aliases: namedMap(z.string())
      .optional()
      .describe('Maps other spellings in the label column to options.'),
  }),
  z.strictObject({
    type: z.literal('score'),
    ...common,
    levels: options.describe('From low to high: a list, or a map from level to description.'),
  }),
  z.strictObject({
    type: z.literal('noul'),
    ...common,
    positive: z.string().optional().describe('The label that means yes; all others mean no.'),
    criteria: z
      .strictObject({ yes: z.string().optional(), no: z.string().optional() })
      .optional()
      .describe('What counts as yes, and what as no.'),
  }),
]);

export type QuestionSpec = z.infer<typeof questionSchema>;
export type OptionsSpec = z.infer<typeof options>;
