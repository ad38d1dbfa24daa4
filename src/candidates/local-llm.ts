import { z } from 'zod';
import type { CandidateKind } from '../core/candidate.js';
import { collecting } from '../core/support/errors.js';
import { deciding } from './local/checked-model.js';
import { likelihoodScorer, type QuestionScorer } from './local/likelihood.js';
import { chatModelFiles } from './onnx/chat-template.js';
import { embedderFields } from './onnx/embedder-fields.js';
import { loadLanguageModel } from './onnx/language-model.js';
import { closingOnError } from './onnx/runtime.js';
import {
  checkModel,
  folderAtHand,
  hashModelFiles,
  modelFields,
  packModel,
  pinModel,
} from './onnx/source.js';

/** The state comes after the options, so that a long list of them is read only once. */
const DEFAULT_PROMPT = `Read the text and answer the question with one of these options:
{options}

Text: {state}

Question: {instructions}
Reply with the option only.`;

const schema = z.strictObject({
  kind: z.literal('local-llm'),
  ...modelFields,
  prompt: z
    .string()
    .regex(/\{state\}/, 'it must hold {state}')
    .default(DEFAULT_PROMPT)
    .describe("The user's message, with {state}, {instructions} and {options} filled in."),
  system: z.string().optional().describe("A system message. Left out, the chat template's own."),
  max_tokens: embedderFields.max_tokens
    .unwrap()
    .default(2048)
    .describe("Of prompt and answer, capped at the model's own limit. Only the state is cut."),
  threads: embedderFields.threads,
});

export type LocalLlmConfig = z.infer<typeof schema>;

/** An instruct model that generates no text. Each option is scored by its likelihood as the reply. */
export const localLlm: CandidateKind<LocalLlmConfig> = {
  schema,
  runs: 'local',
  pathKeys: ['model'],
  pack: packModel,
  packages: ['onnxruntime-node'],
  async check(config, setting) {
    const problems = await checkModel(config, setting);
    if (
      problems.length === 0 &&
      config.revision === undefined &&
      (await folderAtHand(config, setting))
    ) {
      await collecting(problems, () => chatModelFiles(config, setting));
    }
    return problems;
  },
  pin: pinModel,
  inputs: async (config, setting) => hashModelFiles(await chatModelFiles(config, setting)),
  async create(config, setting) {
    const { prompt, system } = config;
    const model = await loadLanguageModel(config, setting);
    const scorers = new Map<string, QuestionScorer>();
    await closingOnError(model, async () => {
      for (const question of setting.questions) {
        scorers.set(question.name, await likelihoodScorer(model, prompt, question));
      }
    });
    return {
      decide: deciding(
        (text, signal) =>
          ({ name }) =>
            scorers.get(name)!(text, signal),
      ),
      details: { prompt, ...(system !== undefined && { system }) },
      close: () => model.close(),
    };
  },
};
