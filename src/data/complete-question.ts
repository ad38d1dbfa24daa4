import type { LabelledQuestion } from '../spec/resolved.js';
import { InputError } from '../support/errors.js';
import { compareText } from '../support/json.js';
import { suggest } from '../support/suggest.js';
import { lookalikes } from './labels.js';
import { cellText, type Table } from './table.js';

/** Takes from the labels what the spec left open: a choice's options, or the words that mean no. */
export function completeQuestion(
  question: LabelledQuestion,
  tables: readonly Table[],
): LabelledQuestion {
  const { name, label, positive } = question;
  if (!question.inferred && positive === undefined) return question;
  const refuse = (key: string, message: string, hint: string): never => {
    throw new InputError({
      path: ['questions', name, key],
      message: `column "${label}" ${message}`,
      hint,
    });
  };

  const found = new Set<string>();
  for (const { rows } of tables) for (const row of rows) found.add(cellText(row.cells[label]));
  const labels = [...found].filter((text) => text.trim() !== '').sort(compareText);
  const twins = lookalikes(labels);
  if (twins) {
    const hint = 'Spell them alike. If they really differ, list them under `options:`.';
    refuse(
      'label',
      `holds "${twins[0]}" and "${twins[1]}", which differ only in case or spacing`,
      hint,
    );
  }
  if (positive !== undefined) {
    if (!found.has(positive))
      refuse('positive', `never holds "${positive}"`, suggest(positive, labels));
    return { ...question, negatives: labels.filter((text) => text !== positive) };
  }
  if (labels.length < 2)
    refuse('label', 'holds fewer than two different labels', 'List the `options:`.');
  return { ...question, options: labels, descriptions: labels.map(() => null) };
}
