import { readFile } from 'node:fs/promises';
import { packagePath } from '../../core/support/files.js';
import type { JsonObject } from '../../core/support/json.js';

export const PRESETS = ['fast', 'balanced', 'best', 'multilingual'] as const;

/** A file in models/. */
export interface Preset {
  format: 1;
  /** Raised with any change to the settings. */
  version: number;
  licence: string;
  why: string;
  /** Those of an encoder candidate, with the model's name on the hub and its commit. */
  settings: JsonObject;
  /** What changes where the candidate sets `out_of_scope`, which needs neighbours. */
  with_out_of_scope?: JsonObject;
}

/**
 * Fills in the settings of the preset that `model` names. The lock stores the result, so a later
 * version of the preset cannot change it.
 */
export async function withPreset(config: JsonObject): Promise<JsonObject> {
  const name = PRESETS.find((preset) => preset === config.model);
  if (name === undefined) return config;
  const text = await readFile(packagePath('models', `${name}.json`), 'utf8');
  const { settings, with_out_of_scope } = JSON.parse(text) as Preset;
  const scoped = config.out_of_scope === undefined ? {} : with_out_of_scope;
  return { ...settings, ...scoped, ...config, model: settings.model! };
}
