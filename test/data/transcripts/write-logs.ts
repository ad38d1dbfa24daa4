// Writes one made-up session in the format of each harness. The shapes are those of real files.
// A session is a list of turns, a turn a list of replies, and a reply has `usage` and `calls`.
import { jsonl } from '../../helpers/folder.js';

const START = Date.UTC(2026, 0, 1);
const iso = (at) => new Date(START + 1000 * at).toISOString();
const answered = ({ calls }) => calls.filter(({ output }) => output !== undefined);
const whole = ({ input, cached }) => input + cached;

/** Numbers the replies, and joins what `prompt` and `reply` write for each. */
function each(turns, prompt, reply) {
  let at = 0;
  return turns.flatMap((replies, turn) => [
    prompt(`Task ${turn}`, at++),
    ...replies.flatMap((one) => reply(one, at++)),
  ]);
}

const claude = (type, at, message) => ({
  type,
  sessionId: 's',
  timestamp: iso(at),
  message: { role: type, ...message },
});
export const codexItem = (payload, at = 0) => ({
  timestamp: iso(at),
  type: 'response_item',
  payload,
});
export const codexEvent = (payload, at = 0) => ({ timestamp: iso(at), type: 'event_msg', payload });
export const codexSaid = (text, at) =>
  codexItem({ type: 'message', role: 'user', content: [{ text }] }, at);
export const codexTokens = ({ input, cached, output }, total, at) =>
  codexEvent(
    {
      type: 'token_count',
      info: {
        total_token_usage: { total_tokens: total },
        last_token_usage: {
          input_tokens: input + cached,
          cached_input_tokens: cached,
          output_tokens: output,
        },
      },
    },
    at,
  );

export const span = (spanId, at, attributes, more = {}) => ({
  ...{ traceId: 't', spanId: String(spanId), startTimeUnixNano: `${START + at}000000`, ...more },
  attributes: Object.entries(attributes).map(([key, value]) => ({
    key,
    value:
      typeof value === 'number'
        ? { intValue: String(value) }
        : { stringValue: typeof value === 'string' ? value : JSON.stringify(value) },
  })),
});
export const otlp = (spans) =>
  jsonl(spans.map((one) => ({ resourceSpans: [{ scopeSpans: [{ spans: [one] }] }] })));
/** Spans are written when they end, so their order in a file means nothing. */
const spans = (model, tool) => (turns) =>
  otlp(
    each(
      turns,
      () => [],
      (reply, at) => [
        span(at, 10 * at, model(reply)),
        ...answered(reply).map((call, place) =>
          span(`${at}.${place}`, 10 * at + 1 + place, tool(call)),
        ),
      ],
    )
      .flat()
      .reverse(),
  );

export const opencodeMessages = (turns) =>
  each(
    turns,
    (text, at) => ({
      info: { id: `m${at}`, role: 'user', time: { created: START + at } },
      parts: [{ type: 'text', text }],
    }),
    ({ usage, calls }, at) => ({
      info: {
        id: `m${at}`,
        role: 'assistant',
        time: { created: START + at },
        tokens: {
          input: usage.input,
          output: usage.output - 1,
          reasoning: 1,
          cache: { read: usage.cached },
        },
      },
      parts: calls.map(({ id, command, output }) => ({
        type: 'tool',
        tool: 'bash',
        callID: id,
        state: {
          status: output === undefined ? 'running' : 'completed',
          input: { command },
          output,
        },
      })),
    }),
  );

const geminiMessages = (turns) =>
  each(
    turns,
    (content, at) => ({ id: `m${at}`, type: 'user', content }),
    ({ usage, calls }, at) => ({
      ...{ id: `m${at}`, type: 'gemini', content: '', timestamp: iso(at) },
      tokens: { input: whole(usage), cached: usage.cached, output: usage.output - 1, thoughts: 1 },
      toolCalls: calls.map(({ id, command, output }) => ({
        id,
        name: 'run_shell_command',
        args: { command },
        result: output && [{ functionResponse: { id, response: { output } } }],
      })),
    }),
  );

