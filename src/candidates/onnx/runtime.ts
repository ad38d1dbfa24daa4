import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { PreTrainedTokenizer } from '@huggingface/transformers';
import type { InferenceSession } from 'onnxruntime-node';
import { InputError, messageOf } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
import type { GraphSettings } from './checkpoint/encoder-graph.js';
import type { ModelFiles } from './layout.js';

/** More threads than this do not speed up one short text. */
const MOST_DEFAULT_THREADS = 4;

/** A model in memory, whatever its task. */
export interface LoadedModel {
  ort: typeof import('onnxruntime-node');
  session: InferenceSession;
  tokenizer: PreTrainedTokenizer;
  /** config.json. */
  config: Record<string, unknown>;
  /** The most tokens that it takes; Infinity where its files do not say. */
  tokenLimit: number;
}

/** With `build`, the files hold a checkpoint, and the graph is written in memory. */
export async function loadModel(
  files: ModelFiles,
  threads?: number,
  build?: GraphSettings,
): Promise<LoadedModel> {
  const ort = await importOnnxRuntime();
  const config = await readSettings(files, 'config.json');
  const tokenizer = await loadTokenizer(files);
  const session = await loadSession(files, { ort, config }, threads, build);
  const limits = [tokenizer.model_max_length as unknown, config.max_position_embeddings].filter(
    (limit): limit is number => typeof limit === 'number' && limit > 0,
  );
  return { ort, session, tokenizer, config, tokenLimit: Math.min(...limits) };
}

export async function loadTokenizer(files: ModelFiles): Promise<PreTrainedTokenizer> {
  // Transformers.js imports ONNX Runtime too, whose telemetry must be turned off first.
  await importOnnxRuntime();
  const { PreTrainedTokenizer } = await import('@huggingface/transformers');
  const vocabulary = await readSettings(files, 'tokenizer.json');
  const settings = await readSettings(files, 'tokenizer_config.json');
  // from_pretrained would ask the hub about "main", even for a pinned and cached model.
  return loading(files, 'tokenizer.json', () => new PreTrainedTokenizer(vocabulary, settings));
}

export function loadSession(
  files: ModelFiles,
  { ort, config }: Pick<LoadedModel, 'ort' | 'config'>,
  threads?: number,
  build?: GraphSettings,
): Promise<InferenceSession> {
  return loading(files, files.graph, async () => {
    const path = join(files.folder, files.graph);
    const options = sessionOptions(threads);
    if (build === undefined) return ort.InferenceSession.create(path, options);
    const { encoderGraph } = await import('./checkpoint/encoder-graph.js');
    return ort.InferenceSession.create(await encoderGraph(path, config, build), options);
  });
}

/** Builds on a loaded model, and frees it if that fails. */
export async function closingOnError<T>(
  model: { close(): Promise<void> },
  build: () => T | Promise<T>,
): Promise<T> {
  try {
    return await build();
  } catch (error) {
    await model.close();
    throw error;
  }
}

export function sessionOptions(threads?: number): InferenceSession.SessionOptions {
  return {
    executionProviders: ['cpu'],
    graphOptimizationLevel: 'all',
    intraOpNumThreads: threads ?? Math.min(availableParallelism(), MOST_DEFAULT_THREADS),
    interOpNumThreads: 1,
    // Faults arrive as exceptions; the log would repeat them on stderr.
    logSeverityLevel: 4,
  };
}

export async function importOnnxRuntime(): Promise<LoadedModel['ort']> {
  // The native library reads this as it loads, which is why the imports are dynamic.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  try {
    return await import('onnxruntime-node');
  } catch (error) {
    throw new InputError({
      message: `ONNX Runtime cannot be loaded on ${process.platform}-${process.arch}: ${messageOf(error)}`,
      hint: 'Check that "npm ls onnxruntime-node" shows one version. It has no build for Intel Macs.',
    });
  }
}

export function readSettings(
  files: Pick<ModelFiles, 'folder'>,
  name: string,
): Promise<Record<string, unknown>> {
  return loading(files, name, async () => {
    const parsed: unknown = JSON.parse(await readFile(join(files.folder, name), 'utf8'));
    if (!isRecord(parsed)) throw new Error('it is not a JSON object');
    return parsed;
  });
}

async function loading<T>(
  files: Pick<ModelFiles, 'folder'>,
  name: string,
  load: () => T | Promise<T>,
): Promise<T> {
  try {
    return await load();
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError({
      message: `The model file ${join(files.folder, name)} cannot be loaded: ${messageOf(error).trim()}`,
      hint: 'It may be damaged, or a Git LFS pointer. Replace it.',
    });
  }
}
