import type { Candidate, CandidateContext } from '../../core/candidate.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { labelsOf, noOrYes } from '../onnx/labels.js';
import { closingOnError } from '../onnx/runtime.js';
import { loadSequenceClassifier } from '../onnx/sequence-classifier.js';
import { softmax } from '../training/linear.js';
import type { ZeroShotConfig } from '../zero-shot.js';
import { deciding, refuse } from './checked-model.js';
import { optionTexts, statements } from './option-texts.js';

type Method = ZeroShotConfig['method'];

/** The indexes of the logits for and against a match. A missing one is -1. */
function sidesOf(method: Method, labels: readonly string[]): { pro: number; con?: number } {
  if (method === 'reranker') return { pro: labels.length === 1 ? 0 : -1 };
  const pro = labels.findIndex((label) => /^entail/i.test(label));
  const con =
    labels.length === 2 ? 1 - pro : labels.findIndex((label) => /^contradict/i.test(label));
  return { pro, con };
}

export function headProblems(method: Method, modelConfig: Record<string, unknown>): Problem[] {
  const labels = labelsOf(modelConfig);
  const { pro, con = 0 } = sidesOf(method, labels);
  if (method === 'similarity' || (pro >= 0 && con >= 0)) return [];
  const needed = method === 'nli' ? 'the labels entailment and contradiction' : 'one output';
  return [
    {
      path: ['model'],
      message: `the method ${method} needs a model with ${needed}, but this one has ${labels.join(', ')}`,
      hint: 'Check "method" and "model", and id2label in its config.json.',
    },
  ];
}

/** Reads the state together with each option, in an NLI model or a reranker. */
export async function crossEncoderCandidate(
  config: ZeroShotConfig,
  context: CandidateContext,
): Promise<Candidate> {
  const { method, template, score_template } = config;
  const model = await loadSequenceClassifier(config, context);
  return closingOnError(model, () => {
    refuse(headProblems(method, model.config), context);
    const { pro, con } = sidesOf(method, labelsOf(model.config));
    const pairs = model.pairs();
    const options = new Map<string, number[][]>();
    for (const question of context.questions) {
      const texts = method === 'nli' ? statements(question, config) : optionTexts(question);
      const rows = texts.map((text) => pairs.tokens(text));
      const long = rows.findIndex((ids) => pairs.room(ids) < 1);
      if (long >= 0) {
        throw new InputError({
          message: `candidate "${context.name}": in the question "${question.name}", "${texts[long]}" leaves no room for the state`,
          hint: 'Shorten it, or raise max_tokens.',
        });
      }
      options.set(question.name, rows);
    }

    return {
      decide: deciding((text, signal) => {
        const state = pairs.tokens(text);
        return async ({ name, type }) => {
          const rows = options.get(name)!.map((option) => pairs.join(state, option));
          const logits = await model.logits(rows, signal);
          const truncated = rows.some((row) => row.truncated);
          if (type === 'noul' && rows.length === 1) {
            const against = con === undefined ? 0 : logits[0]![con]!;
            return { distribution: noOrYes(logits[0]![pro]! - against), truncated };
          }
          const distribution = Float64Array.from(logits, (row) => row[pro]!);
          softmax(distribution);
          return { distribution, truncated };
        };
      }),
      details: { method, ...(method === 'nli' && { template, score_template }) },
      close: () => model.close(),
    };
  });
}
