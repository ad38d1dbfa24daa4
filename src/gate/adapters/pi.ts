// The entry point `prereg-eval/gate/pi`. It imports nothing from pi.
import { HOUR_MS } from '../../core/pruning/timeline.js';
import { messageOf } from '../../core/support/errors.js';
import type { Json } from '../../core/support/json.js';
import { textsIn } from '../../core/transcript/context-history.js';
import { piEvents } from '../../core/transcript/pi-messages.js';
import { warn } from '../commands/warn.js';
import {
  Adapter,
  modelName,
  stubbedBlocks,
  type AdapterOptions,
  type MessageFormat,
} from './adapter.js';
import { STUB_START } from './compactor.js';
import type { RequestFacts } from './history.js';

interface PiMessage {
  role: string;
  content?: unknown;
  api?: string;
  model?: string;
}

interface PiContext {
  model: unknown;
  modelRegistry: { find(provider: string, id: string): unknown };
  sessionManager: { getSessionId(): string; getBranch(): { message?: PiMessage }[] };
}

/** From version 1.11 on, it has `messageType`, and no `prompt` unless the user started the run. */
interface StartEvent {
  prompt?: string;
  images?: object[];
  messageType?: string;
}

/** The part of pi's ExtensionAPI that is used. */
interface PiApi {
  on(event: 'context', handler: Handler<{ messages: PiMessage[] }>): void;
  on(event: 'before_agent_start', handler: Handler<StartEvent>): void;
  on(event: 'tool_call', handler: Handler<{ input: Json }>): void;
  on(event: 'cache_warming_decision', handler: Handler<{ action: string }>): void;
  on(event: 'agent_end' | 'agent_settled' | 'session_shutdown', handler: Handler<unknown>): void;
  setModel(model: unknown): Promise<boolean>;
  getThinkingLevel(): unknown;
  setThinkingLevel(level: unknown): void;
}

type Handler<Event> = (event: Event, context: PiContext) => unknown;

/**
 * Returns a pi extension. `routing.cheap` names one of pi's models as `provider/id`.
 *
 * @example
 * // .pi/extensions/gate.ts
 * export default gateExtension({ compaction: {} });
 */
export function gateExtension(options: AdapterOptions<string>): (pi: object) => void {
  return (api) => {
    const pi = api as PiApi;
    let adapter: Adapter<PiMessage, string>;
    try {
      adapter = new Adapter(options, FORMAT);
    } catch (error) {
      // pi does not start if an extension throws while it loads.
      const notify = options.compaction?.notify ?? options.routing?.notify ?? warn;
      return notify(`prereg-eval: the gate is off: ${messageOf(error)}`);
    }
    pi.on('context', async ({ messages }, context) => {
      const pruned = await adapter.send(messages, factsOf(context));
      return pruned && { messages: pruned };
    });
    pi.on('cache_warming_decision', ({ action }) => {
      if (action === 'warm') adapter.clock.touch();
    });
    // A model that sees stubs in its earlier writes may write one over a real file.
    pi.on('tool_call', ({ input }) =>
      options.compaction && textsIn(input).some((text) => text.startsWith(STUB_START))
        ? { block: true, reason: 'That is the stub of a pruned text. Give the real text.' }
        : undefined,
    );
    if (options.routing) addRouting(pi, adapter, options.routing.notify ?? warn);
    pi.on('session_shutdown', () => adapter.close());
  };
}

function factsOf({ model, sessionManager }: PiContext): RequestFacts {
  const cacheMs = process.env.PI_CACHE_RETENTION === 'long' ? HOUR_MS : undefined;
  return { session: sessionManager.getSessionId(), model: modelName(model), cacheMs };
}

/** pi keeps a change of model, so the change is undone after the request. */
function addRouting(
  pi: PiApi,
  adapter: Adapter<PiMessage, string>,
  notify: (sentence: string) => void,
): void {
  let previous: { model: unknown; thinking: unknown } | undefined;
  let settles = false;
  pi.on('before_agent_start', async ({ prompt, images = [], messageType }, context) => {
    if (prompt === undefined) return;
    settles = messageType !== undefined;
    const { model, modelRegistry, sessionManager } = context;
    const earlier = sessionManager.getBranch().flatMap(({ message }) => message ?? []);
    const request = { role: 'user', content: [{ type: 'text', text: prompt }, ...images] };
    const name = await adapter.route([...earlier, request], factsOf(context));
    if (name === undefined) return;
    const [provider = '', ...id] = name.split('/');
    const cheap = modelRegistry.find(provider, id.join('/'));
    const own = { model, thinking: pi.getThinkingLevel() };
    if (cheap && (await pi.setModel(cheap))) previous ??= own;
    else notify(`prereg-eval: pi has no model "${name}", or no key for it`);
  });
  async function restore(): Promise<void> {
    if (!previous) return;
    const { model, thinking } = previous;
    previous = undefined;
    await pi.setModel(model);
    pi.setThinkingLevel(thinking);
  }
  // In versions that have `agent_settled`, a retry may follow `agent_end`.
  pi.on('agent_end', () => (settles ? undefined : restore()));
  pi.on('agent_settled', restore);
  pi.on('session_shutdown', restore);
}

const FORMAT: MessageFormat<PiMessage> = {
  events: (message) => piEvents([message]),
  withStubs: (message, [stub]) => ({ ...message, content: stubbedBlocks(message.content, stub!) }),
  isSigned: ({ thinkingSignature }, { api, model }) =>
    Boolean(thinkingSignature) && /anthropic|bedrock|claude/i.test(`${api} ${model}`),
};
