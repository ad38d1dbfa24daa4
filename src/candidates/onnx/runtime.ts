import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { PreTrainedTokenizer } from '@huggingface/transformers';
import type { InferenceSession } from 'onnxruntime-node';
import { InputError, messageOf } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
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

export async function loadModel(files: ModelFiles, threads?: number): Promise<LoadedModel> {
  const parts = await loadParts(files);
  const session = await loading(files, files.graph, () =>
    parts.ort.InferenceSession.create(join(files.folder, files.graph), sessionOptions(threads)),
  );
  return { ...parts, session };
}

/** All of a model but its weights. */
export async function loadParts(files: ModelFiles): Promise<Omit<LoadedModel, 'session'>> {
  const ort = await importOnnxRuntime();
  const config = await readSettings(files, 'config.json');
  const tokenizer = await loadTokenizer(files);
  const limits = [tokenizer.model_max_length as unknown, config.max_position_embeddings].filter(
    (limit): limit is number => typeof limit === 'number' && limit > 0,
  );
  return { ort, tokenizer, config, tokenLimit: Math.min(...limits) };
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

/** Names the file if `load` fails. */
export async function loading<T>(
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
