import type { Candidate, CandidateContext } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import { localAnswer } from '../../core/local-answer.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { fieldText, fieldValues } from '../fields/field-values.js';
import type { Pair } from '../fields/pair-schema.js';
import { fieldWindow, inWindow } from '../fields/token-window.js';
import { loadEmbedder } from '../onnx/embedder.js';
import { noOrYes } from '../onnx/labels.js';
import { closingOnError } from '../onnx/runtime.js';
import { loadSequenceClassifier } from '../onnx/sequence-classifier.js';
import { cosine, softmax } from '../training/linear.js';
import type { ZeroShotConfig } from '../zero-shot.js';
import { deciding, refuse } from './checked-model.js';
import { headProblems } from './cross-encoder.js';
import { optionTexts, OTHERWISE } from './option-texts.js';

/** The cosine at which yes and no are even. It does not affect the ranking, and recalibration adjusts it. */
const EVEN_COSINE = 0.5;

interface Scorer {
  score(texts: Pair, signal: AbortSignal): Promise<{ logOdds: number; truncated: boolean }>;
  close: () => Promise<void>;
}

export function pairProblems(
  { method }: ZeroShotConfig,
  { questions }: CandidateContext,
): Problem[] {
  const path = ['pair'];
  if (method === 'nli')
    return [{ path, message: 'nli scores no pair', hint: 'Use similarity or reranker.' }];
  return questions
    .filter(({ type }) => type !== 'noul')
    .map(({ name }) => ({
      path,
      message: `the score of a pair can only answer a noul, which "${name}" is not`,
      hint: 'Ask a noul whose yes means that the two match, or remove `pair`.',
    }));
}

/** Answers yes as far as two fields of the state match. */
export async function pairCandidate(
  config: ZeroShotConfig,
  pair: Pair,
  context: CandidateContext,
): Promise<Candidate> {
  const { method } = config;
  const scorer = await (method === 'similarity' ? bySimilarity : byReranker)(config, pair, context);
  const textsIn = (state: State): Pair =>
    pair.map((field) => fieldText(fieldValues(state).get(field))) as Pair;
  return {
    async decide({ state, questions, signal }) {
      const { logOdds, truncated } = await scorer.score(textsIn(state), signal);
      const answers = Object.fromEntries(
        questions.map((question) => [question.name, localAnswer(question, noOrYes(logOdds))]),
      );
      return truncated ? { answers, truncated } : { answers };
    },
    details: { method, pair: pair.join(', ') },
    close: scorer.close,
  };
}

async function bySimilarity(
  config: ZeroShotConfig,
  pair: Pair,
  context: CandidateContext,
): Promise<Scorer> {
  const { prefix = '', option_prefix = prefix, scale } = config;
  const embedder = await loadEmbedder({ ...config, prefix: '' }, context);
  return {
    async score([query, document]) {
      const a = await embedder.embed(prefix + query, fieldWindow(config, pair[0]));
      const b = await embedder.embed(option_prefix + document, fieldWindow(config, pair[1]));
      const logOdds = scale * (cosine(a.vector, b.vector) - EVEN_COSINE);
      return { logOdds, truncated: a.truncated || b.truncated };
    },
    close: () => embedder.close(),
  };
}

async function byReranker(
  config: ZeroShotConfig,
  pair: Pair,
  context: CandidateContext,
): Promise<Scorer> {
  const model = await loadSequenceClassifier(config, context);
  return closingOnError(model, (): Scorer => {
    refuse(headProblems('reranker', model.config), context);
    const pairs = model.pairs();
    const room = pairs.room([]);
    return {
      async score(texts, signal) {
        const [query, document] = [pairs.tokens(texts[0]), pairs.tokens(texts[1])];
        // Each has half of the window, and whatever the other does not need.
        const forQuery = Math.max(Math.floor(room / 2), room - document.length);
        const first = inWindow(query, forQuery, fieldWindow(config, pair[0]));
        const second = inWindow(document, room - first.length, fieldWindow(config, pair[1]));
        const [logits] = await model.logits([pairs.join(first, second)], signal);
        return { logOdds: logits![0]!, truncated: query.length + document.length > room };
      },
      close: () => model.close(),
    };
  });
}

/** A softmax of the scaled cosines between the state and each option. */
export async function similarityCandidate(
  config: ZeroShotConfig,
  context: CandidateContext,
): Promise<Candidate> {
  const { prefix = '', option_prefix = prefix, scale } = config;
  const embedder = await loadEmbedder({ ...config, prefix: '' }, context);
  const options = new Map<string, Float32Array[]>();
  await closingOnError(embedder, async () => {
    for (const question of context.questions) {
      const texts = optionTexts(question);
      if (texts.length < question.options.length) texts.unshift(OTHERWISE);
      const vectors: Float32Array[] = [];
      for (const [at, text] of texts.entries()) {
        const { vector, truncated } = await embedder.embed(option_prefix + text);
        if (truncated) {
          throw new InputError({
            message: `candidate "${context.name}": the option "${question.options[at]}" of "${question.name}" is too long for the model`,
            hint: 'Shorten its description, or raise max_tokens.',
          });
        }
        vectors.push(vector);
      }
      options.set(question.name, vectors);
    }
  });

  return {
    decide: deciding(async (text) => {
      const { vector, truncated } = await embedder.embed(prefix + text);
      return ({ name }) => {
        const distribution = Float64Array.from(
          options.get(name)!,
          (option) => scale * option.reduce((sum, value, at) => sum + value * vector[at]!, 0),
        );
        softmax(distribution);
        return { distribution, truncated };
      };
    }),
    details: { method: 'similarity', scale },
    close: () => embedder.close(),
  };
}
