import type { Tensor } from 'onnxruntime-node';
import type { LoadedModel } from './runtime.js';
import { declaredInputs, padded } from './tokens.js';

const PAST = 'past_key_values.';
/** The graph gives a logit for every word at every token, so long passes cost much memory. */
export const PASS_TOKENS = 256;

/** What a decoder has read. It is never changed, so many continuations can share it. */
export interface Context {
  length: number;
  /** The keys and values of each layer, by input name, for a batch of one. */
  cache: Record<string, Tensor>;
  /** The logits of the next token. */
  next: Float32Array;
}

export function emptyContext({ ort, session, config }: LoadedModel): Context {
  const heads = Number(config.num_key_value_heads ?? config.num_attention_heads);
  const size = Number(
    config.head_dim ?? Number(config.hidden_size) / Number(config.num_attention_heads),
  );
  const cache: Context['cache'] = {};
  for (const input of session.inputMetadata) {
    if (!input.name.startsWith(PAST) || !input.isTensor) continue;
    if (input.type !== 'float32') throw new Error(`its cache is ${input.type}, not float32.`);
    const known = (axis: number, otherwise: number): number =>
      typeof input.shape[axis] === 'number' ? input.shape[axis] : otherwise;
    const dims = [1, known(1, heads), 0, known(3, size)];
    cache[input.name] = new ort.Tensor('float32', new Float32Array(0), dims);
  }
  if (Object.keys(cache).length === 0) throw new Error('it takes no past_key_values.');
  return { length: 0, cache, next: new Float32Array(0) };
}

export async function extend(
  model: LoadedModel,
  start: Context,
  ids: readonly number[],
  signal?: AbortSignal,
): Promise<Context> {
  const names = Object.keys(start.cache);
  const present = (name: string): string => name.replace(PAST, 'present.');
  let context = start;
  for (let at = 0; at < ids.length; at += PASS_TOKENS) {
    signal?.throwIfAborted();
    const row = ids.slice(at, at + PASS_TOKENS);
    const outputs = await model.session.run({
      ...tokenInputs(model, context.length, [row]),
      ...context.cache,
    });
    context = {
      length: context.length + row.length,
      cache: Object.fromEntries(names.map((name) => [name, outputs[present(name)]!])),
      next: logitsOf(outputs.logits, row.length)(0, row.length - 1).slice(),
    };
  }
  return context;
}

/**
 * Gives a function that reads up to `copies` rows at once, each after the same context. Its
 * result holds the logits that follow each token of each row.
 */
export function branching(
  model: LoadedModel,
  context: Context,
  copies: number,
): (rows: readonly number[][]) => Promise<(row: number, token: number) => Float32Array> {
  const layers = Object.entries(context.cache).map(([name, { data, dims }]) => {
    const one = data as Float32Array;
    const all = copies === 1 ? one : new Float32Array(one.length * copies);
    if (copies > 1) for (let copy = 0; copy < copies; copy++) all.set(one, copy * one.length);
    return { name, all, size: one.length, dims: dims.slice(1) };
  });
  return async (rows) => {
    const inputs = tokenInputs(model, context.length, rows);
    for (const { name, all, size, dims } of layers) {
      inputs[name] = new model.ort.Tensor('float32', all.subarray(0, size * rows.length), [
        rows.length,
        ...dims,
      ]);
    }
    const { logits } = await model.session.run(inputs, ['logits']);
    return logitsOf(logits, inputs.input_ids!.dims[1]!);
  };
}

/** No token sees those after it, so padding on the right needs no mask. */
function tokenInputs(
  model: LoadedModel,
  past: number,
  rows: readonly number[][],
): Record<string, Tensor> {
  const width = Math.max(...rows.map((ids) => ids.length));
  const positions = Array.from({ length: width }, (_, at) => past + at);
  return declaredInputs(model, {
    input_ids: padded(model, rows, width, 0),
    attention_mask: padded(
      model,
      rows.map(() => []),
      past + width,
      1,
    ),
    position_ids: padded(
      model,
      rows.map(() => positions),
      width,
      0,
    ),
    use_cache_branch: new model.ort.Tensor('bool', [past > 0], [1]),
  });
}

function logitsOf(
  logits: Tensor | undefined,
  width: number,
): (row: number, token: number) => Float32Array {
  const data = logits?.data;
  if (!(data instanceof Float32Array) || logits?.dims.length !== 3 || logits.dims[1] !== width) {
    throw new Error('it does not give float32 logits for each token.');
  }
  const words = logits.dims[2]!;
  return (row, token) =>
    data.subarray((row * width + token) * words, (row * width + token + 1) * words);
}
