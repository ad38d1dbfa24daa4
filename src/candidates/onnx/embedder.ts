import { InputError, messageOf } from '../../core/support/errors.js';
import { hashJson } from '../../core/support/hash.js';
import type { WithFields } from '../fields/fields-schema.js';
import { stateWindow, type Window } from '../fields/token-window.js';
import { unitParts } from '../training/linear.js';
import type { EmbedderConfig, Pooling } from './embedder-fields.js';
import { closingOnError } from './runtime.js';
import { hashModelFiles, modelFiles, type ModelSetting } from './source.js';
import { checkpointStages, onnxStages } from './stages.js';
import { batchesByLength, pieceEncoder } from './tokens.js';

/** Raise it when the same files and settings would give other vectors, since caches use the key. */
const EMBEDDER_VERSION = 1;
const BATCH_TOKENS = 256;

/** Turns texts into vectors of length 1. A vector has a part for each of `layers`. */
export interface Embedder {
  /** A hash of the files and settings that decide the vectors. */
  key: string;
  /** How many numbers a vector has. */
  size: number;
  /** The size of a vector's first part, if that is layer 0, which takes almost no time to compute. */
  inputSize?: number;
  /**
   * Left out, the window is the one that the config's `fields` ask for. `isEnough` is shown the
   * vector of layer 0. If it returns true, no other layer is run, and that vector is returned.
   */
  embed(
    text: string,
    window?: Window,
    isEnough?: (vector: Float32Array) => boolean,
  ): Promise<{ vector: Float32Array; truncated: boolean }>;
  /** In the order of the texts. */
  embedAll(
    texts: readonly string[],
    onProgress?: (done: number) => void,
    window?: Window,
  ): Promise<Float32Array[]>;
  close(): Promise<void>;
}

export async function loadEmbedder(
  config: EmbedderConfig & WithFields,
  setting: ModelSetting,
): Promise<Embedder> {
  const { pooling = 'mean', prefix = '', max_pieces = 1, dtype, layers } = config;
  const usual = stateWindow(config);
  const files = await modelFiles(config, setting);
  const hashes = await hashModelFiles(files);
  const isCheckpoint = config.weights === 'safetensors';
  // Each layer is run once and in order, however the config lists them.
  const depths = [...new Set(layers)].sort((a, b) => a - b);
  const model = await (isCheckpoint ? checkpointStages : onnxStages)(files, {
    ...config,
    layers: layers && depths,
  });
  const limit = Math.min(config.max_tokens, model.tokenLimit);
  const encode = pieceEncoder(model.tokenizer, limit, max_pieces);
  // Where one scale covers a whole batch, a vector would depend on its neighbours.
  const budget = dtype === 'fp32' || (isCheckpoint && dtype !== 'int8') ? BATCH_TOKENS : 1;

  /** Gives each row's pooled vector after each stage. */
  async function* run(rows: number[][]): AsyncGenerator<Float32Array[], void> {
    try {
      for await (const { data, dims } of model.run(rows)) {
        if (!(data instanceof Float32Array) || dims.length !== 3)
          throw new Error('its output is not one float32 vector for each token.');
        const size = data.length / rows.length;
        yield rows.map((_, row) =>
          pooled(data.subarray(row * size, (row + 1) * size), dims[2]!, pooling),
        );
      }
    } catch (error) {
      throw new InputError({
        message: `The model "${config.model}" cannot embed text: ${messageOf(error).trim()}`,
        hint: 'It must be a text encoder exported for feature extraction, with its own tokenizer.',
      });
    }
  }

  const joined = (pieces: readonly Float32Array[]): Float32Array =>
    pieces.reduce((all, piece) =>
      all.map((value, at) =>
        pooling === 'max' ? Math.max(value, piece[at]!) : value + piece[at]!,
      ),
    );

  const arranged = (stages: readonly Float32Array[]): Float32Array =>
    unitParts(layers?.map((layer) => stages[depths.indexOf(layer)]!) ?? stages);

  const embed: Embedder['embed'] = async (text, window = usual, isEnough) => {
    const { pieces, truncated } = encode(text, window, prefix);
    const runs = pieces.map((ids) => run([ids]));
    const stages: Float32Array[] = [];
    do {
      const pooledPieces: Float32Array[] = [];
      for (const piece of runs) pooledPieces.push((await piece.next()).value![0]!);
      stages.push(joined(pooledPieces));
      const vector = isEnough && stages.length === 1 && unitParts(stages);
      if (vector && isEnough(vector)) return { vector, truncated };
    } while (stages.length < depths.length);
    return { vector: arranged(stages), truncated };
  };

  // A trial call gives the vector size, and detects a model of the wrong type early.
  const size = (await closingOnError(model, () => embed('a'))).vector.length;
  return {
    // A gate holds this key, so a setting is left out wherever it has its earliest value.
    key: hashJson({
      version: EMBEDDER_VERSION,
      hashes,
      pooling,
      prefix,
      limit,
      ...(isCheckpoint && {
        build: { quantised: dtype !== 'fp32', layers, singleText: dtype === 'int8' || undefined },
      }),
      ...(dtype === 'w8a8' && { dtype }),
      ...(max_pieces > 1 && { max_pieces }),
      ...(usual !== 'head' && { window: usual }),
    }),
    size,
    ...(depths.length > 1 && layers![0] === 0 && { inputSize: size / layers!.length }),
    embed,
    async embedAll(texts, onProgress, window = usual) {
      const encoded = texts.map((text) => encode(text, window, prefix).pieces);
      const rows = encoded.flat();
      const partsOf = new Map(rows.map((ids): [number[], Float32Array[]] => [ids, []]));
      let done = 0;
      for (const places of batchesByLength(
        rows.map((ids) => ids.length),
        budget,
        { padded: false },
      )) {
        const batch = places.map((place) => rows[place]!);
        for await (const stage of run(batch))
          batch.forEach((ids, row) => partsOf.get(ids)!.push(stage[row]!));
        done += batch.length;
        onProgress?.(Math.floor((done * texts.length) / rows.length));
      }
      return encoded.map((pieces) => {
        const each = pieces.map((ids) => partsOf.get(ids)!);
        return arranged(each[0]!.map((_, stage) => joined(each.map((parts) => parts[stage]!))));
      });
    },
    close: () => model.close(),
  };
}

/** Pools consecutive token vectors. For `mean` it gives the sum, which has the same direction. */
function pooled(vectors: Float32Array, size: number, pooling: Pooling): Float32Array {
  const result = pooling === 'last' ? vectors.slice(-size) : vectors.slice(0, size);
  for (let start = size; start < vectors.length; start += size) {
    if (pooling === 'mean') for (let at = 0; at < size; at++) result[at]! += vectors[start + at]!;
    if (pooling === 'max')
      for (let at = 0; at < size; at++) result[at] = Math.max(result[at]!, vectors[start + at]!);
  }
  if (!result.every(Number.isFinite)) throw new Error('its output is not finite.');
  return result;
}
