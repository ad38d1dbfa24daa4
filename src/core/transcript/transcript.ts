import { isRecord, type Json } from '../support/json.js';

/** A turn of the user: something that the agent was asked to do. */
export interface PromptEvent {
  type: 'prompt';
  text: string;
}

/** The tokens of one request. `input`, `cache_write` and `cache_read` sum to its prompt. */
export interface Usage {
  /** The part of the prompt that was neither read from the cache nor written to it. */
  input: number;
  /** Includes `cache_write_1h`. */
  cache_write: number;
  cache_write_1h: number;
  cache_read: number;
  /** Includes reasoning. */
  output: number;
}

/** One call of the model. The events before it are its context, and its reply follows it. */
export interface RequestEvent {
  type: 'request';
  /** Milliseconds since 1970. */
  time?: number;
  model?: string;
  /** Absent if the log has none. */
  usage?: Usage;
}

/** Other text in the context, such as a reply of the agent or a notice from the harness. */
export interface MessageEvent {
  type: 'message';
  text: string;
  time?: string;
}

export interface CallEvent {
  type: 'call';
  id: string;
  tool: string;
  args: Json;
  time?: string;
}

/** The result of the latest earlier call with the same id. */
export interface OutputEvent {
  type: 'output';
  id: string;
  text: string;
  isError?: boolean;
  /** Set if the call did not run because the user or a policy refused it. */
  deniedBy?: 'user' | 'policy';
  time?: string;
}

/** The harness replaced the whole context. Whatever it kept is repeated in the events that follow. */
export interface CompactionEvent {
  type: 'compaction';
  summary?: string;
}

/** The harness removed these outputs from the context, and kept everything else. */
export interface ClearedEvent {
  type: 'cleared';
  ids: string[];
}

/**
 * A transcript is the list of what entered one agent's context, in order. System prompts and the
 * model's private reasoning are left out, because many logs and frameworks do not expose them.
 */
export type TranscriptEvent =
  | PromptEvent
  | RequestEvent
  | MessageEvent
  | CallEvent
  | OutputEvent
  | CompactionEvent
  | ClearedEvent;

/** Returns the text of a message's content, which is a string or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === 'string') return content;
  return contentBlocks(content)
    .flatMap(({ text }) => (typeof text === 'string' ? text : []))
    .join('\n');
}

export function contentBlocks(content: unknown): Record<string, unknown>[] {
  return Array.isArray(content) ? content.filter(isRecord) : [];
}
