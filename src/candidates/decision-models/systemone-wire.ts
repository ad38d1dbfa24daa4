import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Answer, Failure, Reply, Request } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { serverText } from '../remote/call-fault.js';
import { readUsage } from '../remote/usage.js';
import { optionTexts } from './limits.js';
import {
  invalid,
  keyed,
  levelKeys,
  malformed,
  noulAnswer,
  optionAnswer,
  REFUSED,
  share,
} from './wire-answer.js';

/** What goes into each request beside the state and the questions. */
interface Fields {
  model: string;
  max_len?: number;
  head_max_len?: number;
}

// Options are the keys of an object, and JavaScript sorts keys such as "10" and "2". Order sways
// answers, so each key starts with this mark until the request is JSON text.
const MARK = randomUUID();

/** The JSON text of a request to /v1/systemone. */
export function systemoneRequest(
  { state, questions }: Pick<Request, 'state' | 'questions'>,
  fields: Fields,
): string {
  const asked = questions.map((question) => [MARK + question.name, onWire(question)] as const);
  const body = { ...fields, state, questions: Object.fromEntries(asked) };
  return JSON.stringify(body).replaceAll(MARK, '');
}

function onWire(question: Question): object {
  const { type, instructions, options, descriptions } = question;
  if (type === 'score') return { type, instructions, criteria: optionTexts(question) };
  if (type === 'choice') {
    const criteria = options.map(
      (option, at) => [MARK + option, descriptions[at] ?? null] as const,
    );
    return { type, instructions, criteria: Object.fromEntries(criteria) };
  }
  const [no, yes] = descriptions;
  const criteria = no || yes ? { true: yes ?? undefined, false: no ?? undefined } : undefined;
  return { type, instructions, criteria };
}

const name = z.string().transform(serverText).optional().catch(undefined);

/** Answers are read one by one, so that an invalid one does not fail the others. */
export const systemoneBody = z.object({
  model: name,
  answers: keyed(z.unknown()),
  // `routing` and all of `usage` but its token counts are Laya's.
  routing: z.object({ model: name }).optional().catch(undefined),
  usage: z
    .looseObject({
      truncated: z.union([z.boolean(), z.number()]).optional().catch(undefined),
      state_tokens_dropped: z.number().optional().catch(undefined),
      options: keyed(z.object({ total: z.number(), distinct: z.number() }))
        .optional()
        .catch(undefined),
    })
    .catch({}),
});

const confidence = share.nullish().transform((given) => given ?? undefined);
const probabilities = keyed(share);

const wireAnswer = z.discriminatedUnion('type', [
  z.object({ type: z.literal('choice'), choice: z.string(), probabilities, confidence }),
  z.object({ type: z.literal('score'), probabilities, confidence }),
  z.object({ type: z.literal('noul'), noul: share, confidence }),
  z.object({ type: z.literal('refusal') }),
]);

export function systemoneReply(
  { model, answers, routing, usage }: z.infer<typeof systemoneBody>,
  questions: readonly Question[],
): Reply {
  const { truncated, state_tokens_dropped } = usage;
  const collisions = questions.flatMap(({ name }) => {
    const options = usage.options?.get(name);
    return options ? [{ name, ...options }] : [];
  });
  const checkpoint = routing?.model;
  const provider = {
    ...(checkpoint !== undefined && { checkpoint }),
    ...(truncated !== undefined && { state_truncated: Boolean(truncated) }),
    ...(state_tokens_dropped ? { state_tokens_dropped } : {}),
    ...(collisions.length > 0 && {
      options_lost: collisions.reduce((sum, { total, distinct }) => sum + total - distinct, 0),
    }),
  };
  const warnings = collisions.map(
    ({ name, total, distinct }) =>
      `only ${distinct} of the ${total} options of "${name}" differ once Laya has cut them`,
  );
  if (model === 'laya-rl-agent' && truncated === undefined)
    warnings.push('Laya did not say whether it cut the state; unset LAYA_JEV_STRICT on the server');
  return {
    answers: Object.fromEntries(
      questions
        .filter(({ name }) => answers.has(name))
        .map((question) => [question.name, answerTo(question, answers.get(question.name))]),
    ),
    // Laya gives one name for all of its checkpoints.
    model: checkpoint ?? model,
    usage: readUsage(usage),
    truncated: Boolean(truncated) || collisions.length > 0,
    warnings,
    provider: Object.keys(provider).length > 0 ? provider : undefined,
  };
}

function answerTo({ type, options }: Question, given: unknown): Answer | Failure {
  const { data: answer, error } = wireAnswer.safeParse(given);
  if (error) return malformed(error);
  if (answer.type === 'refusal') return REFUSED;
  if (answer.type !== type) return invalid(`a ${type} question got a ${answer.type} answer`);
  if (answer.type === 'noul') return noulAnswer(answer.noul, answer.confidence);
  return optionAnswer(type === 'score' ? levelKeys(options) : options, answer);
}
