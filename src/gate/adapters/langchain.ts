// The entry point `prereg-eval/gate/langchain`. It imports nothing from LangChain.
import { HOUR_MS } from '../../core/pruning/timeline.js';
import type { Json } from '../../core/support/json.js';
import { contentText, type TranscriptEvent } from '../../core/transcript/transcript.js';
import {
  Adapter,
  modelName,
  showsHourlyCache,
  stubbedBlocks,
  type AdapterOptions,
  type MessageFormat,
} from './adapter.js';

interface BaseMessage {
  type: string;
  content: unknown;
  response_metadata?: object;
}

interface AgentMessage extends BaseMessage {
  tool_calls?: { id?: string; name: string; args: Json }[];
  tool_call_id?: string;
  status?: string;
  lc_kwargs?: object;
}

export interface GateMiddleware {
  name: string;
  wrapModelCall: <Request extends { messages: BaseMessage[]; model?: unknown }, Response>(
    request: Request,
    handler: (request: Request) => Response | Promise<Response>,
  ) => Promise<Response>;
  /** Logs the outcomes that are still open, and frees the gates. */
  close(): Promise<void>;
}

/**
 * Returns middleware for `createAgent`. `routing.cheap` is a chat model.
 *
 * @example
 * const middleware = [gateMiddleware({ compaction: {} })];
 * const agent = createAgent({ model, tools, middleware });
 */
export function gateMiddleware(options: AdapterOptions<object>): GateMiddleware {
  const adapter = new Adapter(options, FORMAT);
  return {
    name: 'prereg-eval',
    async wrapModelCall(request, handler) {
      const usage = request.messages.map(({ response_metadata }) => response_metadata);
      const cacheMs = showsHourlyCache(usage) ? HOUR_MS : undefined;
      const model = await adapter.route(request.messages, { cacheMs });
      const facts = { cacheMs, model: modelName(model ?? request.model) };
      const messages = await adapter.send(request.messages, facts);
      return handler({ ...request, ...(messages && { messages }), ...(model && { model }) });
    },
    close: () => adapter.close(),
  };
}

const FORMAT: MessageFormat<AgentMessage> = {
  events({ type, content, tool_calls = [], tool_call_id, status }) {
    const text = contentText(content);
    if (type === 'human') return [{ type: 'prompt', text }];
    if (type === 'tool')
      return [{ type: 'output', id: String(tool_call_id), text, isError: status === 'error' }];
    if (type !== 'ai') return [];
    const calls = tool_calls.map(({ id, name, args }): TranscriptEvent => ({
      type: 'call',
      id: String(id),
      tool: name,
      args,
    }));
    return [{ type: 'request' }, { type: 'message', text }, ...calls];
  },
  withStubs(message, [stub]) {
    const content =
      typeof message.content === 'string' ? stub : stubbedBlocks(message.content, stub!);
    // The copy must be of the same class. LangChain serialises a message from `lc_kwargs`.
    const copy = Object.create(Object.getPrototypeOf(message) as object) as AgentMessage;
    return Object.assign(copy, message, { content, lc_kwargs: { ...message.lc_kwargs, content } });
  },
  isSigned: (block) =>
    /thinking|reasoning/.test(String(block.type)) &&
    /"signature":|"redacted_thinking"/.test(JSON.stringify(block)),
};
