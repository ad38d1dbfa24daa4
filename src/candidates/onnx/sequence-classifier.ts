import { InputError, messageOf } from '../../core/support/errors.js';
import type { WithFields } from '../fields/fields-schema.js';
import { inWindow, stateWindow, type Window } from '../fields/token-window.js';
import { labelsOf } from './labels.js';
import { closingOnError, loadModel, type LoadedModel } from './runtime.js';
import { modelFiles, type ModelConfig, type ModelSetting } from './source.js';
import { batchesByLength, paddedInputs, pieceEncoder, type Tokens } from './tokens.js';

const BATCH_TOKENS = 1024;

interface Row {
  ids: number[];
  types?: number[];
}

/** Returns one logit per label for a text or a pair of texts. */
export interface SequenceClassifier {
  /** config.json. */
  config: Record<string, unknown>;
  encode(text: string): Tokens;
  pairs(): PairEncoder;
  /** In the order of the rows. */
  logits(rows: readonly Row[], signal?: AbortSignal): Promise<Float64Array[]>;
  close(): Promise<void>;
}

export async function loadSequenceClassifier(
  config: ModelConfig & WithFields & { max_tokens: number; threads?: number },
  setting: ModelSetting,
): Promise<SequenceClassifier> {
  const model = await loadModel(await modelFiles(config, setting), config.threads);
  const limit = Math.min(config.max_tokens, model.tokenLimit);
  // Quantised graphs scale activations over a whole batch: a logit would depend on its neighbours.
  const budget = config.dtype === 'fp32' ? BATCH_TOKENS : 1;
  const unfit = (error: unknown): never => {
    throw new InputError({
      message: `The model "${config.model}" cannot classify text: ${messageOf(error).trim()}`,
      hint: 'It must be exported for text classification, with its own config.json and tokenizer.',
    });
  };

  const window = stateWindow(config);
  const encode = pieceEncoder(model.tokenizer, limit);
  const classifier: SequenceClassifier = {
    config: model.config,
    encode(text) {
      const { pieces, truncated } = encode(text, window);
      return { ids: pieces[0]!, truncated };
    },
    pairs() {
      try {
        return pairEncoder(model, limit, window);
      } catch (error) {
        return unfit(error);
      }
    },
    async logits(rows, signal) {
      const logits = new Array<Float64Array>(rows.length);
      for (const batch of batchesByLength(
        rows.map(({ ids }) => ids.length),
        budget,
      )) {
        signal?.throwIfAborted();
        const scored = await runBatch(
          model,
          batch.map((index) => rows[index]!),
        ).catch(unfit);
        batch.forEach((index, row) => (logits[index] = scored[row]!));
      }
      return logits;
    },
    close: () => model.session.release(),
  };
  // A trial call detects a model of the wrong type early.
  await closingOnError(classifier, () => classifier.logits([classifier.encode('a')]));
  return classifier;
}

async function runBatch(model: LoadedModel, rows: readonly Row[]): Promise<Float64Array[]> {
  const { session, config } = model;
  if (!session.outputNames.includes('logits')) {
    throw new Error(`it gives ${session.outputNames.join(', ')}, not logits.`);
  }
  const inputs = paddedInputs(
    model,
    rows.map(({ ids }) => ids),
    rows.map(({ types }) => types ?? []),
  );
  const { data, dims } = (await session.run(inputs, ['logits'])).logits!;
  const count = labelsOf(config).length;
  if (!(data instanceof Float32Array) || dims.length !== 2 || dims[1] !== count) {
    throw new Error(
      `it does not give one float32 logit for each of the ${count} labels in config.json.`,
    );
  }
  if (!data.every(Number.isFinite)) throw new Error('its output is not finite.');
  return rows.map((_, row) => Float64Array.from(data.subarray(row * count, (row + 1) * count)));
}

export interface Pair {
  ids: number[];
  types: number[];
  truncated: boolean;
}

export interface PairEncoder {
  /** A text's tokens, without special ones. */
  tokens(text: string): number[];
  /** How many tokens of a first text fit beside this second one. */
  room(second: readonly number[]): number;
  /** Cuts the first text if need be, and never the second. */
  join(first: readonly number[], second: readonly number[]): Pair;
}

/** Reads the special tokens around a pair from a trial, so each text is tokenised only once. */
function pairEncoder(
  { tokenizer, config }: LoadedModel,
  limit: number,
  window: Window = 'head',
): PairEncoder {
  const tokens = (text: string): number[] => tokenizer.encode(text, { add_special_tokens: false });
  const bare = tokens('a');
  const trial = tokenizer('a', {
    text_pair: 'a',
    return_tensor: false,
    return_token_type_ids: true,
  });
  const frame = trial.input_ids;
  // RoBERTa has one token type, whatever its tokenizer says.
  const frameTypes =
    (config.type_vocab_size === 1 ? undefined : trial.token_type_ids) ?? frame.map(() => 0);
  const firstAt = frame.indexOf(bare[0]!);
  const secondAt = frame.indexOf(bare[0]!, firstAt + bare.length);
  if (firstAt < 0 || secondAt < 0) throw new Error('its tokenizer does not join pairs of texts.');

  const fill = (around: number[], first: readonly number[], second: readonly number[]): number[] =>
    around.toSpliced(secondAt, bare.length, ...second).toSpliced(firstAt, bare.length, ...first);
  const room = (second: readonly number[]): number =>
    limit - (frame.length - 2 * bare.length) - second.length;

  return {
    tokens,
    room,
    join(first, second) {
      const kept = inWindow(first, Math.max(0, room(second)), window);
      return {
        ids: fill(frame, kept, second),
        types: fill(
          frameTypes,
          kept.map(() => frameTypes[firstAt]!),
          second.map(() => frameTypes[secondAt]!),
        ),
        truncated: kept.length < first.length,
      };
    },
  };
}