const codex = (callItem) => (turns) =>
  jsonl([
    { type: 'session_meta', payload: { id: 's' } },
    ...each(turns, codexSaid, (reply, at) => [
      codexItem({ type: 'reasoning' }, at),
      ...reply.calls.map((call) => codexItem({ call_id: call.id, ...callItem(call) }, at)),
      codexTokens(reply.usage, at, at),
      ...answered(reply).map(({ id, output }) =>
        codexItem({ type: 'function_call_output', call_id: id, output }, at),
      ),
      codexTokens(reply.usage, at, at),
    ]),
  ]);

export const WRITERS = {
  'claude-code': (turns) =>
    jsonl(
      each(
        turns,
        (content, at) => claude('user', at, { content }),
        (reply, at) => [
          ...[
            { type: 'text', text: 'Next' },
            ...reply.calls.map(({ id, command }) => ({
              type: 'tool_use',
              id,
              name: 'Bash',
              input: { command },
            })),
          ].map((block, place) =>
            claude('assistant', at, {
              id: `msg_${at}x`,
              content: [block],
              usage: {
                input_tokens: reply.usage.input,
                cache_read_input_tokens: reply.usage.cached,
                output_tokens: place < reply.calls.length ? 1 : reply.usage.output,
              },
            }),
          ),
          ...answered(reply).map(({ id, output }) =>
            claude('user', at, {
              content: [{ type: 'tool_result', tool_use_id: id, content: output }],
            }),
          ),
        ],
      ),
    ),
  codex: codex(({ command }) => ({
    type: 'function_call',
    name: 'exec_command',
    arguments: JSON.stringify({ cmd: command }),
  })),
  'codex, in code mode': codex(({ command }) => ({
    type: 'custom_tool_call',
    name: 'exec',
    input: `const cmd = ${JSON.stringify(command)};\ntext(await tools.exec_command({ cmd }));`,
  })),
  pi: (turns) =>
    jsonl([
      { type: 'session', id: 's', cwd: '/app' },
      ...each(
        turns,
        (content) => ({ role: 'user', content }),
        (reply) => [
          {
            role: 'assistant',
            usage: { ...reply.usage, cacheRead: reply.usage.cached },
            content: reply.calls.map(({ id, command }) => ({
              type: 'toolCall',
              id,
              name: 'bash',
              arguments: { command },
            })),
          },
          ...answered(reply).map(({ id, output }) => ({
            role: 'toolResult',
            toolCallId: id,
            content: output,
          })),
        ],
      ).map((message) => ({ type: 'message', message })),
    ]),
  'gemini-cli, as one object': (turns) =>
    JSON.stringify({ sessionId: 's', projectHash: 'h', messages: geminiMessages(turns) }, null, 2),
  'gemini-cli, as lines': (turns) =>
    jsonl([
      { sessionId: 's', projectHash: 'h' },
      ...geminiMessages(turns).flatMap((one) => [
        { ...one, toolCalls: undefined },
        { $set: { lastUpdated: iso(0) } },
        one,
      ]),
    ]),
  'copilot-cli': (turns) =>
    jsonl([
      { type: 'session.start', data: { sessionId: 's' } },
      ...each(
        turns,
        (content) => ({ type: 'user.message', data: { content } }),
        (reply, at) => [
          {
            type: 'session.usage_record',
            data: {
              usage: {
                apiCallId: `r${at}`,
                inputTokens: whole(reply.usage),
                cacheReadTokens: reply.usage.cached,
                outputTokens: reply.usage.output,
              },
            },
          },
          {
            type: 'assistant.message',
            data: {
              apiCallId: `r${at}`,
              toolRequests: reply.calls.map(({ id, command }) => ({
                toolCallId: id,
                name: 'bash',
                arguments: { command },
              })),
            },
          },
          ...answered(reply).flatMap(({ id, command, output }) => [
            {
              type: 'tool.execution_start',
              data: { toolCallId: id, toolName: 'bash', arguments: { command } },
            },
            {
              type: 'tool.execution_complete',
              data: { toolCallId: id, result: { content: output } },
            },
          ]),
        ],
      ),
    ]),
  opencode: (turns) =>
    JSON.stringify({ info: { id: 's' }, messages: opencodeMessages(turns) }, null, 2),
  'opentelemetry, by its conventions': spans(
    ({ usage, calls }) => ({
      ...{
        'gen_ai.operation.name': 'chat',
        'gen_ai.usage.input_tokens': whole(usage),
        'gen_ai.usage.output_tokens': usage.output,
        'gen_ai.usage.cache_read.input_tokens': usage.cached,
      },
      'gen_ai.output.messages': [
        {
          role: 'assistant',
          parts: calls.map(({ id, command }) => ({
            type: 'tool_call',
            id,
            name: 'bash',
            arguments: { command },
          })),
        },
      ],
    }),
    ({ id, command, output }) => ({
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'bash',
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.call.arguments': { command },
      'gen_ai.tool.call.result': output,
    }),
  ),
  'opentelemetry, from the AI SDK 6': spans(
    ({ usage, calls }) => ({
      ...{
        'ai.operationId': 'ai.streamText.doStream',
        'gen_ai.usage.input_tokens': whole(usage),
        'gen_ai.usage.output_tokens': usage.output,
        'ai.usage.cachedInputTokens': usage.cached,
      },
      'ai.response.toolCalls': calls.map(({ id, command }) => ({
        toolCallId: id,
        toolName: 'bash',
        input: JSON.stringify({ command }),
      })),
    }),
    ({ id, command, output }) => ({
      'ai.operationId': 'ai.toolCall',
      'ai.toolCall.name': 'bash',
      'ai.toolCall.id': id,
      'ai.toolCall.args': { command },
      'ai.toolCall.result': JSON.stringify(output),
    }),
  ),
  'opentelemetry, from OpenInference': spans(
    ({ usage, calls }) => ({
      ...{
        'openinference.span.kind': 'LLM',
        'llm.token_count.prompt': whole(usage),
        'llm.token_count.completion': usage.output,
        'llm.token_count.prompt_details.cache_read': usage.cached,
      },
      ...Object.fromEntries(
        calls.flatMap(({ command }, at) => [
          [`llm.output_messages.0.message.tool_calls.${at}.tool_call.function.name`, 'bash'],
          [
            `llm.output_messages.0.message.tool_calls.${at}.tool_call.function.arguments`,
            { command },
          ],
        ]),
      ),
    }),
    ({ id, command, output }) => ({
      'openinference.span.kind': 'TOOL',
      'tool.name': 'bash',
      'input.value': { command },
      'output.value': { output: { kwargs: { content: output, tool_call_id: id } } },
    }),
  ),
  atif: (turns) =>
    JSON.stringify({
      schema_version: 'ATIF-v1.6',
      steps: each(
        turns,
        (message) => ({ source: 'user', message }),
        (reply) => ({
          source: 'agent',
          metrics: {
            prompt_tokens: whole(reply.usage),
            cached_tokens: reply.usage.cached,
            completion_tokens: reply.usage.output,
          },
          tool_calls: reply.calls.map(({ id, command }) => ({
            tool_call_id: id,
            function_name: 'bash',
            arguments: { command },
          })),
          observation: {
            results: answered(reply).map(({ id, output }) => ({
              source_call_id: id,
              content: output,
            })),
          },
        }),
      ),
    }),
  'mini-swe-agent': (turns) =>
    JSON.stringify({
      trajectory_format: 'mini-swe-agent-1.1',
      messages: each(
        turns,
        (text) => ({ role: 'user', content: text, extra: { interrupt_type: 'UserNewTask' } }),
        (reply) => [
          {
            role: 'assistant',
            extra: {
              actions: reply.calls.map(({ id, command }) => ({ tool_call_id: id, command })),
            },
          },
          ...answered(reply).map(({ output }) => ({ role: 'tool', content: output })),
        ],
      ),
    }),
  'swe-agent': (turns) =>
    JSON.stringify({
      trajectory: turns
        .flat()
        .flatMap(({ calls }) =>
          calls.map(({ command, output }) => ({ action: command, observation: output })),
        ),
    }),
};
