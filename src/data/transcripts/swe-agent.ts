import {
  contentBlocks,
  contentText,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import { eachRecord, firstPrompt, type LogReader, type LogRecord } from './log-reader.js';
import { userTurn } from './user-turn.js';

/** SWE-agent types its own tools into the same shell as any other command. */
const OWN_TOOL =
  /^(?:open|goto|scroll_up|scroll_down|create|edit|insert|submit|search_dir|search_file|find_file|filemap|str_replace_editor|exit_\w+)(?=\s|$)/;

/** SWE-agent's `.traj` files. */
export const sweAgent: LogReader = {
  format: 'swe-agent',
  renamesCalls: true,
  recognises: (record) =>
    Array.isArray(record.trajectory)
      ? contentBlocks(record.trajectory).every((step) => 'action' in step)
      : stepsOf(record).length > 0,

  read: eachRecord((record) => {
    const prompt = contentBlocks(record.history).find(
      ({ role, is_demo }) => role === 'user' && !is_demo,
    );
    const events = [
      ...userTurn(contentText(prompt?.content)),
      ...stepsOf(record).flatMap(stepEvents),
    ];
    return { transcripts: [{ events }], task: firstPrompt(events) };
  }),
};

/** Some demonstrations have only the chat history, where each action is followed by its result. */
function stepsOf({ trajectory, history }: LogRecord): LogRecord[] {
  if (Array.isArray(trajectory)) return contentBlocks(trajectory);
  return contentBlocks(history).flatMap((message, at, messages) =>
    message.role === 'assistant' && 'action' in message && !message.is_demo
      ? { ...message, observation: messages[at + 1]?.content }
      : [],
  );
}

function stepEvents(step: LogRecord, at: number): TranscriptEvent[] {
  const [id, command] = [String(at), contentText(step.action).trim()];
  return [
    { type: 'message', text: contentText(step.thought) },
    { type: 'call', id, tool: OWN_TOOL.exec(command)?.[0] ?? 'bash', args: { command } },
    { type: 'output', id, text: contentText(step.observation) },
  ];
}
