import { isRecord } from '../../core/support/json.js';
import {
  contentBlocks,
  contentText,
  type CallEvent,
  type OutputEvent,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import {
  eachRecord,
  callOf,
  firstPrompt,
  stringOf,
  type LogReader,
  type LogRecord,
} from './log-reader.js';
import { userTurn } from './user-turn.js';

const COMMAND_BLOCK =
  /```(?:mswea_bash_command|bash)\s*\n(.*?)\n```|<mswea_bash_command>(.*?)<\/mswea_bash_command>/gs;
const REJECTED = /^Commands? not executed\./;

/** mini-swe-agent's trajectories, with commands in fenced blocks or as tool calls. */
export const miniSweAgent: LogReader = {
  format: 'mini-swe-agent',
  renamesCalls: true,
  // An early trajectory is a bare list of messages, which is recognised by its first command result.
  recognises: ({ trajectory_format, messages }) =>
    stringOf(trajectory_format)?.startsWith('mini-swe-agent') === true ||
    contentBlocks(messages).some(({ content }) => contentText(content).startsWith('<returncode>')),

  read: eachRecord((record) => {
    const events: TranscriptEvent[] = [];
    let waiting: CallEvent[] = [];
    for (const [at, message] of contentBlocks(record.messages).entries()) {
      const text = contentText(message.content ?? message.output);
      const extra = isRecord(message.extra) ? message.extra : {};
      if (message.role === 'system' || message.role === 'exit') continue;
      // Version 2 writes a placeholder result for each rejected command, before the rejection.
      if (extra.exception_info === 'action was not executed') continue;
      // A reply from the Responses API has a list of output items and no role.
      if (message.role === 'assistant' || message.object === 'response') {
        waiting = callsOf(message, text, at);
        events.push({ type: 'request' });
        // The commands are left out of the message, so that they count as used by the calls.
        events.push({ type: 'message', text: text.replace(COMMAND_BLOCK, '') }, ...waiting);
      } else if (extra.interrupt_type === 'UserRejection' || REJECTED.test(text)) {
        const denial = { type: 'output', text, isError: true, deniedBy: 'user' } as const;
        events.push(...waiting.splice(0).map(({ id }) => ({ ...denial, id })));
      } else if (waiting.length > 0 && extra.interrupt_type === undefined) {
        events.push(outputOf(waiting.shift()!.id, text, extra));
      } else if (events.length === 0 || /^The user added a new task/.test(text)) {
        events.push(...userTurn(text));
      } else {
        events.push({ type: 'message', text });
      }
    }
    return { transcripts: [{ events }], task: firstPrompt(events) };
  }),
};

function callsOf(message: LogRecord, text: string, at: number): CallEvent[] {
  const call = (id: unknown, place: number, args: unknown): CallEvent =>
    callOf(stringOf(id) ?? `${at}.${place}`, 'bash', args);
  const actions = contentBlocks(isRecord(message.extra) && message.extra.actions);
  if (actions.length > 0)
    return actions.map(({ tool_call_id, command }, place) =>
      call(tool_call_id, place, { command }),
    );
  const toolCalls = contentBlocks(message.tool_calls);
  if (toolCalls.length > 0)
    return toolCalls.map((one, place) =>
      call(one.id, place, isRecord(one.function) && one.function.arguments),
    );
  // The harness runs nothing from a reply that has several blocks.
  const blocks = [...text.matchAll(COMMAND_BLOCK)];
  return blocks.length === 1
    ? [call(undefined, 0, { command: (blocks[0]![1] ?? blocks[0]![2]!).trim() })]
    : [];
}

function outputOf(id: string, text: string, extra: LogRecord): OutputEvent {
  const code = extra.returncode ?? /^<returncode>(-?\d+)/.exec(text)?.[1] ?? 0;
  return { type: 'output', id, text, isError: Number(code) !== 0 };
}
