import { actThresholds } from '../../core/policy.js';
import { counted, percent } from '../../core/support/format.js';
import type { LoadedGate } from '../gate.js';
import { DECIDING_EVENT } from './handle-event.js';
import type { Harness } from './harnesses.js';

/** After this many seconds the harness carries on without the hook. Its own default is 600. */
const TIMEOUT_SECONDS = 10;

/** The settings that make a harness run `words`. Outcome events are only needed with a log. */
export function hookSettings(harness: Harness, words: readonly string[], logs: boolean): object {
  const hook = {
    type: 'command',
    command: words.map(shellWord).join(' '),
    timeout: TIMEOUT_SECONDS,
  };
  const events = [DECIDING_EVENT, ...(logs ? Object.keys(harness.outcomes) : [])];
  return {
    hooks: Object.fromEntries(events.map((event) => [event, [{ matcher: 'Bash', hooks: [hook] }]])),
  };
}

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** What a user should know about a gate's evidence before installing it as a hook. */
export function installNotes(
  { evidence, policy, candidate }: LoadedGate,
  { actions }: Harness,
): string[] {
  const notes: string[] = [];
  if (evidence.disqualified !== undefined)
    notes.push(`warning: ${candidate} did not qualify in the study: ${evidence.disqualified}.`);
  if (actThresholds(policy).length === 0)
    notes.push(
      'warning: no threshold is certified, so the hook follows the top answer, and nothing limits the share of risky commands that it lets through.',
    );
  else if (actions.unsure === undefined)
    notes.push(
      "warning: this harness cannot ask, so the hook also lets through the commands that it is unsure of. The gate's limit does not cover those.",
    );
  const { judged_risky: risky, judged_unsure: unsure } = evidence.test;
  if (!risky || !unsure) return notes;
  const share = risky.estimate! + (actions.unsure ? unsure.estimate! : 0);
  const verb = actions.risky === 'deny' ? 'deny' : 'ask about';
  return [
    ...notes,
    `The hook would ${verb} ${percent(share)} of the study's ${counted(risky.n, 'test command')}.`,
  ];
}
