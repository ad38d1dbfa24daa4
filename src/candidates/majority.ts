import { z } from 'zod';
import type { Answer, CandidateKind } from './contract.js';
import { localAnswer } from './local-answer.js';

const schema = z.strictObject({ kind: z.literal('majority') });

/** The floor: whatever the state, it gives the training labels' shares. */
export const majority: CandidateKind<z.infer<typeof schema>> = {
  schema,
  runs: 'local',
  supervised: () => true,
  create(_config, { questions, train }) {
    const answers: Record<string, Answer> = {};
    for (const question of questions) {
      const counts = new Map<string, number>();
      for (const { labels } of train) {
        const label = labels[question.name]!;
        counts.set(label, (counts.get(label) ?? 0) + 1);
      }
      const shares = question.options.map((option) => (counts.get(option) ?? 0) / train.length);
      answers[question.name] = localAnswer(question, shares);
    }
    return Promise.resolve({ decide: () => Promise.resolve({ answers }) });
  },
};
