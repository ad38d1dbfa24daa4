import type { CandidateContext } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import type { Problem } from '../../core/support/errors.js';
import { suggest } from '../../core/support/suggest.js';
import { aliasWarnings, isHosted, OPENAI } from '../remote/endpoint.js';
import { outputLimit, reasons, type ChatConfig } from './config.js';
import { PLACEHOLDERS, placeholdersIn, readTemplate } from './prompt.js';

/** The limits of OpenAI's strict schemas. */
const STRICT = { values: 1000, longEnum: 250, longEnumCharacters: 15_000 };
const MOST_HOSTED_LOGPROBS = 20;

export function chatProblems(config: ChatConfig, context: CandidateContext): Problem[] {
  return [
    ...aliasWarnings(config),
    ...limitProblems(config),
    ...confidenceProblems(config, context),
    ...schemaProblems(config, context.questions),
    ...promptProblems(config, context),
  ];
}

function at(key: keyof ChatConfig, message: string, hint: string, warning = false): Problem {
  return { path: [key], message, hint, ...(warning && { warning }) };
}

function limitProblems(config: ChatConfig): Problem[] {
  if (!config.price?.output || outputLimit(config) < Infinity) return [];
  const message = 'its replies are paid for and have no limit, so their cost cannot be capped';
  return [at('extra_body', message, 'Give `max_tokens` there a positive number.')];
}

function confidenceProblems(config: ChatConfig, { questions }: CandidateContext): Problem[] {
  const { confidence, temperature, top_logprobs: listed = 0 } = config;
  const hosted = isHosted(config, OPENAI);
  const problems: Problem[] = [];
  if (confidence !== 'votes' && config.votes !== undefined)
    problems.push(at('votes', '`votes` would have no effect', 'Add `confidence: votes`.'));
  if (confidence !== 'logprobs' && listed > 0)
    problems.push(
      at('top_logprobs', '`top_logprobs` would have no effect', 'Add `confidence: logprobs`.'),
    );
  if (confidence === 'votes' && temperature === 0)
    problems.push(
      at('temperature', 'at temperature 0 the votes repeat one answer', 'Leave it out.'),
    );
  if (confidence === 'votes' && config.extra_body?.seed !== undefined)
    problems.push(
      at('extra_body', 'with a fixed seed the votes repeat one answer', 'Leave it out.'),
    );
  if (reasons(config) && (confidence === 'logprobs' || temperature !== null)) {
    const key = confidence === 'logprobs' ? 'confidence' : 'temperature';
    const message = "OpenAI's models refuse temperature and logprobs while they reason";
    problems.push(at(key, message, 'Leave these out, or set `reasoning_effort: none`.', !hosted));
  }
  if (hosted && listed > MOST_HOSTED_LOGPROBS)
    problems.push(
      at('top_logprobs', `OpenAI lists at most ${MOST_HOSTED_LOGPROBS} tokens`, 'Leave it out.'),
    );
  for (const { name, options } of confidence === 'logprobs' ? questions : []) {
    if (options.length <= listed) continue;
    const message = `${listed} logprobs are no distribution over the ${options.length} options of "${name}"`;
    const hint = 'Expect only the probability of each answer, which nll and brier cannot use.';
    problems.push(at('confidence', message, hint, true));
  }
  return problems;
}

function schemaProblems(config: ChatConfig, questions: readonly Question[]): Problem[] {
  if (config.output !== 'json_schema') return [];
  const tooLong = ({ options }: Question): boolean =>
    options.length > STRICT.longEnum && options.join('').length > STRICT.longEnumCharacters;
  const values = questions.reduce((sum, { options }) => sum + options.length, 0);
  if (values <= STRICT.values && !questions.some(tooLong)) return [];
  const message =
    `OpenAI's strict schemas take ${STRICT.values} options in all, and ${STRICT.longEnumCharacters} ` +
    `characters in a question of over ${STRICT.longEnum} options`;
  return [at('output', message, 'Set `output: json_object`.', !isHosted(config, OPENAI))];
}

function promptProblems(config: ChatConfig, { folder, train }: CandidateContext): Problem[] {
  const key = config.prompt_file === undefined ? 'prompt' : 'prompt_file';
  if (key === 'prompt_file' && config.prompt !== undefined)
    return [at(key, 'it has both `prompt` and `prompt_file`', 'Keep one.')];
  const template = readTemplate(config, folder);
  const used = new Set(placeholdersIn(template));
  const problems = [...used]
    .filter((name) => !PLACEHOLDERS.includes(name))
    .map((name) =>
      at(key, `the prompt has an unknown placeholder {{${name}}}`, suggest(name, PLACEHOLDERS)),
    );
  if (!used.has('state'))
    problems.push(at(key, 'the prompt never shows the item', 'Add {{state}} to it.'));
  if (config.examples > 0 && !used.has('examples'))
    problems.push(at(key, 'the prompt never shows the examples', 'Add {{examples}} to it.'));
  if (config.examples === 0 && config.examples_from !== undefined)
    problems.push(
      at('examples_from', '`examples_from` would have no effect', 'Add `examples: 8`.'),
    );
  if (config.examples > train.length) {
    const message = `it asks for ${config.examples} examples, but train has ${train.length} rows`;
    problems.push(at('examples', message, 'Ask for fewer.'));
  }
  if (!used.has('format') && !/json/i.test(template)) {
    const message = 'the prompt does not ask for JSON';
    problems.push(at(key, message, 'Add {{format}} to it.', config.output !== 'json_object'));
  }
  return problems;
}
