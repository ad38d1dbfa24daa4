import { join } from 'node:path';
import { callPolicy } from '../../candidates/calling/call-policy.js';
import { attempt } from '../../candidates/calling/make-call.js';
import { kindOf } from '../../candidates/kinds.js';
import { CallError } from '../../core/call-error.js';
import { collecting, InputError, type Problem } from '../../core/support/errors.js';
import { counted } from '../../core/support/format.js';
import type { Work } from '../../run/calls/lane.js';
import { pendingWork } from '../../run/calls/pending-work.js';
import { startCandidate } from '../../run/calls/start-candidate.js';
import type { Decision } from '../../run/decision.js';
import { trialStates, type LoadedStudy } from '../../run/loaded-study.js';
import { inputChanges } from '../../run/lock/lock-changes.js';
import { inputsNow } from '../../run/lock/open-locked.js';
import { mayHaveMoved } from '../../run/migrate.js';
import type { StoredRun } from '../../run/open-run.js';
import { inLockedTerms } from '../../run/probes/arms.js';
import type { LoggedDecision } from '../../run/read-decisions.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { toDecisions } from '../../run/to-decisions.js';
import { seededRandom, shuffled } from '../../stats/random.js';
import { decisionKey, decisionName } from './check-decisions.js';
import { conclude, type Findings, type VerifyOptions } from './verification.js';

/** Compares recorded decisions with their source file, and with `rerun` repeats a sample of local calls. */
export async function checkCandidates(
  run: StoredRun,
  study: LoadedStudy,
  log: readonly LoggedDecision[],
  { rerun, progress = () => {}, notify }: VerifyOptions,
  findings: Findings,
): Promise<void> {
  const { folder, lock } = run;
  // These are large, and are not needed if every candidate is taken as logged.
  let index: { logged: Map<string, LoggedDecision>; works: Work[] } | undefined;
  const trusted: string[] = [];
  for (const [name, config] of Object.entries(study.spec.candidates)) {
    const kind = kindOf(config);
    const recorded = kind.runs === 'recorded';
    if (!recorded && (kind.runs === 'remote' || rerun === undefined)) {
      trusted.push(name);
      continue;
    }
    const missing: Problem[] = [];
    const inputs = await collecting(missing, () => inputsNow(lock, study, name, progress));
    if (!inputs && !recorded) throw new InputError(missing);
    if (!inputs) {
      findings.notes.push(
        `The recorded answers of "${name}" are not available, so its decisions were not compared with them.`,
      );
      continue;
    }
    // Code that is not the locked code is never run.
    const changes = inputChanges(run.record.code?.[name] ?? lock.inputs[name] ?? {}, inputs);
    findings.faults.push(
      ...changes.map((change) => ({ message: `candidate "${name}": ${change} since the lock` })),
    );
    if (changes.length > 0) continue;

    const { logged, works } = (index ??= {
      logged: new Map(log.map((one) => [decisionKey(one.decision), one])),
      works: pendingWork(study, undefined, { has: () => false }, progress),
    });
    progress({ task: `checking the decisions of ${name}` });
    const made = works
      .filter(({ setting }) => setting.name === name)
      .map((work) => ({
        ...work,
        calls: work.calls.filter((call) =>
          logged.has(decisionKey({ ...call, question: call.questions[0]!.name })),
        ),
      }));
    const chosen = recorded ? made : sampled(made, rerun!, study.spec.seed, name);
    const code = kind.ownCode
      ? `, which runs ${JSON.stringify(config.command ?? config.path)}`
      : '';
    if (!recorded) notify?.(`Rerunning "${name}" (${config.kind})${code}.`);
    const faults: Problem[] = [];
    for (const work of chosen)
      if (work.calls.length > 0) faults.push(...(await askAgain(study, work, logged)));
    if (recorded && faults.length > 0 && mayHaveMoved(run, { key: 'recorded answers' })) {
      findings.notes.push(
        `This version reads ${counted(faults.length, 'recorded answer')} of "${name}" differently from the run.`,
      );
      continue;
    }
    const calls = chosen.flatMap((work) => work.calls).length;
    conclude(
      findings,
      faults.map((fault) => ({ ...fault, file: join(folder, RUN_FILES.decisions) })),
      recorded
        ? `Every decision of "${name}" is what its locked input gives.`
        : `A rerun of ${calls} calls of "${name}"${code && `${code},`} gives the logged answers and probabilities.`,
    );
  }
  if (trusted.length > 0)
    findings.notes.push(
      `The decisions of ${trusted.join(', ')} are taken as logged. ${rerun === undefined ? 'No model and no code of the spec was run; --rerun repeats a sample of local calls.' : 'A remote candidate is never called.'}`,
    );
}

function sampled(works: Work[], size: number, seed: number, name: string): Work[] {
  const all = works.flatMap(({ calls }) => calls);
  const sample = new Set(shuffled(all, seededRandom(seed, 'rerun', name)).slice(0, size));
  return works.map((work) => ({ ...work, calls: work.calls.filter((call) => sample.has(call)) }));
}

/** Tolerance for rounding differences between CPUs. */
const MODEL_TOLERANCE = 1e-3;
const ANSWER_KEYS = ['answer', 'failure', 'probabilities', 'probability', 'confidence'] as const;

/** Makes some calls again, and reports each logged decision that differs. */
async function askAgain(
  study: LoadedStudy,
  { config, setting, calls }: Work,
  logged: ReadonlyMap<string, LoggedDecision>,
): Promise<Problem[]> {
  const recorded = kindOf(config).runs === 'recorded';
  const keys = recorded ? ([...ANSWER_KEYS, 'latency_ms', 'cost_usd'] as const) : ANSWER_KEYS;
  const source = recorded ? 'its locked input' : 'a rerun';
  const faults: Problem[] = [];
  const { candidate } = await startCandidate(config, setting, trialStates(study));
  try {
    for (const call of calls) {
      const { item: id, state, questions, rewording } = call;
      const { result } = await attempt(
        candidate,
        { id, state, questions },
        callPolicy(config).timeout_ms,
      );
      const failed = (
        error: CallError,
      ): [string, { failure: NonNullable<Decision['failure']>; message: string }][] =>
        questions.map(({ name }) => [
          name,
          { failure: error.facts.failure ?? 'error', message: error.message },
        ]);
      const reply =
        result instanceof CallError ? { answers: Object.fromEntries(failed(result)) } : result;
      for (const made of toDecisions(call, questions, reply, recorded ? undefined : {})) {
        const now = rewording ? inLockedTerms(made, rewording) : made;
        const before = logged.get(decisionKey(now));
        // A timeout says how busy the machine was, not what the candidate answers.
        if (!before || (!recorded && [before.decision.failure, now.failure].includes('timeout')))
          continue;
        const key = keys.find(
          (one) => !alike(before.decision[one], now[one], recorded ? 1e-9 : MODEL_TOLERANCE),
        );
        if (key === undefined) continue;
        const [was, is] = [before.decision[key], now[key]].map(
          (value) => JSON.stringify(value)?.slice(0, 120) ?? 'absent',
        );
        faults.push({
          line: before.line,
          message: `"${key}" is ${was}, but ${source} gives ${is}: ${decisionName(now)}`,
        });
      }
    }
  } finally {
    await candidate.close?.();
  }
  return faults;
}

function alike(a: unknown, b: unknown, tolerance: number): boolean {
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((one, at) => alike(one, b[at], tolerance));
  return typeof a === 'number' && typeof b === 'number' ? Math.abs(a - b) <= tolerance : a === b;
}
