import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Example } from '../../core/candidate.js';
import { stateText } from '../../core/item.js';
import type { Question } from '../../core/question.js';
import { pathOnDisk, unreadable } from '../../core/support/files.js';
import { decodeWhole } from '../../data/decode-text.js';
import type { ChatConfig } from './config.js';

export const PLACEHOLDERS = ['state', 'questions', 'format', 'examples'];
const PLACEHOLDER = /\{\{\s*([\w.-]+)\s*\}\}/;

/** Line endings are normalised, so that a checkout on Windows sends and locks the same prompt. */
export function readTemplate({ prompt, prompt_file }: ChatConfig, folder: string): string {
  if (prompt_file === undefined) return prompt!;
  const path = pathOnDisk(resolve(folder, prompt_file));
  let bytes: Buffer;
  try {
    bytes = readFileSync(path);
  } catch (error) {
    throw unreadable(path, error, 'Paths are relative to the spec.', prompt_file);
  }
  return decodeWhole(bytes, prompt_file);
}

export function placeholdersIn(template: string): string[] {
  return template.split(PLACEHOLDER).filter((_, at) => at % 2 === 1);
}

/**
 * The prompt as the pieces around each {{state}}, so that a call only joins them. What is filled
 * in is never searched again, so an item may itself hold braces.
 */
export function promptPieces(
  template: string,
  config: ChatConfig,
  questions: readonly Question[],
  examples: string,
): string[] {
  const fills: Record<string, string> = {
    questions: questions.map(questionText).join('\n\n'),
    format: formatText(config, questions),
    examples,
  };
  const pieces = [''];
  template.split(PLACEHOLDER).forEach((part, at) => {
    if (at % 2 === 1 && part === 'state') pieces.push('');
    else pieces[pieces.length - 1] += at % 2 === 1 ? fills[part]! : part;
  });
  return pieces;
}

function questionText({ name, type, instructions, options, descriptions }: Question): string {
  const lines = options.map((option, at) => {
    const description = descriptions[at];
    return `- ${JSON.stringify(option)}${description ? `: ${description}` : ''}`;
  });
  const heading = type === 'score' ? 'Options, from low to high:' : 'Options:';
  return [`Question ${JSON.stringify(name)}: ${instructions}`, heading, ...lines].join('\n');
}

function formatText({ confidence }: ChatConfig, questions: readonly Question[]): string {
  const stated = confidence === 'verbalized';
  const value = stated ? '{"answer": <option>, "confidence": <number>}' : '<option>';
  const fields = questions.map(({ name }) => `${JSON.stringify(name)}: ${value}`);
  const form = `Reply with JSON only, in this form: {${fields.join(', ')}}`;
  return stated
    ? `${form}\nThe confidence is the probability, from 0 to 1, that the answer is right.`
    : form;
}

/** Labels are shown as plain lines: a JSON reply would need a confidence, which the model would copy. */
export function examplesText(examples: readonly Example[], questions: readonly Question[]): string {
  return examples
    .map(({ state, labels }) => {
      const right = questions.map(({ name }) => `${name} is ${JSON.stringify(labels[name])}`);
      return `Example:\n${stateText(state)}\nRight answers: ${right.join('; ')}\n\n`;
    })
    .join('');
}
