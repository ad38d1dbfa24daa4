import { readFileSync } from 'node:fs';

export const fixture = (name) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

const NAMES = [
  'config.json',
  'tokenizer.json',
  'tokenizer_config.json',
  'onnx/model.onnx',
  'onnx/table.bin',
];

/** The files of a toy encoder that counts tokens: [PAD] [UNK] [CLS] [SEP] a card lost loan. */
export const tinyModel = (prefix = '') =>
  Object.fromEntries(NAMES.map((name) => [prefix + name, fixture(`tiny/${name}`)]));
