import { FAILURE_KINDS, type Answer, type Failure } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import type { Problem } from '../../core/support/errors.js';
import { counted, quoted } from '../../core/support/format.js';
import { labelsIn, normaliseLabel, optionHint, optionReader, yesOrNo } from '../../data/labels.js';
import { NOTHING, numberIn, type Cells } from './cells.js';
import type { Classes } from './classes.js';
import { distributionIn, toAnswer } from './probabilities.js';
import type { RecordedConfig } from './recorded.js';

export const SPELL_ALIKE = 'If they are one, spell them alike.';
const MOST_STRAY_SHARE = 0.2;

export interface AnswerReader {
  read: (cells: Cells) => Answer | Failure;
  /** Describes the answers read so far that are not options. */
  warnings: () => Problem[];
}

/** Makes a reader of the rows that answer one question. */
export function answerReader(
  question: Question,
  { order, nameOf }: Classes,
  config: RecordedConfig,
): AnswerReader {
  const exactly = optionReader(question);
  const optionOf = (text: string): string | undefined => exactly(nameOf(text));
  const words = [...question.options, question.positive ?? [], question.negatives ?? []].flat();
  const byNormalised = new Map(words.map((word) => [normaliseLabel(word), word]));
  const similar = (text: string): string | undefined => byNormalised.get(normaliseLabel(text));
  const strays = new Map<string, { place: Cells['place']; rows: number }>();
  const countStray = (text: string, { place }: Cells): void => {
    if (!strays.has(text)) strays.set(text, { place, rows: 0 });
    strays.get(text)!.rows++;
  };

  const answerIn = (cells: Cells): string | undefined => {
    const text = cells.text('answer');
    if (text.trim() === '') return undefined;
    const listed = labelsIn(cells.raw('answer'));
    const said = optionOf(text) === undefined && listed.length === 1 ? listed[0]! : text;
    if (optionOf(said) === undefined) countStray(nameOf(said), cells);
    return optionOf(said) ?? nameOf(said);
  };

  let total = 0;
  const read = (cells: Cells): Answer | Failure => {
    total++;
    const cost_usd = numberIn(cells, 'cost_usd');
    const seconds = numberIn(cells, 'latency_s');
    const latency_ms =
      numberIn(cells, 'latency_ms') ?? (seconds === undefined ? undefined : seconds * 1000);
    const error = cells.text('error').trim();
    if (!NOTHING.test(error) && yesOrNo(error) !== 'no') {
      const kind = FAILURE_KINDS.find((one) => one === error);
      return { failure: kind ?? 'error', message: error, cost_usd, latency_ms };
    }

    const answer = answerIn(cells);
    // The entries of `order` are already names, even if they look like indexes.
    const given = distributionIn(cells, question, order, (key, isName) => {
      const option = isName ? exactly(key) : optionOf(key);
      if (option === undefined && similar(key) !== undefined) countStray(key, cells);
      return option;
    });
    if (answer === undefined && given === undefined)
      return { failure: 'missing', message: 'the row holds no answer', cost_usd, latency_ms };
    const confidence = numberIn(cells, 'confidence', 1);
    const measured = { confidence, latency_ms, cost_usd };
    if (given) return { ...toAnswer(given, question, answer), ...measured };
    const converts = config.confidence_scale === 'jev' && question.type !== 'score';
    const chance = 1 / question.options.length;
    const probability =
      converts && confidence !== undefined ? chance + confidence * (1 - chance) : undefined;
    return { answer, probability: numberIn(cells, 'probability', 1) ?? probability, ...measured };
  };

  const warnings = (): Problem[] => {
    const found: Problem[] = [...strays]
      .filter(([text]) => similar(text) !== undefined)
      .map(([text, { place, rows }]) => ({
        ...place,
        message: `the answer ${quoted(text)} differs from "${similar(text)}" only in case or spacing, and never counts as right (${counted(rows, 'row')})`,
        hint: SPELL_ALIKE,
      }));
    const others = [...strays].filter(([text]) => similar(text) === undefined);
    const rows = others.reduce((sum, [, stray]) => sum + stray.rows, 0);
    const [text, first] = others[0] ?? [];
    // Inferred options can lack an option that is never right, so only many strays are suspect.
    if (text !== undefined && (!question.inferred || rows > MOST_STRAY_SHARE * total)) {
      found.push({
        ...first!.place,
        message: `the answer ${quoted(text)} is no option of "${question.name}", and any such answer counts as ${question.inferred ? 'wrong' : 'a failure'} (${counted(rows, 'row')})`,
        hint: optionHint(text, question.options),
      });
    }
    return found.map((problem) => ({ ...problem, warning: true }));
  };
  return { read, warnings };
}
