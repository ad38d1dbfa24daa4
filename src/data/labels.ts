import type { Question } from '../spec/question.js';

const YES_OR_NO = new Map([
  ...['yes', 'true', '1', '1.0', 'y'].map((word) => [word, 'yes'] as const),
  ...['no', 'false', '0', '0.0', 'n'].map((word) => [word, 'no'] as const),
]);

/** Makes a reader that gives the option that a label stands for, or undefined if there is none. */
export function optionReader(question: Question): (text: string) => string | undefined {
  if (question.type !== 'noul') {
    const options = new Set(question.options);
    return (text) => (options.has(text) ? text : undefined);
  }
  const negatives = new Set(question.negatives);
  return (text) => {
    if (text === question.positive) return 'yes';
    return negatives.has(text) ? 'no' : YES_OR_NO.get(text.trim().toLowerCase());
  };
}

/** Two labels that differ only in case or spacing, if there are any. */
export function lookalikes(labels: Iterable<string>): [string, string] | undefined {
  const byFolded = new Map<string, string>();
  for (const label of labels) {
    const folded = label.trim().toLowerCase().replace(/\s+/g, ' ');
    const twin = byFolded.get(folded);
    if (twin !== undefined) return [twin, label];
    byFolded.set(folded, label);
  }
  return undefined;
}
