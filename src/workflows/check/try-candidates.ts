import { callPolicy } from '../../candidates/calling/call-policy.js';
import { judgeAnswer } from '../../candidates/calling/judge-answer.js';
import { attempt } from '../../candidates/calling/make-call.js';
import { createCandidate, kindOf } from '../../candidates/kinds.js';
import { CallError } from '../../core/call-error.js';
import type { CandidateConfig } from '../../core/candidate.js';
import { collecting, InputError, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import { redact } from '../../core/support/secrets.js';
import {
  contextOf,
  lackedBy,
  ofCandidate,
  trialStates,
  type LoadedStudy,
} from '../../run/loaded-study.js';

/** A candidate's result on one item from outside the test split. */
export interface Trial {
  answers: Record<string, string>;
  /** The latency of a first call, which is not representative. */
  ms: number;
  model?: string;
  truncated: boolean;
  warnings: string[];
}

/** Makes one real call to each candidate, and throws an InputError that names all that failed. */
export async function tryCandidates(
  study: LoadedStudy,
  progress: Progress,
): Promise<Record<string, Trial>> {
  const trials: Record<string, Trial> = {};
  const problems: Problem[] = [];
  for (const [name, config] of Object.entries(study.spec.candidates)) {
    if (kindOf(config).runs === 'recorded') continue;
    const lacking = lackedBy(config, contextOf(study, name, progress));
    const own: Problem[] = [];
    if (lacking.length === 0)
      await collecting(
        own,
        async () => (trials[name] = await tryOne(study, name, config, progress)),
      );
    problems.push(...lacking, ...own.map((problem) => ofCandidate(name, problem)));
  }
  if (problems.length > 0) throw new InputError(problems.map(study.file.locate));
  return trials;
}

async function tryOne(
  study: LoadedStudy,
  name: string,
  declared: CandidateConfig,
  progress: Progress,
): Promise<Trial> {
  progress({ task: `${name}: trying one item` });
  const [kind, setting] = [kindOf(declared), contextOf(study, name, progress)];
  const config = (await kind.pin?.(declared, setting)) ?? declared;
  const candidate = await createCandidate(config, setting);
  try {
    const { questions } = setting;
    const request = { id: 'trial', state: trialStates(study)[0]!, questions };
    const { ms, result } = await attempt(candidate, request, callPolicy(config).timeout_ms);
    if (result instanceof CallError)
      throw new InputError(`the trial call failed: ${redact(result.message)}`);
    const answers: Trial['answers'] = {};
    for (const question of questions) {
      const judged = judgeAnswer(question, result.answers[question.name]);
      if ('failure' in judged)
        throw new InputError(`the trial of "${question.name}" failed: ${redact(judged.message)}`);
      answers[question.name] = judged.answer;
    }
    const { model, truncated = false, warnings = [] } = result;
    return {
      answers,
      ms,
      model: model && redact(model),
      truncated,
      warnings: warnings.map(redact),
    };
  } finally {
    await candidate.close?.();
  }
}
