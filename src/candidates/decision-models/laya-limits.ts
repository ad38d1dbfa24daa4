import type { State } from '../../core/item.js';
import type { Question } from '../../core/question.js';
import type { Problem } from '../../core/support/errors.js';
import { estimateTokens } from '../remote/price.js';
import { limitProblems, optionTexts, stateJson } from './limits.js';

export const LAYA_CHECKPOINTS = ['english', 'multilingual', 'typed-decisions'];

interface LayaConfig {
  model: string;
  max_len?: number;
  head_max_len?: number;
  tournament?: boolean;
}

// From laya 0.4.15: serve.py answers 413 above the first two, and common.py cuts to the others.
const ALL_OPTIONS = 512;
const STATE_CHARACTERS = 50_000;
const OPTION_TOKENS = 48;
const INSTRUCTION_TOKENS = 16;
/** The window of the English checkpoint, assumed where the spec sets none. */
const WINDOW = { max_len: 512, head_max_len: 192 };

export function layaProblems(
  config: LayaConfig,
  questions: readonly Question[],
  states: readonly State[],
): Problem[] {
  const options = config.tournament ? 255 : 100;
  const problems = limitProblems(questions, { of: 'Laya', options, levels: 32, questions: 64 });
  const total = questions.reduce((sum, q) => sum + (q.type === 'noul' ? 0 : q.options.length), 0);
  if (total > ALL_OPTIONS) {
    problems.push({
      message: `the questions have ${total} options in all, but Laya takes ${ALL_OPTIONS}`,
      hint: 'Divide them between specs.',
    });
  }
  const long = states.filter((state) => [...stateJson(state)].length > STATE_CHARACTERS).length;
  if (long > 0) {
    problems.push({
      message: `${long} of ${states.length} test states are over Laya's ${STATE_CHARACTERS} characters`,
      hint: 'Shorten them.',
    });
  }
  if (!LAYA_CHECKPOINTS.includes(config.model)) {
    problems.push({
      message: `unless the server knows "${config.model}", Laya chooses a checkpoint for each item`,
      hint: `Name one of ${LAYA_CHECKPOINTS.join(', ')}.`,
      path: ['model'],
      warning: true,
    });
  }
  return problems.some(({ warning }) => !warning)
    ? problems
    : [...problems, ...windowProblems(config, questions, states)];
}

function windowProblems(
  config: LayaConfig,
  questions: readonly Question[],
  states: readonly State[],
): Problem[] {
  const { max_len = WINDOW.max_len, head_max_len = WINDOW.head_max_len } = config;
  if (head_max_len >= max_len) {
    return [
      {
        message: `head_max_len (${head_max_len}) leaves the state no room in max_len (${max_len})`,
        hint: 'Set max_len higher.',
      },
    ];
  }
  const problems: Problem[] = [];
  const warn = (message: string, hint: string): number =>
    problems.push({ message, hint, warning: true });
  let longestHead = 0;
  for (const question of questions) {
    const sizes = optionTexts(question).map(estimateTokens);
    // Each option has a marker token before it.
    const listed = sizes.reduce((sum, size) => sum + 1 + Math.min(size, OPTION_TOKENS), 0);
    const needed = listed + Math.max(INSTRUCTION_TOKENS, estimateTokens(question.instructions));
    const each = Math.max(4, Math.floor((head_max_len - INSTRUCTION_TOKENS) / sizes.length));
    const more = `Set head_max_len to about ${needed}, and max_len above that.`;
    longestHead = Math.max(longestHead, Math.min(needed, head_max_len));
    // A tournament shows the model a few options at a time.
    if (config.tournament && question.type === 'choice') continue;
    if (listed + INSTRUCTION_TOKENS > head_max_len && each <= OPTION_TOKENS)
      warn(`Laya may cut each option of "${question.name}" to ${each - 1} tokens`, more);
    else if (needed > head_max_len)
      warn(`Laya may cut the instructions of "${question.name}"`, more);
    else if (sizes.some((size) => size > OPTION_TOKENS))
      warn(
        `Laya may cut options of "${question.name}" to ${OPTION_TOKENS} tokens`,
        'Shorten them.',
      );
  }
  const cut = states.filter((state) => estimateTokens(stateJson(state)) > max_len - longestHead);
  if (cut.length > 0) {
    warn(
      `Laya may cut ${cut.length} of ${states.length} test states to fit ${max_len} tokens`,
      'Set max_len higher. The run counts the states that were cut.',
    );
  }
  return problems;
}
