import { isRecord, type Json } from '../support/json.js';
import {
  contentBlocks,
  contentText,
  usageOf,
  type RequestEvent,
  type TranscriptEvent,
} from './transcript.js';

/** Converts pi's messages, whether they come from a session file or from a live extension. */
export function piEvents(messages: readonly unknown[]): TranscriptEvent[] {
  return messages.filter(isRecord).flatMap((message): TranscriptEvent | TranscriptEvent[] => {
    const text = contentText(message.content);
    const date = new Date(Number(message.timestamp));
    const time = Number.isNaN(date.getTime()) ? undefined : date.toISOString();
    switch (message.role) {
      case 'user':
        return { type: 'prompt', text };
      case 'assistant':
        return [
          requestOf(message, time),
          { type: 'message', text },
          ...contentBlocks(message.content)
            .filter(({ type }) => type === 'toolCall')
            .map(({ id, name, arguments: args }): TranscriptEvent => {
              const call = { id: String(id), tool: String(name), args: (args ?? {}) as Json };
              return { type: 'call', ...call, time };
            }),
        ];
      case 'toolResult': {
        const isError = message.isError === true;
        return { type: 'output', id: String(message.toolCallId), text, isError, time };
      }
      case 'compactionSummary':
        return { type: 'compaction', summary: contentText(message.summary) };
      case 'branchSummary':
        return { type: 'message', text: contentText(message.summary) };
      case 'bashExecution':
        if (message.excludeFromContext) return [];
        return {
          type: 'message',
          text: [message.command, message.output].map(contentText).join('\n'),
        };
      case 'custom':
      case 'hookMessage':
        return { type: 'message', text };
      default:
        return [];
    }
  });
}

function requestOf({ model, usage }: Record<string, unknown>, time?: string): RequestEvent {
  const { input, output, cacheRead, cacheWrite, cacheWrite1h } = isRecord(usage) ? usage : {};
  return {
    type: 'request',
    time: time === undefined ? undefined : Date.parse(time),
    model: typeof model === 'string' ? model : undefined,
    usage: usageOf({
      input,
      output,
      cache_read: cacheRead,
      cache_write: cacheWrite,
      cache_write_1h: cacheWrite1h,
    }),
  };
}
