import {
  contentBlocks,
  contentText,
  tokens,
  usageOf,
  type OutputEvent,
  type TranscriptEvent,
  type Usage,
} from '../../core/transcript/transcript.js';
import {
  callOf,
  compacted,
  eachRecord,
  firstPrompt,
  millisecondsOf,
  recordAt,
  stringOf,
  timeOf,
  type LogReader,
  type LogRecord,
} from './log-reader.js';
import { userTurn } from './user-turn.js';

/** A session as `opencode export` prints it. Sessions in its database are put in the same form. */
export const opencode: LogReader = {
  format: 'opencode',
  recognises: (record) =>
    'id' in recordAt(record, 'info') &&
    Array.isArray(record.messages) &&
    contentBlocks(record.messages).every((one) => 'info' in one && 'parts' in one),

  read: eachRecord((record) => {
    const { id, parentID } = recordAt(record, 'info');
    const messages = contentBlocks(record.messages).map((one) => ({
      info: recordAt(one, 'info'),
      parts: contentBlocks(one.parts),
    }));
    const events: TranscriptEvent[] = [];
    const starts = new Map<unknown, number>();
    let pruned: { id: string; time: number }[] = [];
    let kept: TranscriptEvent[] = [];
    for (const { info, parts } of messages) {
      // OpenCode marks a pruned output with the time at which it left the context.
      const now = Number(recordAt(info, 'time').created);
      const ids = pruned.filter(({ time }) => time <= now).map((one) => one.id);
      if (ids.length > 0) events.push({ type: 'cleared', ids });
      pruned = pruned.filter(({ time }) => !(time <= now));
      for (const part of parts) {
        const time = recordAt(part, 'state', 'time').compacted;
        if (typeof time === 'number') pruned.push({ id: String(part.callID), time });
        if (part.type === 'compaction')
          kept = events.slice(starts.get(part.tail_start_id) ?? events.length);
      }
      starts.set(info.id, events.length);
      for (const event of info.role === 'user' ? userEvents(parts) : replyEvents(info, parts))
        events.push(event);
      if (info.summary === true && !info.error)
        events.push(...compacted(events, kept, contentText(parts.filter(isText))));
    }
    // A fork has new ids and names no parent, but it keeps the time and text of its first message.
    const [start, task] = [
      timeOf(recordAt(messages[0], 'info', 'time').created),
      firstPrompt(events),
    ];
    const transcripts = events.length > 0 ? [{ events, subAgent: Boolean(parentID) }] : [];
    return { transcripts, sessionIds: [id, parentID, start && task && `${start} ${task}`] };
  }),
};

function isText(part: LogRecord): boolean {
  return part.type === 'text' && part.ignored !== true;
}

function userEvents(parts: readonly LogRecord[]): TranscriptEvent[] {
  return parts.filter(isText).flatMap((part) => {
    const text = contentText(part.text);
    return part.synthetic ? { type: 'message', text } : userTurn(text);
  });
}

/** A message of an early version holds several requests, each of which ends with a `step-finish`. */
function replyEvents(info: LogRecord, parts: readonly LogRecord[]): TranscriptEvent[] {
  const steps: LogRecord[][] = [[]];
  for (const part of parts) {
    if (part.type === 'step-start' && steps.at(-1)!.some(({ type }) => type === 'step-finish'))
      steps.push([]);
    steps.at(-1)!.push(part);
  }
  return steps.flatMap((step, at): TranscriptEvent[] => {
    const started =
      at === 0
        ? recordAt(info, 'time').created
        : step.map((part) => recordAt(part.state ?? part, 'time').start).find(Boolean);
    const finish =
      step.find(({ type }) => type === 'step-finish') ?? (steps.length === 1 ? info : {});
    const [time, calls] = [timeOf(started), step.filter(({ type }) => type === 'tool')];
    return [
      {
        type: 'request',
        time: millisecondsOf(time),
        model: stringOf(info.modelID),
        usage: usageIn(recordAt(finish, 'tokens')),
      },
      { type: 'message', text: contentText(step.filter(isText)), time },
      ...calls.map((part) => callOf(part.callID, part.tool, recordAt(part, 'state').input, time)),
      ...calls.flatMap(outputOf),
    ];
  });
}

function usageIn({ input, output, reasoning, total, cache }: LogRecord): Usage | undefined {
  const { read, write } = recordAt(cache);
  // Some versions count reasoning within the output, as their total shows.
  const isWithin = tokens(total) === tokens(input) + tokens(output) + tokens(read) + tokens(write);
  return usageOf({
    input,
    cache_read: read,
    cache_write: write,
    output: tokens(output) + (isWithin ? 0 : tokens(reasoning)),
  });
}

function outputOf(part: LogRecord): OutputEvent | [] {
  const { status, output, error, metadata, time } = recordAt(part, 'state');
  if (status !== 'completed' && status !== 'error') return [];
  const text = contentText(status === 'error' ? error : output);
  const isError = status === 'error' || Boolean(recordAt(metadata).exit);
  const event: OutputEvent = {
    type: 'output',
    id: String(part.callID),
    text,
    isError,
    time: timeOf(recordAt(time).end),
  };
  if (status === 'error' && text.includes('user rejected permission')) event.deniedBy = 'user';
  if (status === 'error' && text.includes('a rule which prevents you')) event.deniedBy = 'policy';
  return event;
}
