import { InputError, messageOf } from '../../core/support/errors.js';
import { hashJson } from '../../core/support/hash.js';
import type { WithFields } from '../fields/fields-schema.js';
import { stateWindow, type Window } from '../fields/token-window.js';
import type { EmbedderConfig, Pooling } from './embedder-fields.js';
import { loadModel, loadSession, type LoadedModel } from './runtime.js';
import { hashModelFiles, modelFiles, type ModelSetting } from './source.js';
import { batchesByLength, paddedInputs, truncatingEncoder } from './tokens.js';

/** Raise it when the same files and settings would give other vectors, since caches use the key. */
const EMBEDDER_VERSION = 1;
const BATCH_TOKENS = 1024;
const TOKEN_OUTPUTS = ['last_hidden_state', 'token_embeddings'];

/** Turns texts into vectors of length 1. */
export interface Embedder {
  /** A hash of the files and settings that decide the vectors. */
  key: string;
  /** How many numbers a vector has. */
  size: number;
  /** Left out, the window is the one that the config's `fields` ask for. */
  embed(text: string, window?: Window): Promise<{ vector: Float32Array; truncated: boolean }>;
  /** In the order of the texts. */
  embedAll(
    texts: readonly string[],
    onProgress?: (done: number) => void,
    window?: Window,
  ): Promise<Float32Array[]>;
  /** Present if the vector starts with layer 0, which takes almost no time to compute. */
  inputLayer?: InputLayer;
  close(): Promise<void>;
}

export interface InputLayer {
  /** Its part of a whole vector, scaled to length 1. */
  partOf: (vector: Float32Array) => Float32Array;
  /** Loads a function that embeds a text with this layer, and with all layers on request. */
  load(): Promise<(text: string) => Promise<StagedEmbedding>>;
}

interface StagedEmbedding {
  vector: Float32Array;
  truncated: boolean;
  whole: () => Promise<Float32Array>;
}

export async function loadEmbedder(
  config: EmbedderConfig & WithFields,
  setting: ModelSetting,
): Promise<Embedder> {
  const { pooling = 'mean', prefix = '', layers = [] } = config;
  const usual = stateWindow(config);
  const files = await modelFiles(config, setting);
  const hashes = await hashModelFiles(files);
  const build =
    config.weights === 'safetensors'
      ? {
          quantised: config.dtype !== 'fp32',
          layers: config.layers,
          ...(config.dtype === 'int8' && { singleText: true as const }),
        }
      : undefined;
  const model = await loadModel(files, config.threads, build);
  const limit = Math.min(config.max_tokens, model.tokenLimit);
  const encode = truncatingEncoder(model.tokenizer, limit);
  // Quantised exports scale activations over a whole batch: a vector would depend on its neighbours.
  const budget = config.dtype === 'fp32' || (build && !build.singleText) ? BATCH_TOKENS : 1;

  const run = async (rows: number[][]): Promise<Float32Array[]> => {
    try {
      return await embedRows(model, rows, pooling, layers.length || 1);
    } catch (error) {
      throw new InputError({
        message: `The model "${config.model}" cannot embed text: ${messageOf(error).trim()}`,
        hint: 'It must be a text encoder exported for feature extraction, with its own tokenizer.',
      });
    }
  };

  // A trial call gives the vector size, and detects a model of the wrong type early.
  const [trial] = await run([encode('a').ids]).catch(async (error: unknown) => {
    await model.session.release();
    throw error;
  });

  const sessions = [model.session];
  const inputLayer: InputLayer = {
    partOf: (vector) => toUnitLength(vector.slice(0, vector.length / layers.length), 1),
    async load() {
      const session = await loadSession(files, model, 1, { ...build!, layers: [0] });
      sessions.push(session);
      const shallow = { ...model, session };
      return async (text) => {
        const { ids, truncated } = encode(text, usual, prefix);
        const [vector] = await embedRows(shallow, [ids], pooling, 1);
        return { vector: vector!, truncated, whole: async () => (await run([ids]))[0]! };
      };
    },
  };

  return {
    key: hashJson({
      version: EMBEDDER_VERSION,
      hashes,
      pooling,
      prefix,
      limit,
      ...(build && { build }),
      ...(usual !== 'head' && { window: usual }),
    }),
    size: trial!.length,
    async embed(text, window = usual) {
      const { ids, truncated } = encode(text, window, prefix);
      return { vector: (await run([ids]))[0]!, truncated };
    },
    async embedAll(texts, onProgress, window = usual) {
      const rows = texts.map((text) => encode(text, window, prefix).ids);
      const lengths = rows.map((ids) => ids.length);
      const vectors = new Array<Float32Array>(texts.length);
      let done = 0;
      for (const batch of batchesByLength(lengths, budget, { padded: false })) {
        const embedded = await run(batch.map((index) => rows[index]!));
        batch.forEach((index, row) => (vectors[index] = embedded[row]!));
        done += batch.length;
        onProgress?.(done);
      }
      return vectors;
    },
    ...(layers.length > 1 && layers[0] === 0 && { inputLayer }),
    async close() {
      for (const session of sessions) await session.release();
    },
  };
}

async function embedRows(
  model: LoadedModel,
  rows: number[][],
  pooling: Pooling,
  layers: number,
): Promise<Float32Array[]> {
  const { outputNames } = model.session;
  const name = TOKEN_OUTPUTS.find((known) => outputNames.includes(known));
  if (name === undefined) {
    throw new Error(`it gives ${outputNames.join(', ')}, not ${TOKEN_OUTPUTS.join(' or ')}.`);
  }
  const { data, dims } = (await model.session.run(paddedInputs(model, rows), [name]))[name]!;
  if (!(data instanceof Float32Array) || dims.length !== 3) {
    throw new Error(`${name} is not one float32 vector for each token.`);
  }
  const [, width, size] = dims as [number, number, number];
  return rows.map((ids, row) => {
    const start = row * width * size;
    return toUnitLength(
      pooled(data.subarray(start, start + ids.length * size), size, pooling),
      layers,
    );
  });
}

/** Pools consecutive token vectors. For `mean` it gives the sum, which has the same direction. */
function pooled(vectors: Float32Array, size: number, pooling: Pooling): Float32Array {
  const result = pooling === 'last' ? vectors.slice(-size) : vectors.slice(0, size);
  if (pooling === 'cls' || pooling === 'last') return result;
  for (let start = size; start < vectors.length; start += size) {
    if (pooling === 'mean') for (let at = 0; at < size; at++) result[at]! += vectors[start + at]!;
    else for (let at = 0; at < size; at++) result[at] = Math.max(result[at]!, vectors[start + at]!);
  }
  return result;
}

/** Scales a vector to length 1 in place, giving each layer's part an equal share. */
function toUnitLength(sum: Float32Array, layers: number): Float32Array {
  const size = sum.length;
  for (let start = 0; start < size; start += size / layers) {
    const part = sum.subarray(start, start + size / layers);
    const length = Math.sqrt(layers * part.reduce((total, value) => total + value * value, 0));
    if (!Number.isFinite(length)) throw new Error('its output is not finite.');
    if (length > 0) for (let at = 0; at < part.length; at++) part[at]! /= length;
  }
  return sum;
}
