import { stateText } from '../../data/state-text.js';
import type { Question } from '../../spec/question.js';
import { sha256 } from '../../support/hash.js';
import type { Candidate, CandidateKind, Setting } from '../contract.js';
import { disclose } from '../remote/disclosure.js';
import { lacksKey, OPENAI, resolveEndpoint } from '../remote/endpoint.js';
import { openaiClient } from '../remote/openai-client.js';
import { chatProblems } from './check.js';
import { complete, type Completion } from './complete.js';
import { chatSchema, type ChatConfig } from './config.js';
import { estimateCost } from './estimate-cost.js';
import { drawExamples, examplesText, promptPieces, readTemplate } from './prompt.js';
import { replyReader } from './reply-reader.js';
import { requestBody } from './request-body.js';

/** All that a call needs and that does not depend on the item. */
interface Plan {
  pieces: string[];
  body: object;
  read: ReturnType<typeof replyReader>;
}

async function create(config: ChatConfig, setting: Setting): Promise<Candidate> {
  const endpoint = resolveEndpoint(config, OPENAI, setting);
  const { client, ...clientName } = await openaiClient(endpoint);
  const template = readTemplate(config, setting.folder);
  const examples = drawExamples(config.examples, setting);
  const planFor = (questions: readonly Question[]): Plan => ({
    pieces: promptPieces(template, config, questions, examplesText(examples, questions)),
    body: requestBody(config, questions),
    read: replyReader(config, questions),
  });
  // A request may ask fewer questions than the study has, or put their options in another order.
  const plans = new WeakMap([[setting.questions, planFor(setting.questions)]]);
  // A report is shared, so it names the training rows without showing them.
  const leftOut = examples.length > 0 ? `[${examples.length} training rows]\n\n` : '';

  return {
    async decide({ state, questions, signal }) {
      if (!plans.has(questions)) plans.set(questions, planFor(questions));
      const { pieces, body, read } = plans.get(questions)!;
      const messages = [{ role: 'user', content: pieces.join(stateText(state)) }];
      const completions: Completion[] = [];
      // One after another, since few servers take `n`, and `concurrency` bounds the calls in flight.
      while (completions.length < (config.votes ?? 1))
        completions.push(await complete(client, { ...body, messages }, signal));
      return read(completions);
    },
    details: {
      ...disclose(config, endpoint, clientName),
      confidence: config.confidence,
      ...(config.votes && { votes: config.votes }),
      output: config.output,
      temperature: config.temperature ?? "the server's",
      ...(config.reasoning_effort && { reasoning_effort: config.reasoning_effort }),
      prompt: promptPieces(template, config, setting.questions, leftOut).join('{{state}}'),
    },
  };
}

/** A language model behind any OpenAI-compatible chat endpoint. */
export const chat: CandidateKind<ChatConfig> = {
  schema: chatSchema,
  runs: 'remote',
  supervised: ({ examples }) => examples > 0,
  check: (config, setting) => Promise.resolve(chatProblems(config, setting)),
  lacks: (config, setting) => lacksKey(config, OPENAI, setting),
  estimateCost,
  inputs: (config, { folder }) =>
    Promise.resolve<Record<string, string>>(
      config.prompt_file === undefined ? {} : { prompt_file: sha256(readTemplate(config, folder)) },
    ),
  create,
};
