import { join } from 'node:path';
import type { InferenceSession, Tensor } from 'onnxruntime-node';
import type { EmbedderConfig } from './embedder-fields.js';
import type { ModelFiles } from './layout.js';
import { loading, loadModel, loadParts, sessionOptions, type LoadedModel } from './runtime.js';
import { paddedInputs } from './tokens.js';

const TOKEN_OUTPUTS = ['last_hidden_state', 'token_embeddings'];

/** An encoder that runs in stages, so that a caller can stop after any. An ONNX file has one. */
export interface Stages extends Pick<LoadedModel, 'tokenizer' | 'tokenLimit'> {
  /** Gives the token vectors after each stage. The rows must be of one length. */
  run(rows: readonly number[][]): AsyncGenerator<Tensor, void>;
  close(): Promise<void>;
}

export async function onnxStages(files: ModelFiles, { threads }: EmbedderConfig): Promise<Stages> {
  const model = await loadModel(files, threads);
  const { outputNames } = model.session;
  const name = TOKEN_OUTPUTS.find((known) => outputNames.includes(known));
  return {
    ...model,
    async *run(rows) {
      if (name === undefined)
        throw new Error(`it gives ${outputNames.join(', ')}, not ${TOKEN_OUTPUTS.join(' or ')}.`);
      yield (await model.session.run(paddedInputs(model, rows), [name]))[name]!;
    },
    close: () => model.session.release(),
  };
}

/** Each stage ends at one of `layers`, which must rise. */
export async function checkpointStages(
  files: ModelFiles,
  { threads, dtype, layers }: EmbedderConfig,
): Promise<Stages> {
  const { ort, config, ...reading } = await loadParts(files);
  const { readCheckpoint } = await import('./checkpoint/encoder-graph.js');
  // A stage's threads would otherwise keep their cores busy while the next stage runs.
  const options = { ...sessionOptions(threads), extra: { session: { force_spinning_stop: '1' } } };
  const sessions: InferenceSession[] = [];
  const words = await loading(files, files.graph, async () => {
    const { words, graphs } = readCheckpoint(
      join(files.folder, files.graph),
      config,
      dtype,
      layers,
    );
    for (const graph of graphs) sessions.push(await ort.InferenceSession.create(graph(), options));
    return words;
  });
  const size = words.dims[1]!;
  return {
    ...reading,
    async *run(rows) {
      const [ids, shape] = [rows.flat(), [rows.length, rows[0]!.length]];
      if (Math.max(...ids) >= words.dims[0]!) throw new Error('it has no vector for some token.');
      const cells = new Float32Array(ids.length * size);
      ids.forEach((id, at) =>
        cells.set(words.values.subarray(id * size, (id + 1) * size), at * size),
      );
      const mask = sessions[0]!.inputNames.includes('attention_mask') && {
        attention_mask: new ort.Tensor(new BigInt64Array(ids.length).fill(1n), shape),
      };
      let vectors: Tensor = new ort.Tensor(cells, [...shape, size]);
      for (const stage of sessions)
        yield (vectors = (await stage.run({ vectors, ...mask })).token_embeddings!);
    },
    async close() {
      for (const stage of sessions) await stage.release();
    },
  };
}
