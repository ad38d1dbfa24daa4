import { z } from 'zod';
import type { CandidateConfig } from '../core/candidate.js';
import type { Question } from '../core/question.js';
import type { Problem } from '../core/support/errors.js';
import { namedMap } from '../core/support/named-map.js';
import { listSome, suggest } from '../core/support/suggest.js';

const oneQuestion = z.strictObject({
  question: z.string().optional().describe('May be left out where there is only one.'),
  instructions: z.string().min(1).optional().describe("In place of the question's own."),
  descriptions: namedMap(z.string())
    .optional()
    .describe('By option, or yes and no for a noul. The other options keep theirs.'),
});

export const wordingSchema = z
  .union([oneQuestion, z.array(oneQuestion)])
  .optional()
  .describe('How this candidate is asked a question. A list rewords several.');

export type Wording = z.infer<typeof wordingSchema>;

const wordingsOf = ({ wording }: CandidateConfig): z.infer<typeof oneQuestion>[] =>
  [(wording as Wording) ?? []].flat();

/** The questions as one candidate is asked them, in a study and in a gate. The options never change. */
export function questionsFor<Asked extends Question>(
  config: CandidateConfig,
  questions: readonly Asked[],
): readonly Asked[] {
  return questions.map((asked) => {
    const own = wordingsOf(config).find(({ question = asked.name }) => question === asked.name);
    if (!own) return asked;
    const described = new Map(Object.entries(own.descriptions ?? {}));
    return {
      ...asked,
      instructions: own.instructions ?? asked.instructions,
      descriptions: asked.options.map((one, at) => described.get(one) ?? asked.descriptions[at]!),
    };
  });
}

export function wordingProblems(
  config: CandidateConfig,
  questions: readonly Question[],
): Problem[] {
  const names = questions.map(({ name }) => name);
  const only = names.length === 1 ? names[0] : undefined;
  const reworded = new Set<string>();
  return wordingsOf(config).flatMap(({ question = only, descriptions = {} }) => {
    const fault = (message: string, hint?: string): Problem[] => [
      { path: ['wording'], message: `its wording ${message}`, hint },
    ];
    if (question === undefined)
      return fault('names no question', `Add "question:" with one of: ${listSome(names)}.`);
    const options = questions[names.indexOf(question)]?.options;
    if (!options) return fault(`names no known question: "${question}"`, suggest(question, names));
    if (reworded.has(question)) return fault(`names "${question}" twice`);
    reworded.add(question);
    return Object.keys(descriptions)
      .filter((option) => !options.includes(option))
      .flatMap((option) =>
        fault(`describes "${option}", which is no option`, suggest(option, options)),
      );
  });
}
