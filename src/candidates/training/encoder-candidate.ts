import type { Answer, Candidate } from '../../core/candidate.js';
import { stateText, type State } from '../../core/item.js';
import { localAnswer } from '../../core/local-answer.js';
import type { Question } from '../../core/question.js';
import { InputError } from '../../core/support/errors.js';
import type { Embedder } from '../onnx/embedder.js';
import { headAnswerer, headDetails } from './answer-heads.js';
import { COSINE_SCALE, cosines, evidenceReader, nearness } from './blend/evidence.js';
import { weighted, type Blend } from './blend/fit-blend.js';
import { scopeOdds } from './blend/scope.js';
import { earlyAnswerer, earlyExitDetails } from './early-exit.js';
import { embedFields, vectorFeaturiser } from './field-vectors.js';
import type { EncoderModel } from './fit-encoder.js';
import { denseIndices, softmax } from './linear.js';

/** Closing the candidate closes the embedder. */
export async function encoderCandidate(
  embedder: Embedder,
  model: EncoderModel,
): Promise<Candidate> {
  if (model.embedder !== embedder.key) {
    throw new InputError({
      message: 'The heads were trained on another encoder, or with other settings.',
      hint: 'Use the same model files, pooling, prefix and max_tokens, or train again.',
    });
  }
  const { features, decide } = await decider(embedder, model);
  return {
    async decide({ state, questions }) {
      const { answers, truncated } = await decide(state, questions);
      return truncated ? { answers, truncated } : { answers };
    },
    details: {
      features,
      ...headDetails(model.heads),
      ...blendDetails(model.blends ?? []),
      ...earlyExitDetails(model.early ?? []),
    },
    close: () => embedder.close(),
  };
}

interface Decider {
  features: number;
  decide: (
    state: State,
    questions: readonly Question[],
  ) => Promise<{ answers: Record<string, Answer>; truncated: boolean }>;
}

async function decider(embedder: Embedder, model: EncoderModel): Promise<Decider> {
  const { byField, heads, blends, early } = model;
  const answerRow = headAnswerer(heads);
  if (byField) {
    const { features, rowOf } = vectorFeaturiser(byField);
    return {
      features,
      async decide(state, questions) {
        const embedded = await embedFields(embedder, byField, state);
        return { answers: answerRow(rowOf(embedded), questions), truncated: embedded.truncated };
      },
    };
  }
  const features = embedder.size;
  const indices = denseIndices(features);
  const answer: ReturnType<typeof blendAnswerer> = blends
    ? blendAnswerer(blends)
    : (values, questions) => answerRow({ indices, values }, questions);
  if (!early) {
    return {
      features,
      async decide(state, questions) {
        const { vector, truncated } = await embedder.embed(stateText(state));
        return { answers: answer(vector, questions), truncated };
      },
    };
  }
  const answerEarly = earlyAnswerer(early);
  const embedInputLayer = await embedder.inputLayer!.load();
  return {
    features,
    async decide(state, questions) {
      const { vector, truncated, whole } = await embedInputLayer(stateText(state));
      const answers = answerEarly(vector, questions) ?? answer(await whole(), questions);
      return { answers, truncated };
    },
  };
}

/** Answers by option name, so a question may list its options in another order. */
function blendAnswerer(
  blends: readonly Blend[],
): (vector: Float32Array, questions: readonly Question[]) => Record<string, Answer> {
  const byQuestion = new Map(
    blends.map((blend) => {
      const options = blend.scope ? [...blend.options, blend.scope.option] : blend.options;
      const places = new Map(options.map((option, place) => [option, place]));
      return [blend.question, { places, score: scorer(blend) }];
    }),
  );
  const answer = (vector: Float32Array, question: Question): Answer => {
    const trained = byQuestion.get(question.name);
    const classes = question.options.map((option) => trained?.places.get(option) ?? -1);
    if (trained?.places.size !== classes.length || classes.includes(-1)) {
      throw new Error(`No head was trained for "${question.name}" with these options.`);
    }
    const probabilities = trained.score(vector);
    softmax(probabilities);
    return localAnswer(
      question,
      classes.map((k) => probabilities[k]!),
    );
  };
  return (vector, questions) =>
    Object.fromEntries(questions.map((question) => [question.name, answer(vector, question)]));
}

function scorer(blend: Blend): (vector: Float32Array) => Float64Array {
  const { scope, weights, neighbours } = blend;
  const read = evidenceReader(blend, blend);
  if (!scope) return (vector) => weighted(read(vector).terms, weights);
  const toOutside = cosines(scope.memory);
  return (vector) => {
    const { whitened, terms } = read(vector);
    const scores = weighted(terms, weights);
    const best = Math.max(...scores);
    const near = COSINE_SCALE * nearness(toOutside(whitened), neighbours);
    return Float64Array.of(...scores, best + scopeOdds(scope, { best, near }));
  };
}

function blendDetails(blends: readonly Blend[]): Candidate['details'] {
  const details: Candidate['details'] = {};
  for (const { question, c, held_out, converged, weights, scope } of blends) {
    details[`${question}.c`] = c;
    details[`${question}.held_out_rows`] = held_out;
    details[`${question}.converged`] = converged;
    details[`${question}.head_weight`] = Number(weights[0]!.toFixed(3));
    details[`${question}.neighbour_weight`] = Number(weights[1]!.toFixed(3));
    if (scope) details[`${question}.out_of_scope_rows`] = scope.memory.scales.length;
  }
  return details;
}
