import { isRecord } from '../../core/support/json.js';
import {
  contentBlocks,
  contentText,
  usageOf,
  type CallEvent,
  type OutputEvent,
  type RequestEvent,
} from '../../core/transcript/transcript.js';
import {
  callOf,
  millisecondsOf,
  parsedOrText,
  recordAt,
  stringOf,
  timeOf,
  type LogRecord,
} from './log-reader.js';

/** What is kept of a span. Each model span repeats the whole conversation, so only its end is kept. */
export interface Span {
  id: string;
  parent: string;
  trace: string;
  conversation?: string;
  start: number;
  model?: {
    request: RequestEvent;
    prompts: string[];
    results: OutputEvent[];
    text: string;
    calls: CallEvent[];
  };
  tool?: { call: CallEvent; output: OutputEvent };
}

/** The attributes of OpenTelemetry's conventions, the AI SDK up to 6, OpenInference and OpenLLMetry. */
const NAMES = {
  kind: [
    'ai.operationId',
    'gen_ai.operation.name',
    'openinference.span.kind',
    'llm.request.type',
    'traceloop.span.kind',
  ],
  conversation: [
    'gen_ai.conversation.id',
    'session.id',
    'ai.telemetry.metadata.sessionId',
    'traceloop.association.properties.thread_id',
  ],
  model: ['gen_ai.response.model', 'gen_ai.request.model', 'llm.model_name', 'ai.model.id'],
  prompt: [
    'gen_ai.usage.input_tokens',
    'gen_ai.usage.prompt_tokens',
    'llm.token_count.prompt',
    'ai.usage.inputTokens',
  ],
  output: [
    'gen_ai.usage.output_tokens',
    'gen_ai.usage.completion_tokens',
    'llm.token_count.completion',
    'ai.usage.outputTokens',
  ],
  cacheRead: [
    'gen_ai.usage.cache_read.input_tokens',
    'gen_ai.usage.cache_read_input_tokens',
    'llm.token_count.prompt_details.cache_read',
    'ai.usage.inputTokenDetails.cacheReadTokens',
    'ai.usage.cachedInputTokens',
  ],
  cacheWrite: [
    'gen_ai.usage.cache_creation.input_tokens',
    'gen_ai.usage.cache_write.input_tokens',
    'gen_ai.usage.cache_creation_input_tokens',
    'llm.token_count.prompt_details.cache_write',
    'ai.usage.inputTokenDetails.cacheWriteTokens',
  ],
  asked: ['gen_ai.input.messages', 'ai.prompt.messages', 'llm.input_messages', 'gen_ai.prompt'],
  replied: ['gen_ai.output.messages', 'llm.output_messages', 'gen_ai.completion'],
  tool: ['gen_ai.tool.name', 'ai.toolCall.name', 'tool.name'],
  callId: ['gen_ai.tool.call.id', 'ai.toolCall.id', 'tool.id'],
  args: [
    'gen_ai.tool.call.arguments',
    'ai.toolCall.args',
    'ai.toolCall.input',
    'input.value',
    'traceloop.entity.input',
  ],
  result: [
    'gen_ai.tool.call.result',
    'ai.toolCall.result',
    'ai.toolCall.output',
    'output.value',
    'traceloop.entity.output',
  ],
};
const MODEL_KIND =
  /^(?:chat|text_completion|completion|generate_content|LLM)$|\.do(?:Generate|Stream)$/;
const TOOL_KIND = /^(?:execute_tool|ai\.toolCall|tool)$/i;
const ERROR_STATUS = /^(?:2|STATUS_CODE_ERROR)$/;

/** The spans in one export request of OTLP JSON. */
export function spansIn(record: LogRecord): Span[] {
  return contentBlocks(record.resourceSpans)
    .flatMap((resource) => contentBlocks(resource.scopeSpans))
    .flatMap((scope) => contentBlocks(scope.spans))
    .map((span) => {
      const all = attributesOf(span.attributes);
      const [trace, start] = [String(span.traceId), Number(span.startTimeUnixNano) / 1e6];
      const kinds = NAMES.kind.map((name) => String(all[name]));
      return {
        id: `${trace}/${String(span.spanId)}`,
        parent: `${trace}/${String(span.parentSpanId)}`,
        trace,
        conversation: stringOf(first(all, NAMES.conversation)),
        start,
        model: kinds.some((kind) => MODEL_KIND.test(kind))
          ? modelOf(all, span, timeOf(start || undefined))
          : undefined,
        tool: kinds.some((kind) => TOOL_KIND.test(kind))
          ? toolOf(all, span, timeOf(start || undefined))
          : undefined,
      };
    });
}

function attributesOf(list: unknown): LogRecord {
  return Object.fromEntries(
    contentBlocks(list).map(({ key, value }) => [String(key), plain(value)]),
  );
}

function plain(value: unknown): unknown {
  const { stringValue, intValue, doubleValue, boolValue, arrayValue, kvlistValue } =
    recordAt(value);
  if (arrayValue) return contentBlocks(recordAt(arrayValue).values).map(plain);
  if (kvlistValue) return attributesOf(recordAt(kvlistValue).values);
  // The collector writes a 64-bit integer as text.
  return intValue === undefined ? (stringValue ?? doubleValue ?? boolValue) : Number(intValue);
}

