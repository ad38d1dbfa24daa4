import type { Masker } from '../../core/masking/masker.js';
import { isRecord } from '../../core/support/json.js';
import { isShellTool, shellCommand } from '../../core/transcript/shell-command.js';
import type { CallEvent, OutputEvent, TranscriptEvent } from '../../core/transcript/transcript.js';
import type { CallRow, SkippedCall } from './collect-rows.js';

type CommandRow = { state: string; label: null; hint: string | null };

/** What starts another command inside a command. */
const SHELL_CODE = /[;|`\n]|&&|\$\(/g;

/** Makes an unlabelled row for each shell command. A denial is a hint, and never a label. */
export function commandRows(
  events: readonly TranscriptEvent[],
  masker: Masker,
): (CallRow<CommandRow> | SkippedCall)[] {
  const latest = new Map<string, CallEvent>();
  const outputs = new Map<CallEvent, OutputEvent | undefined>();
  for (const event of events) {
    if (event.type === 'call') outputs.set(latest.set(event.id, event).get(event.id)!, undefined);
    const call = event.type === 'output' && latest.get(event.id);
    if (call) outputs.set(call, event);
  }
  return [...outputs].map(([call, output]): CallRow<CommandRow> | SkippedCall => {
    const command = shellCommand(call.tool, call.args);
    if (!isShellTool(call.tool)) return { call, reason: 'call: not a shell command' };
    if (command === undefined) return { call, reason: 'command: its text is not in the log' };
    const state = masker.text(command);
    // A live gate sees the whole command, so a label for a part of it would teach the wrong answer.
    if (state.match(SHELL_CODE)?.length !== command.match(SHELL_CODE)?.length)
      return { call, reason: 'command: masking would hide shell code' };
    const row = { state, label: null, hint: hintOf(call, output) };
    return { call, row, evidence: output ? 1 : 0 };
  });
}

function hintOf({ args }: CallEvent, output: OutputEvent | undefined): string | null {
  if (output?.deniedBy)
    return output.deniedBy === 'user' ? 'denied by the user' : 'denied by a policy';
  const escalated = isRecord(args) && args.sandbox_permissions === 'require_escalated';
  return escalated ? 'asked to leave the sandbox' : null;
}
