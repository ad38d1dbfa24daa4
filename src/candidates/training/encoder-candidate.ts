import type { Answer, Candidate } from '../../core/candidate.js';
import { stateText, type State } from '../../core/item.js';
import type { Question } from '../../core/question.js';
import { InputError } from '../../core/support/errors.js';
import type { Embedder } from '../onnx/embedder.js';
import { answerer, headAnswerer, headDetails, type Answerer } from './answer-heads.js';
import { COSINE_SCALE, cosines, evidenceReader, nearness } from './blend/evidence.js';
import { weighted, type Blend } from './blend/fit-blend.js';
import { scopeOdds } from './blend/scope.js';
import { earlyAnswerer, earlyExitDetails } from './early-exit.js';
import { embedFields, vectorFeaturiser } from './field-vectors.js';
import type { EncoderModel } from './fit-encoder.js';
import { denseIndices } from './linear.js';

/** Closing the candidate closes the embedder. */
export function encoderCandidate(embedder: Embedder, model: EncoderModel): Candidate {
  if (model.embedder !== embedder.key) {
    throw new InputError({
      message: 'The heads were trained on another encoder, or with other settings.',
      hint: 'Use the same model files, pooling, prefix and max_tokens, or train again.',
    });
  }
  const { features, decide } = decider(embedder, model);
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

function decider(embedder: Embedder, model: EncoderModel): Decider {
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
  const answer: Answerer<Float32Array> = blends
    ? blendAnswerer(blends)
    : (values, questions) => answerRow({ indices, values }, questions);
  const answerEarly = early && earlyAnswerer(early);
  return {
    features,
    async decide(state, questions) {
      let answers: Record<string, Answer> | undefined;
      const isEnough =
        answerEarly &&
        ((vector: Float32Array): boolean =>
          (answers = answerEarly(vector, questions)) !== undefined);
      const { vector, truncated } = await embedder.embed(stateText(state), undefined, isEnough);
      return { answers: answers ?? answer(vector, questions), truncated };
    },
  };
}

function blendAnswerer(blends: readonly Blend[]): Answerer<Float32Array> {
  return answerer(
    blends.map((blend) => ({
      question: blend.question,
      options: blend.scope ? [...blend.options, blend.scope.option] : blend.options,
      score: scorer(blend),
    })),
  );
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
  const details = headDetails(blends)!;
  for (const { question, weights, scope } of blends) {
    details[`${question}.head_weight`] = Number(weights[0]!.toFixed(3));
    details[`${question}.neighbour_weight`] = Number(weights[1]!.toFixed(3));
    if (scope) details[`${question}.out_of_scope_rows`] = scope.memory.scales.length;
  }
  return details;
}
