import type { Failure } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { isRecord } from '../../core/support/json.js';
import { redact } from '../../core/support/secrets.js';
import { fold, optionFinder, optionMatcher } from './find-option.js';
import { jsonObjects } from './json-objects.js';
import { afterFirstBlock, withoutThinking } from './thinking.js';

/** What a reply said to one question. */
export interface Said {
  answer: string;
  /** The confidence that it stated, from 0 to 1. */
  stated?: number;
}

type JsonRecord = Record<string, unknown>;

/** A value in a reply's JSON, and the object that holds it. */
interface Found {
  value: unknown;
  holder: JsonRecord;
}

/** The keys that models put an answer under, in order of preference. */
const ANSWER_KEYS = [
  ...['answer', 'final_answer', 'choice', 'option', 'label', 'value', 'category', 'class'],
  ...['classification', 'decision', 'prediction', 'result', 'response', 'output'],
];
const STATED_CONFIDENCE = /\bconfidence\b["'*\s]*(?:[:=]|is|of)?[*\s]*(\d*\.?\d+ ?%?)(?![\d/])/i;

/** Reads a reply's text into one result per question. It never picks between two options. */
export function answerReader(questions: readonly Question[]): (text: string) => (Said | Failure)[] {
  const readers = questions.map((question) => questionReader(question, questions.length === 1));
  const readAll = (text: string): (Said | Failure)[] => {
    const objects = jsonObjects(text);
    return readers.map((read) => read(text, objects));
  };
  return (whole) => {
    const text = withoutThinking(whole);
    const rest = afterFirstBlock(text);
    const final = rest === undefined || jsonObjects(rest).length === 0 ? undefined : readAll(rest);
    return final?.every((said) => 'answer' in said) ? final : readAll(text);
  };
}

export function excerpt(text: string): string {
  return JSON.stringify(redact(text.trim()).slice(0, 200));
}

function questionReader(
  question: Question,
  alone: boolean,
): (text: string, objects: JsonRecord[]) => Said | Failure {
  const match = optionMatcher(question);
  const inText = optionFinder(question, alone);
  const inValue = alone ? inText : optionFinder(question, true);
  const keys = alone ? [question.name, ...ANSWER_KEYS] : [question.name];

  function answersIn(object: JsonRecord): Found[] {
    const found = find(object, keys);
    if (found) return [unwrapped(found)];
    // Under an unknown key, true or 3 could mean anything, but the name of a choice is clear.
    if (!alone || question.type !== 'choice') return [];
    return Object.values(object)
      .filter((value) => match(value) !== undefined && !/^[\d.]+$/.test(String(value)))
      .map((value) => ({ value, holder: object }));
  }

  return (text, objects) => {
    const invalid = (cause: string): Failure => ({
      failure: 'invalid',
      message: `${cause}: ${excerpt(text)}`,
    });
    const found = objects.flatMap(answersIn);
    if (found.length === 0) {
      const answer = objects.length > 0 ? undefined : inText(text.replace(STATED_CONFIDENCE, ''));
      if (answer === undefined) return invalid('the reply holds no answer');
      return { answer, stated: alone ? share(STATED_CONFIDENCE.exec(text)?.[1]) : undefined };
    }
    const [answer, ...others] = new Set(
      found.map(
        ({ value }) =>
          match(value) ?? (typeof value === 'string' ? inValue(value, false) : undefined),
      ),
    );
    if (others.length > 0) return invalid('the reply holds answers that differ');
    if (answer === undefined) return invalid('the answer is not exactly one option');
    // A confidence beside the answer counts only if it cannot belong to another question.
    const { holder } = found.at(-1)!;
    const shared =
      !alone && field(holder, question.name) !== undefined && Object.keys(holder).length > 2;
    return { answer, stated: shared ? undefined : share(field(holder, 'confidence')) };
  };
}

/** Finds the first of the keys in an object, or else in an object that it wraps. */
function find(holder: JsonRecord, keys: readonly string[]): Found | undefined {
  for (const key of keys) {
    const value = field(holder, key);
    if (value !== undefined && value !== null) return { value, holder };
  }
  const [only, ...others] = Object.values(holder);
  return isRecord(only) && others.length === 0 ? find(only, keys) : undefined;
}

/** Looks inside `{"answer": …}` and inside a list of one value. */
function unwrapped(found: Found): Found {
  const { value, holder } = found;
  if (Array.isArray(value) && value.length === 1) return unwrapped({ value: value[0], holder });
  const inner = isRecord(value) ? find(value, ANSWER_KEYS) : undefined;
  return inner ? unwrapped(inner) : found;
}

function field(object: JsonRecord, name: string): unknown {
  if (Object.hasOwn(object, name)) return object[name];
  const keys = Object.keys(object).filter((key) => fold(key) === fold(name));
  return keys.length === 1 ? object[keys[0]!] : undefined;
}

/** Reads 85 as a percentage. A number such as 8 might be out of ten, so it is ignored. */
function share(value: unknown): number | undefined {
  const parts =
    typeof value === 'string' && /^\s*(\d*\.?\d+(?:e[+-]?\d+)?)\s*(%?)\s*$/i.exec(value);
  if (!parts) return undefined;
  const number = Number(parts[1]);
  const scaled = parts[2] || number > 10 ? number / 100 : number;
  return scaled <= 1 ? scaled : undefined;
}
