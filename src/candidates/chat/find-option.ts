import type { Question } from '../../core/question.js';

const MARKUP = /<\|\w+\|>|<\/?\w+>|\\(?:boxed|text\w*)|^```\w*$/gm;
const CLAUSE_END = /[,;!?()\n，；。！？]|\.(?!\d)|\s[-–—]\s/;
const SENTENCE_END = /[!?\n。！？]|\.(?!\d)/;
const ANSWER_LABEL =
  'answer|choice|label|option|category|class|classification|decision|result|答案';
/** A sentence with one of these words may mention an option without choosing it. */
const DOUBT =
  /\b(?:not|no|never|neither|nor|none|cannot|unable|without|unlike|unlikely|unrelated|except|rather|instead|whether|if|or|unclear|unsure|sorry|wrong|incorrect|rules? out|ruled out|(?:other|more) than|anything but)\b|n['’]t\b|[不没非]/;
/** These options are also ordinary words, so they count only where they stand alone. */
const ORDINARY = /^(?:[\d\s.+-]+|[a-z]{1,2}|yes|other|none|all|any|the|and|one)$/;

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/**
 * Returns a function that finds the one option that a free text gives as its answer. It returns
 * undefined if the text names several options, or may be denying the one that it names. With
 * several questions, an answer counts only if it is labelled with the question's name.
 * Without `readsProse`, an option inside a longer phrase, as in "billing address", does not count.
 */
export function optionFinder(
  question: Question,
  alone: boolean,
): (text: string, readsProse?: boolean) => string | undefined {
  const match = optionMatcher(question);
  const names =
    escaped(fold(question.name)).replaceAll(' ', '[ _-]') + (alone ? `|${ANSWER_LABEL}` : '');
  const labelled = new RegExp(
    `(?<![\\p{L}\\p{N}_])(?:${names})["'*\\s]*(?:[:：=]|is\\b:?)\\s*(.+)`,
    'giu',
  );
  const distinctive = question.options
    .map((option) => ({ option, folded: fold(option) }))
    .filter(({ folded }) => !ORDINARY.test(folded))
    .sort((a, b) => b.folded.length - a.folded.length);

  /** The longest option is matched first, so that "card lost" does not also count as "card". */
  function mentionsIn(text: string): string[] {
    let rest = fold(text);
    return distinctive.flatMap(({ option, folded }) => {
      if (!rest.includes(folded)) return [];
      const whole = new RegExp(`(?<![a-z\\d])${escaped(folded)}(?![a-z\\d])`, 'g');
      const before = rest;
      rest = rest.replace(whole, '\0');
      return rest === before ? [] : [option];
    });
  }

  const clausesOf = (text: string): string[] =>
    text.split(CLAUSE_END).filter((part) => /[\p{L}\p{N}]/u.test(part));

  /** The option that a whole text, or else one of its clauses, consists of. */
  function standingAlone(
    text: string,
    eligible: (clauses: string[]) => string[],
  ): string | undefined {
    const whole = match(text);
    if (whole !== undefined) return whole;
    const clauses = clausesOf(text);
    const [found] = eligible(clauses).flatMap((clause) => match(clause) ?? []);
    const named = new Set([
      ...clauses.flatMap((clause) => match(clause) ?? []),
      ...mentionsIn(text),
    ]);
    return named.size === 1 ? found : undefined;
  }

  function inProse(text: string): string | undefined {
    const [option, ...others] = mentionsIn(text);
    if (option === undefined || others.length > 0) return undefined;
    const doubted = text
      .split(SENTENCE_END)
      .map(fold)
      .some(
        (sentence) =>
          sentence.includes(fold(option)) && DOUBT.test(sentence.replaceAll(fold(option), '')),
      );
    return doubted ? undefined : option;
  }

  return (written, readsProse = true) => {
    const whole = alone ? match(written) : undefined;
    if (whole !== undefined) return whole;
    const text = written.replace(MARKUP, '\n');
    const answers = new Set(
      [...text.matchAll(labelled)].flatMap(([, rest]) => {
        const sentence = rest!.split(SENTENCE_END)[0]!;
        const first = (clauses: string[]): string[] => clauses.slice(0, 1);
        return (
          match(rest) ??
          (alone ? standingAlone(sentence, first) : match(clausesOf(sentence)[0])) ??
          []
        );
      }),
    );
    if (answers.size > 0 || !alone) return answers.size === 1 ? [...answers][0] : undefined;
    if (text.includes('?')) return undefined;
    const atEitherEnd = (clauses: string[]): string[] => [
      ...clauses.slice(0, 1),
      ...clauses.slice(-1),
    ];
    return standingAlone(text, atEitherEnd) ?? (readsProse ? inProse(text) : undefined);
  };
}

export type OptionMatcher = (given: unknown) => string | undefined;

const TRUTH = new Map([
  ['true', 'yes'],
  ['false', 'no'],
]);

/** Quotes, brackets, Markdown and end punctuation. A sign or a decimal point before a digit stays. */
const DECORATION =
  /^(?:[\s"'`*_$#([{“‘«「【]|[-•]\s)+|(?<![\s"'`*_$.,;:!)\]}”’»」】。])[\s"'`*_$.,;:!)\]}”’»」】。]+$/g;

/** Finds the option that a value names. Case, spacing and decoration may differ if only one fits. */
export function optionMatcher({ type, options }: Question): OptionMatcher {
  const exact = new Set(options);
  const folded = new Map<string, string | undefined>();
  for (const option of options) {
    const key = fold(option);
    folded.set(key, folded.has(key) ? undefined : option);
  }
  return (given) => {
    if (typeof given !== 'string' && typeof given !== 'boolean') return undefined;
    const text = String(given);
    if (exact.has(text)) return text;
    const key = fold(text);
    if (folded.has(key)) return folded.get(key);
    const bare = text.replace(DECORATION, '');
    if (exact.has(bare)) return bare;
    return folded.get(fold(bare)) ?? (type === 'noul' ? TRUTH.get(fold(bare)) : undefined);
  };
}

/** A hyphen counts as a space only between letters, so that -1 is never 1. */
export function fold(text: string): string {
  return text
    .normalize('NFC')
    .toLowerCase()
    .replace(/[\s_]+|(?<=\p{L})-(?=\p{L})/gu, ' ')
    .trim();
}
