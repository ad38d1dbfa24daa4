import { readFile } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { z } from 'zod';
import type { Packed } from '../../core/candidate.js';
import { collecting, InputError, messageOf, type Problem } from '../../core/support/errors.js';
import { cachePath, pathOnDisk } from '../../core/support/files.js';
import { sha256 } from '../../core/support/hash.js';
import type { Progress } from '../../core/support/progress.js';
import { hashModelFile, isWellFormed } from './cached-file.js';
import { downloadModel, downloadOptional, resolveCommit } from './hub.js';
import {
  DTYPES,
  isFile,
  isFolder,
  listModelFiles,
  type ModelFiles,
  type Variant,
} from './layout.js';

/** The keys of every candidate that runs an ONNX model. */
export const modelFields = {
  model: z
    .string()
    .min(1)
    .describe('A Hugging Face model, as owner/name, or a folder relative to the spec.'),
  revision: z
    .string()
    .min(1)
    .optional()
    .describe('A branch, tag or commit on the hub. The lock stores the commit.'),
  dtype: z.enum(DTYPES).default('fp32').describe('Which ONNX file to load.'),
};

export type ModelConfig = z.infer<z.ZodObject<typeof modelFields>> & {
  weights?: 'onnx' | 'safetensors';
};

const variantOf = ({ weights, dtype }: ModelConfig): Variant =>
  weights === 'safetensors' ? weights : dtype;

/** The part of a candidate's setting that finding a model needs. */
export interface ModelSetting {
  folder: string;
  progress?: Progress;
}

// Both become parts of a URL and of a path, so no segment may start with a dot.
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const REVISION = /^\w[\w.+-]*(\/\w[\w.+-]*)*$/;

/** Finds what would stop the model from loading, without the network. */
export async function checkModel(config: ModelConfig, setting: ModelSetting): Promise<Problem[]> {
  const problems: Problem[] = [];
  await collecting(problems, async () => {
    const folder = await localFolder(config, setting);
    if (folder !== undefined) await listModelFiles(folder, variantOf(config));
  });
  return problems;
}

/** Replaces a hub model's revision with the commit that it stands for now. */
export async function pinModel<Config extends ModelConfig>(
  config: Config,
  setting: ModelSetting,
): Promise<Config> {
  if ((await localFolder(config, setting)) !== undefined) return config;
  return { ...config, revision: await resolveCommit(config.model, config.revision) };
}

/** The absolute folder that holds the model, after downloading whatever the cache lacks. */
export async function modelFolder(
  config: ModelConfig,
  setting: ModelSetting,
  extra: readonly string[] = [],
): Promise<string> {
  const folder = await localFolder(config, setting);
  if (folder !== undefined) return folder;
  const commit = await resolveCommit(config.model, config.revision);
  return downloadModel(
    { model: config.model, commit, dtype: variantOf(config) },
    setting.progress,
    extra,
  );
}

/** The model's folder, where it can be had without the network and cannot be out of date. */
export async function folderAtHand(
  config: ModelConfig,
  setting: ModelSetting,
): Promise<string | undefined> {
  const folder = await localFolder(config, setting);
  if (folder !== undefined || config.revision === undefined) return folder;
  const cached = cachePath('models', config.model, config.revision);
  const settings = join(cached, 'config.json');
  return (await isFile(settings)) && (await isWellFormed(settings)) ? cached : undefined;
}

/** Parses a JSON file that a model may lack. It is undefined if the model has none. */
export async function optionalJson(
  config: ModelConfig,
  setting: ModelSetting,
  name: string,
): Promise<unknown> {
  const { model, revision } = config;
  const folder = await localFolder(config, setting);
  const path =
    folder === undefined
      ? await downloadOptional({ model, commit: await resolveCommit(model, revision) }, name)
      : join(folder, name);
  if (!(await isFile(path))) return undefined;
  try {
    return JSON.parse((await readFile(path, 'utf8')).trimStart());
  } catch (error) {
    throw new InputError(`The model file ${path} cannot be read: ${messageOf(error)}`);
  }
}

export async function modelFiles(config: ModelConfig, setting: ModelSetting): Promise<ModelFiles> {
  return listModelFiles(await modelFolder(config, setting), variantOf(config));
}

/** The SHA-256 of each file that is loaded, by its path in the model's folder. */
export async function modelInputs(
  config: ModelConfig,
  setting: ModelSetting,
): Promise<Record<string, string>> {
  return hashModelFiles(await modelFiles(config, setting));
}

/** Lists the model's files for a gate, which loads them from a folder of its own. */
export async function packModel<Config extends ModelConfig>(
  config: Config,
  setting: ModelSetting,
  inputs: readonly string[],
): Promise<Packed<Config>> {
  const from = await modelFolder(config, setting);
  return {
    config: { ...config, model: './model', revision: undefined },
    files: new Map(inputs.map((name) => [`model/${name}`, join(from, name)])),
  };
}

export async function hashModelFiles(files: ModelFiles): Promise<Record<string, string>> {
  const hashes: [string, string][] = [];
  for (const name of files.settings) {
    // Git may rewrite line ends on checkout. Latin-1 leaves every other byte as it is.
    const text = await readFile(join(files.folder, name), 'latin1');
    hashes.push([name, sha256(Buffer.from(text.replaceAll('\r\n', '\n'), 'latin1'))]);
  }
  for (const name of [files.graph, ...files.externalData]) {
    hashes.push([name, await hashModelFile(join(files.folder, name))]);
  }
  return Object.fromEntries(hashes);
}

/** Undefined for a hub model. A revision always means the hub, so a new folder cannot shadow a locked model. */
async function localFolder(
  { model, revision }: ModelConfig,
  setting: ModelSetting,
): Promise<string | undefined> {
  const folder = pathOnDisk(resolve(setting.folder, model));
  const couldBeOnHub = HUB_NAME.test(model);
  if (couldBeOnHub && revision !== undefined) {
    if (REVISION.test(revision)) return undefined;
    throw new InputError({
      message: `The revision "${revision}" is not a branch, tag or commit.`,
      hint: 'Leave it out to lock the newest commit of main.',
    });
  }
  if (await isFolder(folder)) {
    if (revision === undefined) return folder;
    throw new InputError({
      message: `The model "${model}" is a folder, so it has no revision.`,
      hint: 'Remove "revision". The lock holds the hash of each file.',
    });
  }
  if (couldBeOnHub) return undefined;
  throw new InputError({
    message:
      model.startsWith('.') || isAbsolute(model)
        ? `The model folder "${model}" does not exist.`
        : `The model "${model}" is neither a folder nor a hub name.`,
    hint: 'Give a folder relative to the spec, or owner/name, such as Xenova/all-MiniLM-L6-v2.',
  });
}
