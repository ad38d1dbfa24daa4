import { z } from 'zod';
import { optionTexts } from '../../candidates/decision-models/limits.js';
import type { State } from '../../core/item.js';
import { isRecord, type JsonObject } from '../../core/support/json.js';
import type { Gate, GateQuestion } from '../gate.js';
import { questionMismatch } from '../open-gate.js';
import { deeperThan, MAX_DEPTH } from '../plain-request.js';
import { unprocessable } from './access.js';

/** Every question is answered, so a small request could otherwise ask for a huge reply. */
const MAX_QUESTIONS = 64;

const requestSchema = z.object(
  {
    model: z.string().nullish(),
    state: z
      .custom<State>(
        (state) => typeof state === 'string' || isRecord(state) || Array.isArray(state),
        {
          error: 'it must be a text, an object or an array',
        },
      )
      .refine((state) => !deeperThan(MAX_DEPTH, state), `it is nested over ${MAX_DEPTH} deep`),
    questions: z.custom<Record<string, unknown>>(isRecord, {
      error: 'it must be an object from name to question',
    }),
  },
  { error: 'the body must be an object with "state" and "questions"' },
);

/** A gate whose point has no `size` ignores that key, as it does any unknown one. */
const sizedRequestSchema = requestSchema.extend({ size: z.number().min(0).optional() });
type Body = z.infer<typeof sizedRequestSchema>;

const description = z.string().nullish();
const instructions = z.string().nullish();

const questionSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('choice'),
    instructions,
    // `z.record` would drop an option named `__proto__`.
    criteria: z.custom<Record<string, unknown>>(isRecord, {
      error: 'it must be an object from option to description',
    }),
  }),
  z.object({ type: z.literal('score'), instructions, criteria: z.array(z.string()) }),
  z.object({
    type: z.literal('noul'),
    instructions,
    criteria: z.object({ true: description, false: description }).nullish(),
  }),
]);

export type JevQuestion = z.infer<typeof questionSchema>;

export interface JevRequest {
  state: State;
  /** Not part of Jev's protocol. A gate whose point has a `size` needs it. */
  size?: number;
  /** The gate's question, under each name that the client gave it. */
  questions: [name: string, question: JevQuestion][];
}

/** Checks the body of POST /v1/systemone. Its `model` is ignored, because a gate has only one. */
export function jevRequest(
  body: unknown,
  { question: own, point }: Pick<Gate, 'question' | 'point'>,
): JevRequest {
  const schema: z.ZodType<Body> = point?.size === undefined ? requestSchema : sizedRequestSchema;
  const { data, error } = schema.safeParse(body);
  if (error) throw unprocessable(error.issues[0]!.path, error.issues[0]!.message);
  const given = Object.entries(data.questions);
  if (given.length === 0 || given.length > MAX_QUESTIONS)
    throw unprocessable(['questions'], `it must hold from 1 to ${MAX_QUESTIONS} questions`);
  return {
    state: data.state,
    size: data.size,
    questions: given.map(([name, question]) => [name, matched(name, question, own)]),
  };
}

function matched(name: string, given: unknown, own: GateQuestion): JevQuestion {
  const refuse = (path: PropertyKey[], why: string, type?: string): Error =>
    unprocessable(
      ['questions', name, ...path],
      `${why}. This gate serves only ${JSON.stringify(servedQuestion(own))}`,
      type,
    );
  const { data: asked, error } = questionSchema.safeParse(given);
  if (error) throw refuse(error.issues[0]!.path, error.issues[0]!.message);
  const why =
    questionMismatch(own, {
      type: asked.type,
      instructions: asked.instructions ?? '',
      options: askedOptions(asked, own),
    }) ?? descriptionMismatch(asked, own);
  if (why !== undefined) throw refuse([], why, 'question_mismatch');
  return asked;
}

function askedOptions(asked: JevQuestion, own: GateQuestion): readonly string[] | undefined {
  if (asked.type === 'noul') return undefined;
  if (asked.type === 'score') {
    const described = optionTexts(own);
    return asked.criteria.map((text, at) =>
      text === described[at] || text === own.descriptions[at] ? own.options[at]! : text,
    );
  }
  // JavaScript reorders keys such as "10" and "2", in the client as well as here. The order sent
  // has no effect, because the model always sees the locked order.
  const place = new Map(own.options.map((option, at) => [option, at]));
  return Object.keys(asked.criteria).sort((a, b) => (place.get(a) ?? -1) - (place.get(b) ?? -1));
}

/** The model sees only the gate's descriptions. A client may leave them out, but not reword them. */
function descriptionMismatch(asked: JevQuestion, own: GateQuestion): string | undefined {
  if (asked.type === 'score') return undefined;
  const given =
    asked.type === 'noul'
      ? [asked.criteria?.false, asked.criteria?.true]
      : own.options.map((option) => asked.criteria[option]);
  const reworded = own.options.find(
    (_, at) => given[at] && own.descriptions[at] && given[at] !== own.descriptions[at],
  );
  if (reworded === undefined) return undefined;
  return `the option "${reworded}" is not described as it was when the gate was evaluated`;
}

/** The gate's question as a client sends it. */
export function servedQuestion(own: GateQuestion): JsonObject {
  const { type, instructions, options, descriptions } = own;
  if (type === 'score') return { type, instructions, criteria: optionTexts(own) };
  const keys = type === 'noul' ? ['false', 'true'] : options;
  if (type === 'noul' && !descriptions.some(Boolean)) return { type, instructions };
  const criteria = Object.fromEntries(keys.map((key, at) => [key, descriptions[at] ?? null]));
  return { type, instructions, criteria };
}
