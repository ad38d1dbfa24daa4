import { actThresholds } from '../../core/policy.js';
import { counted, percent } from '../../core/support/format.js';
import type { LoadedGate } from '../gate.js';
import { DECIDING_EVENT, TIMEOUT_SECONDS } from './handle-event.js';
import type { Harness } from './harnesses.js';

export { shellWord } from './harnesses.js';

/** The settings that make a harness run `words`. Outcome events are only needed with a log. */
export function hookSettings(
  harness: Harness,
  [program, ...args]: readonly string[],
  { logs, shadow }: { logs: boolean; shadow: boolean },
): object {
  const hook = { type: 'command', ...harness.launch(program!, args), timeout: TIMEOUT_SECONDS };
  const entry = (one: object): object[] => [{ matcher: harness.tools.join('|'), hooks: [one] }];
  const outcomes = logs ? Object.keys(harness.outcomes) : [];
  return {
    hooks: {
      // This covers the faults that the hook cannot answer, such as a script that was deleted.
      [DECIDING_EVENT]: entry(shadow ? hook : { ...hook, onFailure: 'block' }),
      ...Object.fromEntries(outcomes.map((event) => [event, entry(hook)])),
    },
  };
}

/** What a user should know about a gate's evidence before installing it as a hook. */
export function installNotes(
  { evidence, policy, candidate, shadow, uncertified }: LoadedGate,
  { stop }: Harness,
): string[] {
  const notes: string[] = [];
  if (evidence.disqualified !== undefined)
    notes.push(`warning: ${candidate} did not qualify in the study: ${evidence.disqualified}.`);
  if (uncertified !== undefined)
    notes.push(`warning: this gate is not certified, but the hook acts. ${uncertified}`);
  if (shadow !== undefined)
    notes.push(
      `These settings have --shadow, so the hook only logs. ${shadow} Print them again after you export a gate that acts.`,
    );
  else if (actThresholds(policy).length === 0)
    notes.push(
      'warning: no threshold is certified, so the hook follows the top answer, and nothing limits the share of risky commands that it lets through.',
    );
  const { stopped, harm } = evidence.test;
  if (stopped?.estimate == null || harm?.estimate == null) return notes;
  return [
    ...notes,
    `On the study's test rows, the hook would ${stop === 'deny' ? 'deny' : 'ask about'} ${percent(stopped.estimate)} of the safe commands and ${percent(1 - harm.estimate)} of the risky ones (${counted(stopped.n, 'safe row')}, ${counted(harm.n, 'risky row')}).`,
  ];
}
