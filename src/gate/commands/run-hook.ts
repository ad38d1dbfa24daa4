import { writeSync } from 'node:fs';
import { resolve } from 'node:path';
import { InputError, messageOf } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
import { MEGABYTE } from '../../core/support/limits.js';
import { isShellTool } from '../../core/transcript/shell-command.js';
import { requirePoint, type LoadedGate } from '../gate.js';
import {
  DEADLINE_MS,
  DECIDING_EVENT,
  faultReply,
  handleHookEvent,
  type HookReply,
} from '../hooks/handle-event.js';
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

/** Both harnesses block the tool call if a hook exits with 2, even one that runs in shadow. */
export const HOOK_USAGE_ERROR = 1;

const MOST_EVENT_MEGABYTES = 16;
/** How long after its deadline the process is ended, whatever it is waiting for. */
const GRACE_MS = 500;

/**
 * Runs `hook`. `invocation` is the command without its flags, for the printed settings. It throws
 * only for a mistake in the command. A fault while handling an event is answered.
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
  await answerEvent(harness, load, flags);
}

function notify(cause: string): void {
  warn(`prereg hook: ${cause}`);
}

async function answerEvent(
  harness: Harness,
  load: () => LoadedGate,
  flags: HookFlags,
): Promise<void> {
  const settings = { harness, shadow: flags.shadow, notify, isCold: true };
  let isAnswered = false;
  const answer = (reply: HookReply | undefined): void => {
    isAnswered = true;
    if (reply) writeSync(process.stdout.fd, `${JSON.stringify(reply)}\n`);
  };
  // A user's own code can crash or end the process, and the input may never end.
  let cause = 'the hook ended before the gate answered';
  process.on('exit', () => {
    if (!isAnswered) answer(faultReply(cause, settings));
    process.exitCode = 0;
  });
  // The harness's clock started with this process, as did `performance.now()`.
  const left = (): number => DEADLINE_MS - performance.now();
  setTimeout(
    () => {
      cause = `there was no answer within ${DEADLINE_MS / 1000} seconds`;
      process.exit();
    },
    Math.max(0, left()) + GRACE_MS,
  ).unref();

  try {
    const { text, isWhole } = await readInput();
    const event = isWhole ? parsedJson(text) : undefined;
    if (isRecord(event) && typeof event.tool_name === 'string' && !isShellTool(event.tool_name))
      return answer(undefined);
    // The harness takes no decision in answer to an outcome, even one that cannot be read.
    settings.shadow ||= isOutcome(text);
    const gate = load();
    settings.shadow ||= gate.shadow !== undefined;
    if (!isWhole)
      throw new InputError(`the event is over the limit of ${MOST_EVENT_MEGABYTES} MiB`);
    if (event === undefined) throw new InputError('the event is not valid JSON');
    const log = optionalLog(flags.log, gate);
    answer(await handleHookEvent(gate, event, { ...settings, log, deadlineMs: left() }));
    await gate.close();
    log?.close();
  } catch (error) {
    if (isAnswered) notify(messageOf(error));
    else answer(faultReply(messageOf(error), settings));
  }
}

/** Bytes past the limit are read and dropped, so that the harness can finish writing. */
async function readInput(): Promise<{ text: string; isWhole: boolean }> {
  const most = MOST_EVENT_MEGABYTES * MEGABYTE;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    if (size <= most) chunks.push(chunk);
    size += chunk.length;
  }
  return { text: Buffer.concat(chunks).toString(), isWhole: size <= most };
}

function isOutcome(text: string): boolean {
  const names = Array.from(text.matchAll(/"hook_event_name"\s*:\s*"(\w+)"/g), ([, name]) => name!);
  return names.length > 0 && !names.includes(DECIDING_EVENT);
}

/** The parser's error is dropped, because it quotes the event, which may hold a secret. */
function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return undefined;
  }
}

/** The gate can still decide without its log. */
function optionalLog(path: string | undefined, gate: LoadedGate): DecisionLog | undefined {
  try {
    return path === undefined ? undefined : openDecisionLog(path, gate, notify);
  } catch (error) {
    notify(messageOf(error));
    return undefined;
  }
}

async function printSettings(
  harness: Harness,
  gate: LoadedGate,
  { log, ...flags }: HookFlags,
  invocation: readonly string[],
): Promise<void> {
  // An installed hook that fails stops every command, so everything that could fail is tried here.
  try {
    requirePoint(gate, 'approval');
    if (log !== undefined) openDecisionLog(log, gate, notify).close();
    await gate.ready();
    const { tier, reason } = await gate.decide('ls', { deadlineMs: DEADLINE_MS });
    if (tier === 'escalate' && reason !== undefined)
      throw new InputError({
        message: `the gate failed on the command "ls": ${reason}`,
        hint: 'Fix that first, since a hook stops each command that its gate fails on.',
      });
  } finally {
    await gate.close();
  }
  const shadow = flags.shadow === true || gate.shadow !== undefined;
  for (const note of installNotes(gate, harness)) warn(note);
  if (shadow && log === undefined)
    warn('warning: with --shadow and no --log, the hook does nothing.');
  const words = [
    process.execPath,
    ...invocation,
    ...(shadow ? ['--shadow'] : []),
    ...(log === undefined ? [] : ['--log', resolve(log)]),
  ];
  const settings = hookSettings(harness, words, { logs: log !== undefined, shadow });
  warn(`Add this to ${harness.settingsFile} in your project. ${harness.afterAdding ?? ''}`.trim());
  process.stdout.write(`${JSON.stringify(settings, null, 2)}\n`);
}
