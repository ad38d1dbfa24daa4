import type { Question } from '../../core/question.js';
import { InputError } from '../../core/support/errors.js';
import type { LanguageModel } from '../onnx/language-model.js';
import { softmax } from '../training/linear.js';
import type { Scored } from './checked-model.js';

/** The last tokens of the fixed prefix may merge with the state's, so they are not cached. */
const SEAM_TOKENS = 2;

export type QuestionScorer = (state: string, signal: AbortSignal) => Promise<Scored>;

/** Reads the part of the prompt that precedes the state, and gives a function that scores states. */
export async function likelihoodScorer(
  model: LanguageModel,
  prompt: string,
  question: Question,
): Promise<QuestionScorer> {
  const { chat } = model;
  const promptIds = (state: string): number[] => chat.prompt(fillPrompt(prompt, question, state));
  const spellings = question.options.flatMap((text, option) =>
    spellingsOf(text, question).map((spelling) => ({
      option,
      ids: chat.answer(fillPrompt(prompt, question, 'a'), spelling),
    })),
  );
  const answers = distinct(spellings, question);
  const room = model.limit - Math.max(...answers.map(({ ids }) => ids.length));
  const [one, other] = [promptIds('a'), promptIds('0')];
  if (one.length > room) {
    throw new InputError({
      message: `The prompt and answer of "${question.name}" need ${one.length + model.limit - room} tokens, but the limit is ${model.limit}.`,
      hint: 'Raise max_tokens, or shorten the prompt or the descriptions.',
    });
  }
  const shared = one.slice(
    0,
    Math.max(0, one.findIndex((id, at) => other[at] !== id) - SEAM_TOKENS),
  );
  const start = await model.read(shared);

  return async (state, signal) => {
    const { ids, truncated } = fitted(chat.quote(state), promptIds, room);
    const context = shared.every((id, at) => ids[at] === id)
      ? await model.read(ids.slice(shared.length), start, signal)
      : await model.read(ids, undefined, signal);
    const shares = Float64Array.from(
      await model.logLikelihoods(
        context,
        answers.map((answer) => answer.ids),
        signal,
      ),
    );
    softmax(shares);
    const distribution = new Float64Array(question.options.length);
    answers.forEach(({ option }, at) => (distribution[option]! += shares[at]!));
    // Rounding can take a sum past 1.
    return { distribution: distribution.map((probability) => Math.min(probability, 1)), truncated };
  };
}

/** Chat models tend to open with a capital, which would favour the options that have one. */
function spellingsOf(option: string, { options }: Question): string[] {
  const capitalised = option.replace(/^./u, (letter) => letter.toUpperCase());
  return options.includes(capitalised) ? [option] : [option, capitalised];
}

/** One pass, so that braces in a state or a description stay as they are. */
function fillPrompt(prompt: string, question: Question, state: string): string {
  const lines = question.options.map((option, at) => {
    const description = question.descriptions[at];
    return description ? `- ${option}: ${description}` : `- ${option}`;
  });
  const values = { state, instructions: question.instructions, options: lines.join('\n') };
  return prompt.replace(
    /\{(state|instructions|options)\}/g,
    (_, key: keyof typeof values) => values[key],
  );
}

function distinct<Answer extends { option: number; ids: number[] }>(
  answers: readonly Answer[],
  { name, options }: Question,
): Answer[] {
  const seen = new Map<string, Answer>();
  for (const answer of answers) {
    const twin = seen.get(answer.ids.join());
    if (twin && twin.option !== answer.option) {
      throw new InputError({
        message: `The model's tokenizer cannot tell "${options[twin.option]}" from "${options[answer.option]}" in "${name}".`,
        hint: 'Rename one of the options.',
      });
    }
    seen.set(answer.ids.join(), answer);
  }
  return [...seen.values()];
}

/** The prompt with as much of the state's start as fits, found by bisection. */
function fitted(
  state: string,
  promptIds: (state: string) => number[],
  room: number,
): { ids: number[]; truncated: boolean } {
  const ids = promptIds(state);
  if (ids.length <= room) return { ids, truncated: false };
  const characters = Array.from(state);
  const idsOf = (length: number): number[] => promptIds(characters.slice(0, length).join(''));
  let [fits, overflows] = [0, characters.length];
  while (overflows - fits > 1) {
    const middle = (fits + overflows) >> 1;
    if (idsOf(middle).length <= room) fits = middle;
    else overflows = middle;
  }
  return { ids: idsOf(fits), truncated: true };
}
