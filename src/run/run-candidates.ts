import { setImmediate } from 'node:timers/promises';
import { kindOf } from '../candidates/kinds.js';
import { settingOf, type Study } from '../study/study.js';
import { UnfinishedError } from '../support/errors.js';
import type { Progress } from '../support/progress.js';
import { BASE_ARM } from './decision.js';
import type { Journal } from './journal.js';
import type { CandidateRecord } from './record.js';
import { toDecisions } from './to-decisions.js';

const WARMUP_CALLS = 10;

export interface RunContext {
  journal: Journal;
  signal: AbortSignal;
  progress: Progress;
  disclose: (name: string, record: CandidateRecord) => Promise<void>;
}

/** Makes every call that the journal lacks, one candidate and one item at a time. */
export async function runCandidates(
  study: Study,
  { journal, signal, progress, disclose }: RunContext,
): Promise<void> {
  for (const [name, config] of Object.entries(study.spec.candidates)) {
    const kind = kindOf(config);
    const setting = settingOf(study, name, progress);
    const { questions } = setting;
    const calls = (['calibration', 'test'] as const)
      .flatMap((split) =>
        study.items[split].map(({ id, state }) => ({
          candidate: name,
          item: id,
          split,
          repeat: 0,
          arm: BASE_ARM,
          state,
        })),
      )
      .filter((call) => questions.some((question) => !journal.has(call, question.name)));
    if (calls.length === 0) continue;

    const started = performance.now();
    const candidate = await kind.create(config, setting);
    try {
      const ready = performance.now();
      for (const { state } of kind.runs === 'local' ? setting.train.slice(0, WARMUP_CALLS) : []) {
        await candidate.decide({ id: 'warm-up', state, questions, signal });
      }
      const times = {
        setup_ms: Math.round(ready - started),
        warmup_ms: Math.round(performance.now() - ready),
      };
      await disclose(name, {
        runs: kind.runs,
        concurrency: 1,
        ...times,
        details: candidate.details ?? {},
      });
      for (const [done, call] of calls.entries()) {
        await setImmediate();
        if (signal.aborted)
          throw new UnfinishedError({
            message: 'The run was interrupted.',
            hint: 'The same command resumes it.',
          });
        const asked = performance.now();
        const reply = await candidate.decide({
          id: call.item,
          state: call.state,
          questions,
          signal,
        });
        const latency_ms = Number((performance.now() - asked).toFixed(4));
        const timed = kind.runs !== 'recorded';
        journal.append(toDecisions(call, questions, reply, timed ? { latency_ms } : undefined));
        progress({ task: `${name}: deciding`, done: done + 1, total: calls.length });
      }
    } finally {
      await candidate.close?.();
    }
  }
}
