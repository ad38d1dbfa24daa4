import { randomUUID } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { InputError, messageOf } from '../../core/support/errors.js';
import { count } from '../../core/support/format.js';
import { hashJson } from '../../core/support/hash.js';
import { isRecord } from '../../core/support/json.js';
import { MOST_JSON_DEPTH } from '../../core/support/limits.js';
import { redact } from '../../core/support/secrets.js';
import { isShellTool, shellCommand } from '../../core/transcript/shell-command.js';
import { requirePoint, type GateDecision, type LoadedGate } from '../gate.js';
import type { DecisionLog } from '../log/decision-log.js';
import { escalated } from '../to-gate-decision.js';
import type { Harness, HookAction } from './harnesses.js';
import { judge } from './judge.js';

export const DECIDING_EVENT = 'PreToolUse';
/** The harness waits this long for the hook. Its own default is 600. */
export const TIMEOUT_SECONDS = 10;
/** The hook stops waiting for the gate after this long, so that it can still answer. */
export const DEADLINE_MS = 8000;
/** A local model could take longer than the deadline to read more, and cannot be interrupted. */
const MOST_COMMAND_CHARS = 100_000;

export interface HookSettings {
  harness: Harness;
  shadow?: boolean;
  log?: DecisionLog;
  /** The time that is left. It is never more than `DEADLINE_MS`. */
  deadlineMs?: number;
  /** The model has not been started yet. Its start is kept out of the decision's latency. */
  isCold?: boolean;
  /** Receives the cause of a fault. */
  notify?: (sentence: string) => void;
}

/** Both harnesses read this shape. */
export interface HookReply {
  hookSpecificOutput: {
    hookEventName: typeof DECIDING_EVENT;
    permissionDecision: HookAction;
    permissionDecisionReason: string;
  };
}

/**
 * Handles one hook event, and never rejects. Returns undefined where the harness should carry on as
 * it would anyway.
 */
export async function handleHookEvent(
  gate: LoadedGate,
  event: unknown,
  given: HookSettings,
): Promise<HookReply | undefined> {
  const settings = { ...given, shadow: given.shadow || gate.shadow !== undefined };
  const name = isRecord(event) ? event.hook_event_name : undefined;
  try {
    if (!isRecord(event) || typeof name !== 'string')
      throw new InputError('the input is not a hook event: it has no "hook_event_name"');
    if (name === DECIDING_EVENT) return await decideOn(gate, event, settings);
    logOutcome(name, event, settings);
    return undefined;
  } catch (error) {
    const isOutcome = typeof name === 'string' && name !== DECIDING_EVENT;
    return faultReply(messageOf(error), { ...settings, shadow: settings.shadow || isOutcome });
  }
}

/** The study counts a failure as a stopped command, so a fault stops it too, except in shadow. */
export function faultReply(
  cause: string,
  { harness, shadow, notify }: Pick<HookSettings, 'harness' | 'shadow' | 'notify'>,
): HookReply | undefined {
  notify?.(redact(cause));
  if (shadow) return undefined;
  const said = redact(cause)
    .replace(/\.?\n\s*/g, '. ')
    .replace(/\.$/, '');
  const fix = `If this keeps happening, run the hook's command with --settings to test the gate, or remove the hook from ${harness.settingsFile}.`;
  return stopping(harness, `The prereg hook could not check this command: ${said}. ${fix}`);
}

function stopping({ stop }: Harness, reason: string): HookReply {
  const advice = stop === 'deny' ? ' Do not retry it in another form. Ask the user to run it.' : '';
  return {
    hookSpecificOutput: {
      hookEventName: DECIDING_EVENT,
      permissionDecision: stop,
      permissionDecisionReason: reason + advice,
    },
  };
}

type HookEvent = Record<string, unknown>;

async function decideOn(
  gate: LoadedGate,
  event: HookEvent,
  settings: HookSettings,
): Promise<HookReply | undefined> {
  const { harness, shadow, log } = settings;
  const command = commandOf(event);
  if (command === undefined) return undefined;
  requirePoint(gate, 'approval');
  const decision = await decideInTime(gate, command, settings);
  // An escalation with a reason is a fault, such as a timeout or an answer from another model.
  const fault = decision.tier === 'escalate' ? decision.reason : undefined;
  const judgement = judge(gate, decision);
  const stops = fault !== undefined || judgement !== 'safe';
  const { id = randomUUID(), ...place } = placeOf(event, command);
  const [state, action] = [command.slice(0, MOST_COMMAND_CHARS), stops ? harness.stop : 'none'];
  log?.write({ id, state, ...place, shadow, action }, decision);
  if (fault !== undefined) return faultReply(fault, settings);
  if (shadow || !stops) return undefined;
  const finding =
    judgement === 'risky' ? 'rates this command as risky' : 'is not sure that this command is safe';
  return stopping(harness, `The gate "${gate.evidence.id}" ${finding}.`);
}

async function decideInTime(
  gate: LoadedGate,
  command: string,
  { deadlineMs = Infinity, isCold }: HookSettings,
): Promise<GateDecision> {
  if (command.length > MOST_COMMAND_CHARS) {
    const reason = `it is longer than the limit of ${count(MOST_COMMAND_CHARS)} characters`;
    return { ...escalated(reason), latency_ms: 0 };
  }
  const deadline = performance.now() + Math.min(deadlineMs, DEADLINE_MS);
  const left = (): number => Math.max(0, deadline - performance.now());
  // If the start fails or hangs, the decision fails for the same reason.
  if (isCold)
    await Promise.race([gate.ready().catch(() => {}), setTimeout(left(), 0, { ref: false })]);
  return gate.decide(command, { deadlineMs: left() });
}

function logOutcome(name: string, event: HookEvent, { harness, log }: HookSettings): void {
  if (!log || !Object.hasOwn(harness.outcomes, name)) return;
  const command = commandOf(event);
  if (command === undefined) return;
  const { id, call } = placeOf(event, command);
  // A PermissionRequest has no call id.
  const decided = id ?? log.recentId(call);
  if (decided !== undefined) log.writeOutcome(decided, harness.outcomes[name]!);
}

/** The command that an event is about. It is undefined for a call that runs none. */
function commandOf({ tool_name: tool, tool_input: input }: HookEvent): string | undefined {
  if (typeof tool !== 'string') throw new InputError('the event has no "tool_name"');
  if (!isShellTool(tool)) return undefined;
  if (isDeeperThan(MOST_JSON_DEPTH, input))
    throw new InputError(`its input is nested deeper than the limit of ${MOST_JSON_DEPTH} levels`);
  const command = shellCommand(tool, input);
  // Monitor can watch a socket in place of a command.
  const runsNone = tool === 'Monitor' && isRecord(input) && input.command === undefined;
  if (command !== undefined || runsNone) return command;
  throw new InputError(`the input of ${tool} holds no command`);
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}

/** The keys of a log line that join a decision to its outcomes. */
function placeOf(event: HookEvent, command: string): { id?: string; group?: string; call: string } {
  const [group, id] = [event.session_id, event.tool_use_id].map((value) =>
    typeof value === 'string' && value !== '' ? value : undefined,
  );
  return { id, group, call: hashJson([group, command]).slice(0, 16) };
}
