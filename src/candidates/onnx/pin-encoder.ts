import type { CandidateContext } from '../../core/candidate.js';
import { collecting, InputError, type Problem } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
import { checkpointProblems, type EmbedderConfig, type Pooling } from './embedder-fields.js';
import { refuseUnreadable } from './language.js';
import { checkModel, modelFiles, optionalJson, pinModel, type ModelSetting } from './source.js';

const POOLINGS: Record<string, Pooling> = {
  mean: 'mean',
  mean_tokens: 'mean',
  // This differs from the mean only in length, and vectors are scaled to length 1.
  mean_sqrt_len_tokens: 'mean',
  cls: 'cls',
  cls_token: 'cls',
  max: 'max',
  max_tokens: 'max',
  lasttoken: 'last',
};

/** Finds what would stop an encoder from loading in either form, without the network. */
export async function checkEncoder(
  config: EmbedderConfig,
  setting: ModelSetting,
): Promise<Problem[]> {
  const problems = await checkModel(config, setting);
  const checkpoint = asCheckpoint(config);
  return checkpoint && (await checkModel(checkpoint, setting)).length === 0 ? [] : problems;
}

/**
 * Fills in what a spec leaves out: the commit, which weights are read, and the pooling and the
 * prefix of the model's Sentence Transformers configuration. A model without one gets mean pooling
 * and no prefix.
 */
export async function pinEncoder<Config extends EmbedderConfig & { kind: string }>(
  declared: Config,
  context: CandidateContext,
): Promise<Config> {
  const config = await withWeights(await pinModel(declared, context), context);
  await refuseUnreadable(config, context);
  const read = (name: string): Promise<unknown> => optionalJson(config, context, name);
  return {
    ...config,
    pooling: config.pooling ?? (await poolingOf(read, config.model)),
    prefix: config.prefix ?? prefixIn(await read('config_sentence_transformers.json')),
  };
}

/** The same model as safetensors, if the spec leaves that open. */
function asCheckpoint<Config extends EmbedderConfig>(config: Config): Config | undefined {
  const checkpoint: Config = { ...config, weights: 'safetensors' };
  const isOpen = config.weights === undefined && checkpointProblems(checkpoint).length === 0;
  return isOpen ? checkpoint : undefined;
}

/** Takes the ONNX file if it can be had, and otherwise the safetensors. */
async function withWeights<Config extends EmbedderConfig>(
  config: Config,
  setting: ModelSetting,
): Promise<Config> {
  const checkpoint = asCheckpoint(config);
  if (checkpoint === undefined) return config;
  const problems: Problem[] = [];
  if (await collecting(problems, () => modelFiles(config, setting))) return config;
  const files = await collecting(problems, async () => {
    const described = await optionalJson(config, setting, 'config.json');
    // A checkpoint that cannot be run is refused before it is downloaded.
    const { architectureOf } = await import('./checkpoint/encoder-graph.js');
    if (isRecord(described)) architectureOf(described);
    return modelFiles(checkpoint, setting);
  });
  if (files) return checkpoint;
  throw new InputError(problems);
}

async function poolingOf(
  read: (name: string) => Promise<unknown>,
  model: string,
): Promise<Pooling> {
  const found = await read(`${poolingFolder(await read('modules.json'))}/config.json`);
  if (!isRecord(found)) return 'mean';
  const flags = Object.keys(found).filter(
    (key) => key.startsWith('pooling_mode_') && found[key] === true,
  );
  const modes = [found.pooling_mode ?? flags.map((key) => key.slice('pooling_mode_'.length))]
    .flat()
    .map(String);
  const pooling = modes.length === 1 && Object.hasOwn(POOLINGS, modes[0]!) && POOLINGS[modes[0]!];
  if (pooling) return pooling;
  throw new InputError({
    message: `The model "${model}" pools its tokens by ${modes.join(' and ') || 'no known method'}, which is not supported.`,
    hint: 'Set "pooling" to mean, cls, max or last.',
  });
}

function poolingFolder(modules: unknown): string {
  const path = (Array.isArray(modules) ? modules : [])
    .filter(isRecord)
    .find(({ type }) => typeof type === 'string' && type.endsWith('Pooling'))?.path;
  return typeof path === 'string' && /^\w+$/.test(path) ? path : '1_Pooling';
}

/** The model's default prompt, or else the one for classification, or else the one for queries. */
function prefixIn(found: unknown): string {
  if (!isRecord(found) || !isRecord(found.prompts)) return '';
  const { prompts, default_prompt_name: preferred } = found;
  const names = [
    typeof preferred === 'string' ? preferred : [],
    'classification',
    'Classification',
    'query',
  ];
  return (
    names
      .flat()
      .map((name) => prompts[name])
      .find((prompt) => typeof prompt === 'string') ?? ''
  );
}
