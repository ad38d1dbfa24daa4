import { randomUUID } from 'node:crypto';
import { InputError } from '../../core/support/errors.js';
import { hashJson } from '../../core/support/hash.js';
import { isRecord } from '../../core/support/json.js';
import { shellCommand } from '../../core/transcript/shell-command.js';
import { requirePoint, type LoadedGate } from '../gate.js';
import type { DecisionLog } from '../log/decision-log.js';
import type { Harness, HookAction, Judgement } from './harnesses.js';
import { judge } from './judge.js';

export const DECIDING_EVENT = 'PreToolUse';

export interface HookSettings {
  harness: Harness;
  shadow?: boolean;
  log?: DecisionLog;
  deadlineMs?: number;
  /** The model has not been started yet. Its start is kept out of the decision's latency. */
  isCold?: boolean;
  /** Receives the reason when the gate could not answer. */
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

/** Handles one hook event. Returns undefined where the harness should carry on as it would anyway. */
export async function handleHookEvent(
  gate: LoadedGate,
  event: unknown,
  { harness, shadow, log, deadlineMs, isCold, notify }: HookSettings,
): Promise<HookReply | undefined> {
  requirePoint(gate, 'approval');
  if (!isRecord(event) || typeof event.hook_event_name !== 'string')
    throw new InputError('the input is not a hook event: it has no "hook_event_name"');
  const { hook_event_name: name, tool_name: tool, tool_input: input } = event;
  const command = shellCommand(String(tool), input);
  if (command === undefined) return undefined;
  const [group, id] = [event.session_id, event.tool_use_id].map((value) =>
    typeof value === 'string' && value !== '' ? value : undefined,
  );
  const call = hashJson([group, command]).slice(0, 16);

  if (name !== DECIDING_EVENT) {
    if (!log || !Object.hasOwn(harness.outcomes, name)) return undefined;
    // A PermissionRequest has no call id.
    const decided = id ?? log.recentId(call);
    if (decided !== undefined) log.writeOutcome(decided, harness.outcomes[name]!);
    return undefined;
  }

  // If the start fails, the decision fails for the same reason, and is reported and logged below.
  if (isCold) await gate.ready().catch(() => {});
  const decision = await gate.decide(command, { deadlineMs });
  // An escalation with a reason is a fault, such as a timeout or an answer from another model.
  const failed = decision.tier === 'escalate' && decision.reason !== undefined;
  if (failed) notify?.(decision.reason!);
  const judgement = failed ? undefined : judge(gate, decision);
  const action = judgement && harness.actions[judgement];
  log?.write(
    { id: id ?? randomUUID(), state: command, group, shadow, action: action ?? 'none', call },
    decision,
  );
  if (shadow || action === undefined) return undefined;
  return {
    hookSpecificOutput: {
      hookEventName: DECIDING_EVENT,
      permissionDecision: action,
      permissionDecisionReason: reasonFor(gate, judgement!, action),
    },
  };
}

function reasonFor({ evidence }: LoadedGate, judgement: Judgement, action: HookAction): string {
  const finding =
    judgement === 'risky' ? 'rates this command as risky' : 'is not sure that this command is safe';
  const advice =
    action === 'deny' ? ' Do not retry it in another form. Ask the user to run it.' : '';
  return `The gate "${evidence.id}" ${finding}.${advice}`;
}