function first(all: LogRecord, names: readonly string[]): unknown {
  return names.map((name) => all[name]).find((value) => value !== undefined && value !== '');
}

function modelOf(all: LogRecord, span: LogRecord, time?: string): Span['model'] {
  const usage = usageOf({
    prompt: first(all, NAMES.prompt),
    cache_read: first(all, NAMES.cacheRead),
    cache_write: first(all, NAMES.cacheWrite),
    output: first(all, NAMES.output),
  });
  const [asked, replied] = [messagesOf(all, NAMES.asked), messagesOf(all, NAMES.replied)];
  const added = asked.slice(asked.findLastIndex(({ role }) => role === 'assistant') + 1);
  const parts = replied.flatMap(partsOf);
  const calls = [
    ...parts.filter(({ type }) => type === 'tool_call'),
    ...contentBlocks(parsedOrText(all['ai.response.toolCalls'])),
  ];
  return {
    request: {
      type: 'request',
      id: `${String(span.traceId)}/${String(span.spanId)}`,
      time: millisecondsOf(time),
      model: stringOf(first(all, NAMES.model)),
      usage,
    },
    prompts: added
      .filter(({ role }) => role === 'user')
      .map((one) => textIn(partsOf(one)))
      .filter(Boolean),
    results: added
      .flatMap(partsOf)
      .flatMap(({ type, id, toolCallId = id, response, result, output }) =>
        type === 'tool_call_response' || type === 'tool-result'
          ? {
              type: 'output',
              id: String(toolCallId),
              text: textOf(response ?? result ?? recordAt(output).value),
            }
          : [],
      ),
    text: stringOf(all['ai.response.text']) ?? textIn(parts),
    calls: calls.map((one) =>
      callOf(
        one.id ?? one.toolCallId,
        one.name ?? one.toolName,
        one.arguments ?? one.input ?? one.args,
        time,
      ),
    ),
  };
}

/** Messages are one attribute of JSON, or attributes such as `llm.input_messages.0.message.role`. */
function messagesOf(all: LogRecord, names: readonly string[]): LogRecord[] {
  const whole = contentBlocks(parsedOrText(first(all, names)));
  return whole.length > 0 ? whole : names.flatMap((name) => listAt(all, name));
}

function listAt(all: LogRecord, name: string): LogRecord[] {
  const items = new Map<number, LogRecord>();
  for (const [key, value] of Object.entries(all)) {
    const [, at, rest] =
      (key.startsWith(name) &&
        /^\.(\d+)\.(?:(?:message|message_content|tool_call)\.)?(?:function\.)?(.+)/.exec(
          key.slice(name.length),
        )) ||
      [];
    if (rest)
      items.set(
        Number(at),
        Object.assign(items.get(Number(at)) ?? {}, Object.fromEntries([[rest, value]])),
      );
  }
  return [...items].sort(([a], [b]) => a - b).map(([, item]) => item);
}

/** Puts a message in the form of OpenTelemetry's conventions. */
function partsOf(message: LogRecord): LogRecord[] {
  const { parts, content, tool_call_id } = message;
  if (tool_call_id) return [{ type: 'tool_call_response', id: tool_call_id, response: content }];
  return [
    ...(typeof content === 'string'
      ? [{ type: 'text', content }]
      : contentBlocks(parts ?? content)),
    ...listAt(message, 'contents'),
    ...listAt(message, 'tool_calls').map((call) => ({ ...call, type: 'tool_call' })),
  ];
}

function textIn(parts: readonly LogRecord[]): string {
  return contentText(
    parts.filter(({ type }) => type === 'text').map(({ content, text = content }) => ({ text })),
  );
}

function toolOf(all: LogRecord, span: LogRecord, time?: string): Span['tool'] {
  const [given, returned] = [parsedOrText(first(all, NAMES.args)), first(all, NAMES.result)];
  const parsed = returned === undefined ? '' : parsedOrText(returned);
  // LangChain's instrumentations log its whole ToolMessage, and OpenLLMetry wraps the arguments.
  const message = recordAt(recordAt(parsed).output ?? parsed, 'kwargs');
  const { args, inputs } = 'traceloop.entity.input' in all ? recordAt(given) : recordAt({});
  const id = first(all, NAMES.callId) ?? message.tool_call_id;
  const name = first(all, NAMES.tool) ?? message.name ?? all['traceloop.entity.name'] ?? span.name;
  const status = recordAt(span, 'status');
  const isError = ERROR_STATUS.test(String(status.code)) || message.status === 'error';
  const text =
    textOf(message.content ?? (typeof parsed === 'string' ? parsed : returned)) ||
    contentText(status.message);
  return {
    call: callOf(id, name, Array.isArray(args) ? args[0] : (inputs ?? given), time),
    output: { type: 'output', id: String(id), text, isError, time },
  };
}

function textOf(value: unknown): string {
  return (
    contentText(value) || (isRecord(value) || Array.isArray(value) ? JSON.stringify(value) : '')
  );
}
