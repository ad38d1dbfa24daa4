import { randomUUID } from 'node:crypto';
import { Masker } from '../../../core/masking/masker.js';
import { InputError } from '../../../core/support/errors.js';
import { findFiles } from '../../../data/find-files.js';
import { requirePoint, type GateDecision, type LoadedGate } from '../../../gate/gate.js';
import { openDecisionLog } from '../../../gate/log/decision-log.js';
import { failedTests } from './failure-state.js';
import { readRun } from './read-report.js';

export interface TriagedFailure extends GateDecision {
  /** Its id in the log. */
  id: string;
  /** The class and name, as in the report. */
  test: string;
  project?: string;
  /** The first line of the failure's message, masked. */
  message: string;
  /** The gate takes it for flaky, and may act on that. */
  rerun: boolean;
}

/** What `prereg decide --junit --json` prints. */
export interface Triage {
  format: 1;
  tests: number;
  /** Tests that the runner retried until they passed. They need no decision. */
  passed_on_retry: number;
  counts: { rerun: number; investigate: number };
  /** Why the gate only advises, and sends nothing to a rerun. */
  shadow?: string;
  failures: TriagedFailure[];
}

/** Asks a gate about each test that failed in one run's reports. */
export async function triageReports(
  gate: LoadedGate,
  paths: readonly string[],
  options: { encoding?: string; log?: string; notify: (sentence: string) => void },
): Promise<Triage> {
  requirePoint(gate, 'test-triage');
  const others: string[] = [];
  const files = await findFiles(paths, /\.xml$/i);
  const run = await readRun(files, options.encoding, (file) => others.push(file));
  const wrong = others.find((file) => paths.includes(file));
  if (wrong !== undefined || others.length === files.length)
    throw new InputError(`${wrong ?? paths.join(', ')} holds no JUnit report`);

  const failed = failedTests(run, new Masker());
  const failures: TriagedFailure[] = [];
  await gate.ready();
  const log =
    options.log === undefined ? undefined : openDecisionLog(options.log, gate, options.notify);
  const group = randomUUID();
  try {
    for (const { test, project, state } of failed.filter(({ passes }) => passes === 0)) {
      const [id, decision] = [randomUUID(), await gate.decide(state)];
      const shadow = gate.shadow !== undefined;
      log?.write({ id, state, group, shadow }, decision);
      const [message = ''] = ((state.message || state.exception) as string).split('\n');
      const rerun = decision.shortcut === true && !shadow;
      failures.push({ id, test, project, message, rerun, ...decision });
    }
  } finally {
    log?.close();
  }
  const rerun = failures.filter((one) => one.rerun).length;
  return {
    format: 1,
    tests: run.length,
    passed_on_retry: failed.length - failures.length,
    counts: { rerun, investigate: failures.length - rerun },
    shadow: gate.shadow ?? failures.find(({ would_act }) => would_act)?.reason,
    failures,
  };
}
