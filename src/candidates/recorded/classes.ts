import type { Question } from '../../core/question.js';
import { InputError } from '../../core/support/errors.js';
import { count } from '../../core/support/format.js';
import { compareText } from '../../core/support/json.js';
import { listSome } from '../../core/support/suggest.js';
import { optionReader } from '../../data/labels.js';
import type { Cells } from './cells.js';
import { bareArray } from './probabilities.js';

/** A class index, as a number or as Hugging Face's default class name. */
const CLASS_INDEX = /^(?:LABEL_)?(\d+)(?:\.0)?$/;
/** A thresholded model's answer is not always its most probable class. */
const LEAST_AGREEMENT = 0.9;
const NAME_CLASSES = "List the model's classes in order, as in `classes: [first, second]`.";

export interface Classes {
  /** The class of each entry in a plain array of probabilities. */
  order: readonly string[];
  /** Replaces a class index by the class's name, and returns other text unchanged. */
  nameOf: (text: string) => string;
  /** Set if the order is an assumption that nothing in the file confirms. */
  assumption?: string;
}

/** Works out what class indexes and plain arrays mean in the rows that answer one question. */
export function classesOf(
  rows: readonly Cells[],
  question: Question,
  declared: readonly string[] | undefined,
): Classes {
  // A dataset's class names can be numbers themselves, and then an answer is already a name.
  const numeric = question.classes?.some((name) => CLASS_INDEX.test(name));
  const names = declared ?? (numeric ? undefined : question.classes);
  const nameOf = (text: string): string => names?.[Number(CLASS_INDEX.exec(text)?.[1])] ?? text;
  const order = declared ?? question.classes;
  if (order) return { order, nameOf };
  return { order: question.options, nameOf, assumption: checkOrder(rows, question) };
}

/** Rejects answers that are all class indexes, which would each be scored as wrong. */
export function checkIndexes(
  rows: readonly Cells[],
  question: Question,
  { nameOf }: Classes,
): void {
  const optionOf = optionReader(question);
  const answers = rows.map((cells) => nameOf(cells.text('answer').trim())).filter(Boolean);
  if (!answers.every((answer) => CLASS_INDEX.test(answer))) return;
  const stray = answers.filter((answer) => optionOf(answer) === undefined);
  // Indexes from 0 for options that count from 1 match some options, but the wrong ones.
  const offByOne =
    stray.includes('0') &&
    !answers.includes(String(question.options.length)) &&
    question.options.every(
      (option) => Number(option) >= 1 && Number(option) <= question.options.length,
    );
  if (stray.length === 0 || (stray.length < answers.length && !offByOne)) return;
  throw new InputError({
    path: ['file'],
    message: `${count(stray.length)} of ${count(answers.length)} answers to "${question.name}" look like class indexes (${listSome([...new Set(stray)], 3)}), and are not options`,
    hint: NAME_CLASSES,
  });
}

/** Checks that plain arrays follow the order of the options, using the recorded answers if there are any. */
function checkOrder(rows: readonly Cells[], question: Question): string | undefined {
  const { name, options, type } = question;
  const optionOf = optionReader(question);
  let [arrays, answered, agreeing] = [0, 0, 0];
  for (const cells of rows) {
    const array = bareArray(cells.raw('probabilities'))?.map(Number);
    if (array?.length !== options.length) continue;
    arrays++;
    const answer = options.indexOf(optionOf(cells.text('answer'))!);
    if (answer < 0) continue;
    answered++;
    if (array[answer] === Math.max(...array)) agreeing++;
  }
  if (arrays === 0 || (answered > 0 && agreeing >= LEAST_AGREEMENT * answered)) return undefined;
  // scikit-learn sorts its classes, so a different order in the spec leaves two readings.
  const sorted = String(options) === String(options.toSorted(compareText));
  if (answered === 0 && (sorted || type !== 'choice'))
    return `its arrays of probabilities were assumed to follow the order of the options of "${name}" (${listSome(options, 4)})`;
  throw new InputError({
    path: ['file'],
    message:
      answered > 0
        ? `in the order of the options of "${name}", the highest probability is not the answer in ${count(answered - agreeing)} of ${count(answered)} rows`
        : `the probabilities for "${name}" are arrays, and nothing shows the order of their classes`,
    hint: NAME_CLASSES,
  });
}
