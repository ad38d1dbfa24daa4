import type { Answer, Candidate } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import type { Question } from '../../core/question.js';
import { stateText } from '../../core/state-text.js';
import { InputError } from '../../core/support/errors.js';
import type { Embedder } from '../onnx/embedder.js';
import { headAnswerer, headDetails } from './answer-heads.js';
import { blendAnswerer, blendDetails } from './blend/answer-blend.js';
import { earlyAnswerer, earlyExitDetails } from './early-exit.js';
import { embedFields, vectorFeaturiser } from './field-vectors.js';
import type { EncoderModel } from './fit-encoder.js';
import { denseIndices } from './linear.js';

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
