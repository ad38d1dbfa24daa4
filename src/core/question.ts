export type QuestionType = 'choice' | 'score' | 'noul';

/** The options of every noul question, in this order. */
export const NOUL_OPTIONS: readonly string[] = ['no', 'yes'];

/** A question as a candidate sees it. */
export interface Question {
  name: string;
  type: QuestionType;
  instructions: string;
  /** In locked order: a choice's options, a score's levels from low to high, or no and yes. */
  options: readonly string[];
  /** One per option; null where the option's name is all that there is. */
  descriptions: readonly (string | null)[];
  /** The options came from the labels, so a recorded answer outside them is wrong, not failed. */
  inferred?: boolean;
  /** For a noul whose labels are other words: the one that means yes, and those that mean no. */
  positive?: string;
  negatives?: readonly string[];
  /** The class names that the dataset's file declares, in the order of their indexes. */
  classes?: readonly string[];
}

/** The index of the option that a distribution stands for. A noul is yes from P(yes) ≥ 0.5. */
export function mostProbable(question: Question, probabilities: ArrayLike<number>): number {
  if (question.type === 'noul') return probabilities[1]! >= 0.5 ? 1 : 0;
  let best = 0;
  for (let option = 1; option < probabilities.length; option++) {
    if (probabilities[option]! > probabilities[best]!) best = option;
  }
  return best;
}

/** A question, and where the dataset holds its label. */
export interface LabelledQuestion extends Question {
  label: string;
  /** Maps other spellings in that column to options. */
  aliases?: Record<string, string>;
}
