import { z } from 'zod';
import type { Answer, Failure, Reply } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { serverText } from '../remote/call-fault.js';
import { readUsage } from '../remote/usage.js';
import {
  invalid,
  levelKeys,
  malformed,
  noulAnswer,
  optionAnswer,
  REFUSED,
  share,
} from './wire-answer.js';

export function decisionsQuestion(question: Question): object {
  const { type, name, instructions, options, descriptions } = question;
  const about = (at: number): string | undefined => descriptions[at] ?? undefined;
  if (type === 'choice') {
    const choices = options.map((value, at) => ({ value, description: about(at) }));
    return { type, name, instructions, choices };
  }
  if (type === 'score') {
    const levels = options.map((label, at) => ({ label, description: about(at) }));
    return { type, name, instructions, levels };
  }
  // A predicate has no field for criteria.
  const [no, yes] = descriptions;
  const lines = [instructions, yes && `Yes: ${yes}`, no && `No: ${no}`];
  return { type: 'predicate', name, instructions: lines.filter(Boolean).join('\n') };
}

/** Answers are read one by one, so that an invalid one does not fail the others. */
export const decisionsBody = z.object({
  model: z.string().transform(serverText).optional().catch(undefined),
  answers: z.array(z.looseObject({ name: z.string().nullish() })),
  usage: z.unknown().optional().transform(readUsage),
});

const confidence = share.nullish().transform((given) => given ?? undefined);

const pairs = (value: z.ZodType<string | number>): z.ZodType<(readonly [string, number])[]> =>
  z.array(
    z
      .object({ value, probability: share })
      .transform((entry) => [String(entry.value), entry.probability] as const),
  );

const wireAnswer = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('choice'),
    choice: z.string(),
    probabilities: pairs(z.string()),
    confidence,
  }),
  z.object({ type: z.literal('score'), probabilities: pairs(z.int()), confidence }),
  z.object({ type: z.literal('predicate'), probability: share }),
  z.object({ type: z.literal('refusal') }),
]);

export function decisionsReply(
  { model, answers, usage }: z.infer<typeof decisionsBody>,
  questions: readonly Question[],
): Reply {
  // An answer's position identifies its question only if no answer is missing.
  const inOrder = answers.length === questions.length && answers.every(({ name }) => !name);
  const entries = questions.flatMap((question, at): [string, Answer | Failure][] => {
    const given = inOrder ? [answers[at]] : answers.filter(({ name }) => name === question.name);
    if (given.length > 1) return [[question.name, invalid('the question has two answers')]];
    return given.map((answer) => [question.name, answerTo(question, answer)]);
  });
  return { answers: Object.fromEntries(entries), model, usage };
}

function answerTo({ type, options }: Question, given: unknown): Answer | Failure {
  const { data: answer, error } = wireAnswer.safeParse(given);
  if (error) return malformed(error);
  if (answer.type === 'refusal') return REFUSED;
  if (answer.type !== (type === 'noul' ? 'predicate' : type))
    return invalid(`a ${type} question got a ${answer.type} answer`);
  if (answer.type === 'predicate') return noulAnswer(answer.probability);
  if (answer.type === 'choice') return optionAnswer(options, answer);
  return optionAnswer(levelKeys(options), answer);
}
