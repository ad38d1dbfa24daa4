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
  /** The provider's id of the reply. */
  id?: string;
  /** When the reply began, in milliseconds since 1970. */
  time?: number;
  model?: string;
  /** Absent if the log has none. */
  usage?: Usage;
  /** Set if an earlier transcript of the session holds this request, which was paid for once. */
  repeated?: true;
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

/**
 * Makes a usage from logged counts. Give `input` if the log counts cached tokens apart, and `prompt`
 * if it includes them. Harnesses log zeros where the provider gave no usage, so those give none.
 */
export function usageOf(
  logged: Partial<Record<keyof Usage | 'prompt', unknown>>,
): Usage | undefined {
  const [cache_write_1h, cache_read] = [tokens(logged.cache_write_1h), tokens(logged.cache_read)];
  const cache_write = Math.max(tokens(logged.cache_write), cache_write_1h);
  const uncached = tokens(logged.prompt) - cache_write - cache_read;
  // A prompt that is smaller than its cached part was logged without that part.
  const input = tokens(logged.input) + (uncached < 0 ? tokens(logged.prompt) : uncached);
  const usage = { input, cache_write, cache_write_1h, cache_read, output: tokens(logged.output) };
  return promptTokens(usage) + usage.output > 0 ? usage : undefined;
}

export function promptTokens({ input, cache_write, cache_read }: Usage): number {
  return input + cache_write + cache_read;
}

/** A logged count, or 0 if there is none. */
export function tokens(logged: unknown): number {
  const count = typeof logged === 'string' || typeof logged === 'number' ? Number(logged) : 0;
  return Number.isSafeInteger(count) && count > 0 ? count : 0;
}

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
