import { z } from 'zod';
import type { CandidateKind } from '../core/candidate.js';
import { checkAtHand, deciding, pinChecked, refuse } from './local/checked-model.js';
import { labelProblems, readingOf } from './local/label-map.js';
import { embedderFields } from './onnx/embedder-fields.js';
import { closingOnError } from './onnx/runtime.js';
import { loadSequenceClassifier } from './onnx/sequence-classifier.js';
import { modelFields, modelInputs, packModel } from './onnx/source.js';

const schema = z.strictObject({
  kind: z.literal('classifier'),
  ...modelFields,
  labels: z
    .record(z.string(), z.union([z.string(), z.array(z.string())]))
    .default({})
    .describe(
      "From the model's labels to options. A label left out stands for the option of its name.",
    ),
  max_tokens: embedderFields.max_tokens.unwrap().default(512),
  threads: embedderFields.threads,
});

export type ClassifierConfig = z.infer<typeof schema>;

/** A sequence classifier that was fine-tuned elsewhere. */
export const classifier: CandidateKind<ClassifierConfig> = {
  schema,
  runs: 'local',
  pathKeys: ['model'],
  pack: packModel,
  packages: ['onnxruntime-node'],
  ignores: ['questions'],
  check: (config, setting) =>
    checkAtHand(config, setting, (found) => labelProblems(found, config.labels, setting.questions)),
  pin: (config, setting) =>
    pinChecked(config, setting, (found) => labelProblems(found, config.labels, setting.questions)),
  inputs: modelInputs,
  async create(config, setting) {
    const model = await loadSequenceClassifier(config, setting);
    const problems = labelProblems(model.config, config.labels, setting.questions);
    await closingOnError(model, () => refuse(problems, setting));
    const readings = new Map(
      setting.questions.map((question) => [
        question.name,
        readingOf(model.config, config.labels, question),
      ]),
    );
    return {
      decide: deciding(async (text) => {
        const { ids, truncated } = model.encode(text);
        const [logits] = await model.logits([{ ids }]);
        return ({ name }) => ({
          distribution: readings.get(name)!.distribution(logits!),
          truncated,
        });
      }),
      details:
        problems.length === 0
          ? undefined
          : { warning: problems.map(({ message }) => message).join('; ') },
      close: () => model.close(),
    };
  },
};
