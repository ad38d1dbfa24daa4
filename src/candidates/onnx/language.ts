import type { CandidateContext } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { byField, fieldText } from '../fields/field-values.js';
import type { WithFields } from '../fields/fields-schema.js';
import { renderState } from '../fields/render-state.js';
import { loadTokenizer } from './runtime.js';
import { modelFiles, type ModelConfig } from './source.js';

const MULTILINGUAL = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2';
/** The backbones of fast, balanced and best, and their ONNX exports. */
const READS_ONLY_ENGLISH = /\/all-(?:MiniLM|mpnet)-/;

const SAMPLED_TEXTS = 500;
const SAMPLED_CHARACTERS = 500;
/** A model does not fit a study if it cannot read this share of the texts. */
const MANY = 0.1;

const ENGLISH = new Set(
  'the and of to is it for my you that with on this what how can not have be are was from'.split(
    ' ',
  ),
);
/** Common words of other languages in the Latin alphabet, none of which is common in English. */
const OTHER = new Set(
  [
    'el los las de del que en un una por para con mi es se al como',
    'le les des et est une je pas pour dans avec mon vous au ne',
    'der das und ist ich nicht ein eine mit mein meine zu auf den wie wird',
    'il di che per della sono da uma com meu minha em',
    'het een van ik niet voor op mijn og er det til jeg och att',
    'yang dan ini saya untuk tidak bir bu ve nie na za jest',
  ].flatMap((words) => words.split(' ')),
);

/** The start of each field that a candidate is shown, for some rows that are spread evenly. */
function sampleOf(states: readonly State[], config: WithFields = {}): string[] {
  const start = (value: unknown): string =>
    fieldText(value).slice(0, SAMPLED_CHARACTERS).toLowerCase();
  const step = Math.ceil(states.length / SAMPLED_TEXTS);
  return states
    .filter((_, row) => row % step === 0)
    .map((state) =>
      Object.values(byField(renderState(state, config)[0]!))
        .map(start)
        .join('\n'),
    );
}

const shareOf = (texts: readonly string[], test: (text: string) => boolean): number =>
  texts.filter(test).length / (texts.length || 1);

function isOtherLanguage(text: string): boolean {
  const words = text.split(/[\s,?!]+/);
  const other = words.filter((word) => OTHER.has(word) || /(?![a-z])\p{L}/u.test(word)).length;
  return other > words.filter((word) => ENGLISH.has(word)).length && other >= 0.1 * words.length;
}

/** Whether many of the states are in a language other than English. Code and logs are not. */
export const needsMultilingual = (states: readonly State[]): boolean =>
  shareOf(sampleOf(states), isOtherLanguage) >= MANY;

const USE_MULTILINGUAL = `Use \`model: multilingual\` for an encoder, or else \`model: ${MULTILINGUAL}\`. It reads 50 languages.`;

export function languageWarnings(
  config: ModelConfig & { kind: string },
  states: readonly State[],
): Problem[] {
  if (!READS_ONLY_ENGLISH.test(config.model) || !needsMultilingual(states)) return [];
  const message = `${config.model} reads only English, and many of the texts are in another language`;
  return [{ path: ['model'], warning: true, message, hint: USE_MULTILINGUAL }];
}

/** Throws if many training texts lose a third of their letters to the model's unknown token. */
export async function refuseUnreadable(
  config: ModelConfig & { kind: string },
  context: CandidateContext,
): Promise<void> {
  if (context.train.length === 0) return;
  const tokenizer = await loadTokenizer(await modelFiles(config, context));
  // Not every model's settings name its unknown token, but none has a token for this hieroglyph.
  const probe = tokenizer.encode('\u{13000}', { add_special_tokens: false });
  if (probe.length === 0 || tokenizer.decode(probe).includes('\u{13000}')) return;
  const unknown = probe.at(-1)!;
  const letters = (text: string): number => text.normalize('NFKD').match(/\p{L}/gu)?.length ?? 0;
  const share = shareOf(
    sampleOf(
      context.train.map(({ state }) => state),
      config,
    ),
    (text) => {
      const ids = tokenizer.encode(text, { add_special_tokens: false });
      const known = ids.filter((id) => id !== unknown);
      return (known.length > 0 ? letters(tokenizer.decode(known)) : 0) < (2 / 3) * letters(text);
    },
  );
  if (share < MANY) return;
  throw new InputError({
    message: `candidate "${context.name}": ${config.model} cannot read ${Math.round(100 * share)}% of the training texts, because much of each becomes the unknown token ${tokenizer.decode([unknown])}`,
    hint: `${config.model === MULTILINGUAL ? 'Choose a model for this language.' : USE_MULTILINGUAL} \`kind: lexical\` reads any script.`,
  });
}
