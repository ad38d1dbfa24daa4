import { z } from 'zod';
import type { CandidateKind } from '../core/candidate.js';
import { localAnswer } from '../core/local-answer.js';
import { suggest } from '../core/support/suggest.js';

const schema = z.strictObject({
  kind: z.literal('constant'),
  option: z.string().describe("The answer that it gives. A noul's are yes and no."),
});

/** A rule with no model: it gives every item one answer, such as "prune it". */
export const constant: CandidateKind<z.infer<typeof schema>> = {
  schema,
  runs: 'local',
  baseline: true,
  ignores: ['state', 'questions'],
  check: ({ option }, { questions }) =>
    Promise.resolve(
      questions
        .filter(({ options }) => !options.includes(option))
        .map(({ name, options }) => ({
          path: ['option'],
          message: `"${option}" is not an answer to "${name}"`,
          hint: suggest(option, options),
        })),
    ),
  create({ option }, { questions }) {
    const answers = Object.fromEntries(
      questions.map((question) => {
        const certain = question.options.map((one) => Number(one === option));
        return [question.name, localAnswer(question, certain)];
      }),
    );
    return Promise.resolve({ decide: () => Promise.resolve({ answers }) });
  },
};
