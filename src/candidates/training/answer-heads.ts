import type { Answer, Candidate } from '../../core/candidate.js';
import { localAnswer } from '../../core/local-answer.js';
import type { Question } from '../../core/question.js';
import type { Choice } from './choose-c.js';
import { scoreRow, softmax, type Head, type Row } from './linear.js';

/** What a head answers, and how it was fitted. */
export interface Fitted extends Choice {
  question: string;
  /** The option of each class. */
  options: readonly string[];
  converged: boolean;
}

export interface QuestionHead extends Head, Fitted {}

/** Gives the logit of each of a question's options. It may overwrite its last result. */
export interface Scorer<Input> extends Pick<Fitted, 'question' | 'options'> {
  score: (input: Input) => Float64Array;
}

export type Answerer<Input> = (
  input: Input,
  questions: readonly Question[],
) => Record<string, Answer>;

/** Answers by option name, so a question may list its options in another order. */
export function answerer<Input>(scorers: readonly Scorer<Input>[]): Answerer<Input> {
  const answerers = new WeakMap<Question, (input: Input) => Answer>();
  return (input, questions) => {
    const answers: Record<string, Answer> = {};
    for (const question of questions) {
      if (!answerers.has(question)) answerers.set(question, answererFor(question, scorers));
      answers[question.name] = answerers.get(question)!(input);
    }
    return answers;
  };
}

function answererFor<Input>(
  question: Question,
  scorers: readonly Scorer<Input>[],
): (input: Input) => Answer {
  const scorer = scorers.find((one) => one.question === question.name);
  const places = new Map(scorer?.options.map((option, place) => [option, place]));
  const classes = question.options.map((option) => places.get(option) ?? -1);
  if (scorer?.options.length !== classes.length || classes.includes(-1))
    throw new Error(`No head was trained for "${question.name}" with these options.`);
  const ordered = new Float64Array(classes.length);
  return (input) => {
    const scores = scorer.score(input);
    softmax(scores);
    for (let option = 0; option < classes.length; option++)
      ordered[option] = scores[classes[option]!]!;
    return localAnswer(question, ordered);
  };
}

export function headAnswerer(heads: readonly QuestionHead[]): Answerer<Row> {
  return answerer(
    heads.map((head) => {
      const scores = new Float64Array(head.classes);
      return { ...head, score: (row) => (scoreRow(head, row, scores), scores) };
    }),
  );
}

export function headDetails(heads: readonly Fitted[]): Candidate['details'] {
  const details: Candidate['details'] = {};
  for (const { question, c, held_out, converged } of heads) {
    details[`${question}.c`] = c;
    details[`${question}.held_out_rows`] = held_out;
    details[`${question}.converged`] = converged;
  }
  return details;
}
