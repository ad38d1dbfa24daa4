import { resolve } from 'node:path';
import type {
  Candidate,
  CandidateContext,
  CandidateKind,
  Example,
  Reply,
  Request,
} from '../../core/candidate.js';
import { stateText, type State } from '../../core/item.js';
import type { Question } from '../../core/question.js';
import { pathOnDisk } from '../../core/support/files.js';
import { sha256 } from '../../core/support/hash.js';
import { remoteCall, type Outgoing } from '../remote/call-fault.js';
import { disclose, lacksKey, OPENAI, resolveEndpoint, secretsOf } from '../remote/endpoint.js';
import { costOf, estimateTokens, mostCost, mostTokens } from '../remote/price.js';
import { fromBytes, toBytes } from '../training/saved.js';
import { chatProblems } from './check.js';
import { complete, completionSchema, requestBody, type Completion } from './complete.js';
import { chatSchema, outputLimit, reasons, type ChatConfig } from './config.js';
import { drawExamples, examplePool, nearestExamples } from './examples.js';
import { examplesText, promptPieces, readTemplate } from './prompt.js';
import { replyReader } from './reply-reader.js';

/** The keys, punctuation and confidence around one answer. */
const TOKENS_AROUND_ANSWER = 20;

interface Counts {
  config: ChatConfig;
  input: number;
  output: number;
  /** How often the prompt shows the item. */
  states: number;
}

/** Caches the part of the estimate that is the same for every item. */
const counted = new WeakMap<CandidateContext, Counts>();

export function estimateCost(
  config: ChatConfig,
  context: CandidateContext,
  state: State,
): number | undefined {
  if (config.price === undefined) return undefined;
  if (counted.get(context)?.config !== config) counted.set(context, count(config, context));
  const { input, output, states } = counted.get(context)!;
  const replies = config.votes ?? 1;
  return costOf(config.price, {
    input_tokens: replies * (input + states * estimateTokens(stateText(state))),
    output_tokens: replies * output,
  });
}

function count(config: ChatConfig, context: CandidateContext): Counts {
  const { questions, folder } = context;
  const examples = examplesText(drawExamples(config.examples, context), questions);
  const pieces = promptPieces(readTemplate(config, folder), config, questions, examples);
  const answers = questions.reduce(
    (sum, { options }) => sum + TOKENS_AROUND_ANSWER + Math.max(...options.map(estimateTokens)),
    0,
  );
  return {
    config,
    // The schema is billed as input too.
    input: estimateTokens(pieces.join('') + JSON.stringify(requestBody(config, questions))),
    // The length of the reasoning is unknown, so assume that it reaches `max_tokens`.
    output: reasons(config) ? config.max_tokens! : answers,
    states: pieces.length - 1,
  };
}

const SAVED_FORMAT = 1;

/** All that a call needs and that does not depend on the item. */
interface Plan {
  piecesFor: (state: State) => string[];
  /** The request's JSON up to its messages. With many options, the schema in it is long. */
  head: string;
  read: ReturnType<typeof replyReader>;
}

/** One item's request, and the reader of its replies. */
interface Prepared {
  outgoing: Outgoing;
  read: (completions: readonly Completion[]) => Reply;
}

async function create(
  config: ChatConfig,
  context: CandidateContext,
  pool: readonly Example[],
): Promise<Candidate> {
  const endpoint = resolveEndpoint(config, OPENAI, context);
  const call = await remoteCall(endpoint, '/chat/completions', completionSchema, config.price);
  const template = readTemplate(config, context.folder);
  const nearest = config.examples_from === 'nearest' && nearestExamples(pool, config.examples);
  const planFor = (questions: readonly Question[]): Plan => {
    const showing = (examples: readonly Example[]): string[] =>
      promptPieces(template, config, questions, examplesText(examples, questions));
    const fixed = nearest ? [] : showing(pool);
    return {
      piecesFor: (state) => (nearest ? showing(nearest(state)) : fixed),
      head: JSON.stringify(requestBody(config, questions)).slice(0, -1),
      read: replyReader(config, questions),
    };
  };
  // A request may ask fewer questions than the study has, or put their options in another order.
  const plans = new WeakMap([[context.questions, planFor(context.questions)]]);
  // A report is shared, so it names the training rows without showing them.
  const leftOut =
    pool.length > 0 ? `[${config.examples} ${nearest ? 'nearest ' : ''}training rows]\n\n` : '';

  const { price, votes = 1 } = config;
  const mostOutput = price?.output ? outputLimit(config) : 0;

  function prepare({ state, questions }: Omit<Request, 'signal'>): Prepared {
    if (!plans.has(questions)) plans.set(questions, planFor(questions));
    const { piecesFor, head, read } = plans.get(questions)!;
    const content = piecesFor(state).join(stateText(state));
    const json = `${head},"messages":[{"role":"user","content":${JSON.stringify(content)}}]}`;
    const maxCost = price && mostCost(price, mostTokens(json), mostOutput);
    return { outgoing: { json, maxCost }, read: (completions) => read(completions, content) };
  }

  return {
    async decide(request) {
      const { outgoing, read } = prepare(request);
      const completions: Completion[] = [];
      // One after another, since few servers take `n`, and `concurrency` bounds the calls in flight.
      while (completions.length < votes)
        completions.push(await complete(call, outgoing, config, request));
      return read(completions);
    },
    maxCost: (request) => price && votes * prepare(request).outgoing.maxCost!,
    details: {
      ...disclose(config, endpoint),
      confidence: config.confidence,
      ...(config.votes && { votes: config.votes }),
      output: config.output,
      temperature: config.temperature ?? "the server's",
      ...(config.reasoning_effort && { reasoning_effort: config.reasoning_effort }),
      prompt: promptPieces(template, config, context.questions, leftOut).join('{{state}}'),
    },
  };
}

/** A language model behind any OpenAI-compatible chat endpoint. */
export const chat: CandidateKind<ChatConfig> = {
  schema: chatSchema,
  runs: 'remote',
  // A local server may name its model by a path.
  pathKeys: ['model', 'prompt_file'],
  supervised: ({ examples }) => examples > 0,
  check: (config, context) => Promise.resolve(chatProblems(config, context)),
  lacks: (config, context) => lacksKey(config, OPENAI, context),
  secrets: (config) => secretsOf(config, OPENAI),
  estimateCost,
  inputs: (config, { folder }) =>
    Promise.resolve<Record<string, string>>(
      config.prompt_file === undefined ? {} : { prompt_file: sha256(readTemplate(config, folder)) },
    ),
  pack(config, { folder }) {
    if (config.prompt_file === undefined) return Promise.resolve({ config, files: new Map() });
    const prompt_file = 'prompt.txt';
    const files = new Map([[prompt_file, pathOnDisk(resolve(folder, config.prompt_file))]]);
    return Promise.resolve({ config: { ...config, prompt_file }, files });
  },
  create: (config, context) => create(config, context, examplePool(config, context)),
  save(config, context) {
    const pool = examplePool(config, context);
    const shows = config.examples_from === 'nearest' ? 'may show' : 'shows';
    const reveals = `the ${pool.length} training rows that the prompt ${shows}`;
    return Promise.resolve({ bytes: toBytes(SAVED_FORMAT, pool), reveals });
  },
  restore: (config, context, bytes) => create(config, context, fromBytes(SAVED_FORMAT, bytes)),
};
