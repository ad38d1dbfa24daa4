import type { Candidate, CandidateContext, Reply } from '../../core/candidate.js';
import { stateText } from '../../core/item.js';
import { localAnswer } from '../../core/local-answer.js';
import type { Question } from '../../core/question.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { readSettings } from '../onnx/runtime.js';
import {
  checkModel,
  folderAtHand,
  modelFolder,
  pinModel,
  type ModelConfig,
} from '../onnx/source.js';

/** Finds what in a model's config.json does not fit a study. */
type Inspect = (modelConfig: Record<string, unknown>) => Problem[];

/** Checks the files, and config.json where it can be had without the network. */
export async function checkAtHand(
  config: ModelConfig,
  context: CandidateContext,
  inspect: Inspect,
): Promise<Problem[]> {
  const problems = await checkModel(config, context);
  const folder = problems.length === 0 ? await folderAtHand(config, context) : undefined;
  return folder === undefined ? problems : inspect(await readSettings({ folder }, 'config.json'));
}

/** A hub model is first seen at lock time, and one that does not fit must not be locked. */
export async function pinChecked<Config extends ModelConfig>(
  config: Config,
  context: CandidateContext,
  inspect: Inspect,
): Promise<Config> {
  const pinned = await pinModel(config, context);
  const folder = await modelFolder(pinned, context);
  refuse(inspect(await readSettings({ folder }, 'config.json')), context);
  return pinned;
}

export function refuse(problems: readonly Problem[], { name }: CandidateContext): void {
  const errors = problems.filter(({ warning }) => !warning);
  if (errors.length === 0) return;
  throw new InputError(
    errors.map(({ message, hint }) => ({ message: `candidate "${name}": ${message}`, hint })),
  );
}

export interface Scored {
  distribution: ArrayLike<number>;
  truncated: boolean;
}

type Answerer = (question: Question) => Scored | Promise<Scored>;

/** Reads a state once, and returns a function that answers each question about it. */
export type Reader = (text: string, signal: AbortSignal) => Answerer | Promise<Answerer>;

/** The `decide` of a model that gives each question a whole distribution. */
export function deciding(read: Reader): Candidate['decide'] {
  return async ({ state, questions, signal }) => {
    const score = await read(stateText(state), signal);
    const reply: Reply = { answers: {} };
    for (const question of questions) {
      const { distribution, truncated } = await score(question);
      reply.answers[question.name] = localAnswer(question, distribution);
      if (truncated) reply.truncated = true;
    }
    return reply;
  };
}
