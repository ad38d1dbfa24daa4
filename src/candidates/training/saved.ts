import { codeOf, InputError } from '../../core/support/errors.js';
import { deserialise, serialise } from './serialise.js';

/** Serialises a trained model. Each kind has its own format version. */
export function toBytes(format: number, model: unknown): Uint8Array {
  try {
    return Buffer.from(serialise({ format, model }));
  } catch (error) {
    if (!(error instanceof RangeError) && codeOf(error) !== 'ERR_STRING_TOO_LONG') throw error;
    throw new InputError({
      message: 'The trained model is too large to save: its weights take over 400 MB.',
      hint: 'A lexical model has a weight for each term and option, so lower max_terms.',
    });
  }
}

/** Reads a model of this format only. An earlier one is upgraded first, in gate/migrate.ts. */
export function fromBytes<Model>(format: number, bytes: Uint8Array): Model {
  const saved = deserialise(new TextDecoder().decode(bytes)) as { format: number; model: Model };
  if (saved.format === format) return saved.model;
  throw new InputError({
    message: `the trained model has format ${saved.format}, and this version reads format ${format}`,
    hint: 'Upgrade prereg-eval.',
  });
}
