import { kindOf } from '../../candidates/kinds.js';
import type { Progress } from '../../core/support/progress.js';
import { groupBy } from '../../core/support/records.js';
import type { Journal } from '../journal.js';
import { contextOf, learnsByFold, type LoadedStudy } from '../loaded-study.js';
import { callPlanner, type PlannedCall, type Shard } from '../plan-calls.js';
import { rewordedSetting } from '../probes/arms.js';
import { isInterleaved } from '../rounds.js';
import type { Work } from './lane.js';

/** One recorded call may have been a failure, so a few are kept to test a provider with. */
const CONTROL_CALLS = 3;

/** The calls that have no decision yet. There is one entry for each candidate, fold and reworded question. */
export function pendingWork(
  study: LoadedStudy,
  shard: Shard | undefined,
  journal: Pick<Journal, 'has'>,
  progress: Progress,
): Work[] {
  const callsOf = callPlanner(study, shard);
  const anyByFold = Object.keys(study.spec.candidates).some((name) => learnsByFold(study, name));
  return Object.entries(study.spec.candidates).flatMap(([name, config]) => {
    const isDue = (call: PlannedCall): boolean =>
      call.questions.some((question) => !journal.has(call, question.name));
    const planned = callsOf(name);
    const due = planned.filter(isDue);
    const recorded = planned
      .filter((call) => !call.rewording && !isDue(call))
      .slice(0, CONTROL_CALLS);
    const byFold = learnsByFold(study, name);
    // A timed candidate goes fold by fold even if it is not trained, to stay beside those that are.
    const inFolds =
      byFold || (anyByFold && (kindOf(config).runs === 'remote' || isInterleaved(config)));
    const wording = ({ rewording, arm }: PlannedCall): string => (rewording ? ` ${arm}` : '');
    const stageOf = (call: PlannedCall): string =>
      `${inFolds ? ` fold ${call.fold! + 1}` : ''}${wording(call)}`;
    return [...groupBy(due, stageOf)].map(([stage, calls]) => {
      const [first] = calls as [PlannedCall];
      const setting = contextOf(study, name, progress, first.fold);
      return {
        config,
        calls,
        recorded,
        stage,
        instance: `${name}${byFold ? stage : wording(first)}`,
        setting: first.rewording ? rewordedSetting(setting, first.rewording) : setting,
      };
    });
  });
}

/** Decides when the candidates that run together may make each call. */
export interface Schedule {
  /** Resolves when the call may start. */
  admit(work: Work, call: PlannedCall): Promise<void>;
  /** Reports that an admitted call has ended. */
  release(work: Work, call: PlannedCall): void;
  /** Reports that a candidate will make no more calls, so that the others need not wait for it. */
  leave(work: Work): void;
}
