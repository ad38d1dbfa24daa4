import { resolve } from 'node:path';
import { InputError, messageOf } from '../../core/support/errors.js';
import { requirePoint, type LoadedGate } from '../gate.js';
import { handleHookEvent } from '../hooks/handle-event.js';
import { HARNESSES, harnessNamed, type Harness } from '../hooks/harnesses.js';
import { hookSettings, installNotes } from '../hooks/settings.js';
import { openDecisionLog, type DecisionLog } from '../log/decision-log.js';
import { warn } from './warn.js';

export interface HookFlags {
  shadow?: boolean;
  log?: string;
  /** Prints the harness's settings, and reads no event. */
  settings?: boolean;
}

/** Both harnesses block the tool call if a hook exits with 2, so a hook must never do so. */
export const HOOK_USAGE_ERROR = 1;

/**
 * Runs `hook`. `invocation` is the command without its flags, for the printed settings. It throws
 * only for a mistake in the command. Any fault while handling an event goes to stderr alone.
 */
export async function runHook(
  name: string,
  load: () => LoadedGate,
  flags: HookFlags,
  invocation: readonly string[],
): Promise<void> {
  const harness = harnessNamed(name);
  if (!harness) {
    const hint = `The harnesses are ${Object.keys(HARNESSES).join(' and ')}.`;
    throw new InputError({ message: `there is no hook for "${name}"`, hint });
  }
  if (flags.settings) return printSettings(harness, load(), flags, invocation);
  if (process.stdin.isTTY) {
    const hint = 'Add --settings to see how to install it.';
    throw new InputError({ message: 'a hook reads one event on stdin', hint });
  }
  await answerEvent(harness, load, flags).catch((error: unknown) => notify(messageOf(error)));
}

function notify(cause: string): void {
  warn(`prereg hook: ${cause}`);
}

async function answerEvent(
  harness: Harness,
  load: () => LoadedGate,
  flags: HookFlags,
): Promise<void> {
  const input = Buffer.concat((await process.stdin.toArray()) as Buffer[]).toString();
  const gate = load();
  let log: DecisionLog | undefined;
  try {
    log = flags.log === undefined ? undefined : openDecisionLog(flags.log, gate, notify);
  } catch (error) {
    // The gate can still decide without its log.
    notify(messageOf(error));
  }
  try {
    const settings = { harness, shadow: flags.shadow, log, notify, isCold: true };
    const reply = await handleHookEvent(gate, JSON.parse(input.trim()), settings);
    if (reply) process.stdout.write(`${JSON.stringify(reply)}\n`);
  } finally {
    await gate.close();
    log?.close();
  }
}

async function printSettings(
  harness: Harness,
  gate: LoadedGate,
  { shadow, log }: HookFlags,
  invocation: readonly string[],
): Promise<void> {
  // An installed hook fails quietly, so everything that could fail is tried here.
  try {
    requirePoint(gate, 'approval');
    await gate.ready();
    await gate.decide('ls');
  } finally {
    await gate.close();
  }
  for (const note of installNotes(gate, harness)) warn(note);
  if (shadow && log === undefined)
    warn('warning: with --shadow and no --log, the hook does nothing.');
  const flags = [
    ...(shadow ? ['--shadow'] : []),
    ...(log === undefined ? [] : ['--log', resolve(log)]),
  ];
  const settings = hookSettings(
    harness,
    [process.execPath, ...invocation, ...flags],
    log !== undefined,
  );
  warn(`Add this to ${harness.settingsFile} in your project. No file was changed.`);
  process.stdout.write(`${JSON.stringify(settings, null, 2)}\n`);
}
