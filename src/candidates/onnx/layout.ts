import { stat } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError, type Problem } from '../../core/support/errors.js';
import { externalDataFiles } from './external-data.js';

export const DTYPES = [
  'fp32',
  'fp16',
  'q8',
  'w8a8',
  'int8',
  'uint8',
  'q4',
  'q4f16',
  'bnb4',
] as const;
export type Dtype = (typeof DTYPES)[number];

/** Which weights are loaded: a dtype's ONNX graph, or a checkpoint that a graph is built from. */
export type Variant = Dtype | 'safetensors';

export const CHECKPOINT = 'model.safetensors';

export const SETTINGS_FILES = ['config.json', 'tokenizer.json', 'tokenizer_config.json'] as const;

/** Every file that loading a model reads. Names are relative to the folder, with forward slashes. */
export interface ModelFiles {
  folder: string;
  settings: readonly string[];
  /** An ONNX file, or `CHECKPOINT`. */
  graph: string;
  externalData: readonly string[];
}

/** Where Transformers.js keeps a dtype's graph, then where Optimum exports it. */
export function graphNames(dtype: Variant): string[] {
  if (dtype === 'safetensors') return [CHECKPOINT];
  const suffix = dtype === 'fp32' ? '' : dtype === 'q8' ? '_quantized' : `_${dtype}`;
  return [`onnx/model${suffix}.onnx`, `model${suffix}.onnx`];
}

export async function findGraph(folder: string, dtype: Variant): Promise<string | undefined> {
  for (const name of graphNames(dtype)) if (await isFile(join(folder, name))) return name;
  return undefined;
}

/** Throws with every file that is missing. */
export async function listModelFiles(folder: string, dtype: Variant): Promise<ModelFiles> {
  const problems: Problem[] = [];
  const graph = await findGraph(folder, dtype);
  if (graph === undefined) {
    const present: Dtype[] = [];
    for (const other of DTYPES) if (await findGraph(folder, other)) present.push(other);
    problems.push({
      message: `The model folder ${folder} has no ${graphNames(dtype).join(' or ')}.`,
      hint:
        present.length > 0
          ? `Set "dtype" to one that it has: ${present.join(', ')}.`
          : 'Export the model to ONNX, such as with "optimum-cli export onnx".',
    });
  }
  const externalData = graph === undefined ? [] : await externalDataFiles(folder, graph);
  for (const name of [...SETTINGS_FILES, ...externalData]) {
    if (await isFile(join(folder, name))) continue;
    problems.push({
      message: `The model folder ${folder} has no ${name}.`,
      hint: 'Copy it from where the model was exported.',
    });
  }
  if (graph === undefined || problems.length > 0) throw new InputError(problems);
  return { folder, settings: SETTINGS_FILES, graph, externalData };
}

export async function isFile(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isFile() ?? false;
}

export async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}
