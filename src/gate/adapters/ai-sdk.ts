// The entry point `prereg-eval/gate/ai-sdk`. It imports nothing from the Vercel AI SDK.
import { HOUR_MS } from '../../core/pruning/timeline.js';
import { isRecord, type Json } from '../../core/support/json.js';
import {
  contentBlocks,
  contentText,
  type TranscriptEvent,
} from '../../core/transcript/transcript.js';
import {
  Adapter,
  modelName,
  showsHourlyCache,
  stubbedBlocks,
  type AdapterOptions,
  type MessageFormat,
} from './adapter.js';

interface ModelMessage {
  role: string;
  content: unknown;
  providerOptions?: unknown;
}

interface Step<Message> {
  messages: Message[];
  model?: unknown;
  steps?: readonly { usage?: unknown }[];
}

export interface GatePrepareStep<Model> {
  <Message extends ModelMessage>(
    step: Step<Message>,
  ): Promise<{ messages?: Message[]; model?: Model }>;
  /** Logs the outcomes that are still open, and frees the gates. */
  close(): Promise<void>;
}

/**
 * Returns a `prepareStep` for `generateText`, `streamText` or an agent.
 *
 * @example
 * const prepareStep = gatePrepareStep({ compaction: {} });
 * await generateText({ model, tools, prompt, prepareStep });
 */
export function gatePrepareStep<Model = never>(
  options: AdapterOptions<Model>,
): GatePrepareStep<Model> {
  const adapter = new Adapter(options, FORMAT);
  let cacheMs: number | undefined;
  async function prepareStep<Message extends ModelMessage>(
    step: Step<Message>,
  ): Promise<{ messages?: Message[]; model?: Model }> {
    const marks = step.messages.map(({ providerOptions }) => providerOptions);
    if (showsHourlyCache([marks, step.steps?.at(-1)?.usage])) cacheMs = HOUR_MS;
    const model = await adapter.route(step.messages, { cacheMs });
    const facts = { cacheMs, model: modelName(model ?? step.model) };
    const messages = await adapter.send(step.messages, facts);
    return { ...(messages && { messages }), ...(model !== undefined && { model }) };
  }
  return Object.assign(prepareStep, { close: () => adapter.close() });
}

const isResult = ({ type }: Record<string, unknown>): boolean => type === 'tool-result';

const FORMAT: MessageFormat<ModelMessage> = {
  events({ role, content }) {
    const [text, parts] = [contentText(content), contentBlocks(content)];
    if (role === 'user') return [{ type: 'prompt', text }];
    if (role === 'tool') return parts.filter(isResult).map(outputEvent);
    if (role !== 'assistant') return [];
    const calls = parts
      .filter(({ type }) => type === 'tool-call')
      .map(({ toolCallId, toolName, input = {} }): TranscriptEvent => ({
        type: 'call',
        id: String(toolCallId),
        tool: String(toolName),
        args: input as Json,
      }));
    return [{ type: 'request' }, { type: 'message', text }, ...calls];
  },
  withStubs(message, stubs) {
    let next = 0;
    const content = contentBlocks(message.content).map((part) => {
      const stub = isResult(part) ? stubs[next++] : undefined;
      return stub === undefined ? part : { ...part, output: stubbedOutput(part.output, stub) };
    });
    return { ...message, content };
  },
  isSigned: ({ type, providerOptions }) =>
    type === 'reasoning' && /"(?:signature|redactedData)":/.test(JSON.stringify(providerOptions)),
};

function outputEvent({ toolCallId, output }: Record<string, unknown>): TranscriptEvent {
  const { type, value } = isRecord(output) ? output : {};
  const text = String(type).endsWith('json') ? (JSON.stringify(value) ?? '') : contentText(value);
  return {
    type: 'output',
    id: String(toolCallId),
    text,
    isError: String(type).startsWith('error'),
  };
}

function stubbedOutput(output: unknown, stub: string): object {
  const { type, value, ...rest } = output as { type: string; value: unknown };
  if (type === 'content') return { ...rest, type, value: stubbedBlocks(value, stub) };
  return { ...rest, type: type.startsWith('error') ? 'error-text' : 'text', value: stub };
}
