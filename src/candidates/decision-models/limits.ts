import type { Request } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import type { Question } from '../../core/question.js';
import type { Problem } from '../../core/support/errors.js';
import type { Outgoing } from '../remote/call-fault.js';
import { estimateTokens, mostCost, mostTokens, type Price } from '../remote/price.js';

export interface Limits {
  /** Whose limits they are, for messages. */
  of: string;
  options: number;
  levels: number;
  questions: number;
}

export function limitProblems(questions: readonly Question[], limits: Limits): Problem[] {
  const problems: Problem[] = [];
  if (questions.length > limits.questions) {
    problems.push({
      message: `there are ${questions.length} questions, but ${limits.of} takes ${limits.questions}`,
      hint: 'Divide them between specs.',
    });
  }
  for (const { name, type, options } of questions) {
    const noun = type === 'score' ? 'levels' : 'options';
    if (options.length <= limits[noun]) continue;
    problems.push({
      message: `question "${name}" has ${options.length} ${noun}, but ${limits.of} takes ${limits[noun]}`,
      hint: `Merge some ${noun}, or use another candidate.`,
    });
  }
  return problems;
}

export function stateJson(state: State): string {
  return typeof state === 'string' ? state : JSON.stringify(state);
}

/** Each option as a model reads it. */
export function optionTexts({ options, descriptions }: Question): string[] {
  return options.map((option, at) =>
    descriptions[at] ? `${option}: ${descriptions[at]}` : option,
  );
}

export function questionText(question: Question): string {
  return [question.instructions, ...optionTexts(question)].join('\n');
}

/** A server wraps each request in a prompt of its own, and bills that too. */
const WRAPPING_TOKENS = 300;

/** Estimates the tokens of one call, on the high side. */
export function estimateUsage(
  questions: readonly Question[],
  state: State,
): { input_tokens: number; output_tokens: number } {
  const asked = estimateTokens(questions.map(questionText).join('\n'));
  const options = questions.reduce((sum, question) => sum + question.options.length, 0);
  return {
    input_tokens: WRAPPING_TOKENS + estimateTokens(stateJson(state)) + asked + 4 * options,
    output_tokens: 10 * options,
  };
}

/** The bytes of a reply's keys and numbers for one option. */
const BYTES_AROUND_OPTION = 100;

/** A request with its largest cost. A server may read the state again for each further question. */
export function priced(
  json: string,
  { state, questions }: Pick<Request, 'state' | 'questions'>,
  price: Price | undefined,
): Outgoing {
  if (!price) return { json };
  const input = mostTokens(json) + (questions.length - 1) * mostTokens(stateJson(state));
  const options = questions.flatMap(optionTexts);
  const output = BYTES_AROUND_OPTION * options.length + Buffer.byteLength(options.join(''));
  return { json, maxCost: mostCost(price, input, output) };
}

const REQUEST_TOKENS = 64_000;
/** For the state and any one question. */
const PAIR_TOKENS = 32_000;

export function jevProblems(questions: readonly Question[], states: readonly State[]): Problem[] {
  return [
    ...limitProblems(questions, { of: 'Jev', options: 255, levels: 10, questions: Infinity }),
    ...tokenProblems(questions, states),
  ];
}

/** Jev's tokenizer is not public. The word count is a lower bound on tokens, and the estimate is high. */
function tokenProblems(questions: readonly Question[], states: readonly State[]): Problem[] {
  const itemsOver = (count: (text: string) => number): number => {
    const sizes = questions.map((question) => count(questionText(question)));
    const total = sizes.reduce((sum, size) => sum + size, 0);
    const room = Math.min(PAIR_TOKENS - Math.max(...sizes), REQUEST_TOKENS - total);
    return states.filter((state) => count(stateJson(state)) > room).length;
  };
  const maybe = itemsOver(estimateTokens);
  if (maybe === 0) return [];
  const surely = itemsOver((text) => text.match(/\S+/g)?.length ?? 0);
  return [
    {
      message:
        `${surely || maybe} of ${states.length} test items ${surely ? 'are' : 'may be'} over Jev's ` +
        `${PAIR_TOKENS} tokens for a state and one question, or ${REQUEST_TOKENS} in all`,
      hint: 'Shorten them: an item that is turned down counts as a miss.',
      warning: surely === 0,
    },
  ];
}
