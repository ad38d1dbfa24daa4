import { kindOf, takesShots } from '../../candidates/kinds.js';
import type { CandidateConfig } from '../../core/candidate.js';
import type { Problem } from '../../core/support/errors.js';
import { listSome, suggest } from '../../core/support/suggest.js';

/** `questions` is undefined if the dataset has errors. */
export function shotsProblems(config: CandidateConfig, questions?: readonly string[]): Problem[] {
  if (!takesShots(config.kind)) return [];
  const { shots, shots_question: named } = config;
  const fault = (key: string, message: string, hint?: string): Problem[] => [
    { path: [key], message, hint },
  ];
  if (shots === undefined) return [];
  if (!kindOf(config).supervised?.(config))
    return fault('shots', 'it has shots, but is given no training rows', 'Add `train: true`.');
  if (questions === undefined) return [];
  if (typeof named === 'string' && !questions.includes(named))
    return fault('shots_question', `there is no question "${named}"`, suggest(named, questions));
  if (named === undefined && questions.length > 1) {
    const hint = `Add "shots_question:" with one of: ${listSome(questions)}.`;
    return fault('shots', 'it does not say whose labels the shots count', hint);
  }
  return [];
}
