import { InputError } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
import { mapValues } from '../../core/support/records.js';
import { contentBlocks, type TranscriptEvent } from '../../core/transcript/transcript.js';
import { Compactor, type CompactionOptions, type Pruning } from './compactor.js';
import { RequestClock, type History, type RequestFacts } from './history.js';
import { Router, type RoutingOptions } from './router.js';

export interface AdapterOptions<Model> {
  /** Prunes old tool outputs from each request. The stored conversation is not changed. */
  compaction?: CompactionOptions;
  /** Sends easy requests to a cheaper model. */
  routing?: RoutingOptions<Model>;
}

type Block = Record<string, unknown>;

/** How a framework writes its messages. */
export interface MessageFormat<Message> {
  events(message: Message): TranscriptEvent[];
  /** Returns a copy with the text of outputs replaced. `stubs` has one entry for each of its events. */
  withStubs(message: Message, stubs: readonly (string | undefined)[]): Message;
  /** Whether a block is reasoning with Anthropic's signature. */
  isSigned(block: Block, message: Message): boolean;
}

/**
 * The newest Claude models reject signed reasoning once anything before it has changed. These models
 * do not, and some of them reject a tool call whose reasoning is missing.
 */
const KEEPS_REASONING = /claude-(?:3|[a-z]+-4)|gpt|gemini|deepseek|kimi|glm|minimax|qwen/i;

/** What every adapter does. A fault is reported, and leaves the request as it was. */
export class Adapter<Message extends { content?: unknown }, Model> {
  readonly clock = new RequestClock();
  private readonly format: MessageFormat<Message>;
  private readonly compactor: Compactor | undefined;
  private readonly router: Router<Model> | undefined;
  private readonly cacheMs: number | undefined;
  /** Some frameworks pass our pruned messages back at the next step. Decisions need the originals. */
  private readonly originals = new WeakMap<Message, Message>();
  private closing: Promise<unknown> | undefined;

  constructor({ compaction, routing }: AdapterOptions<Model>, format: MessageFormat<Message>) {
    if (!compaction && !routing) throw new InputError('give `compaction`, `routing` or both');
    this.format = format;
    this.compactor = compaction && new Compactor(compaction);
    this.router = routing && new Router(routing);
    this.cacheMs = compaction?.cacheMs ?? routing?.cacheMs;
  }

  /** Returns the cheap model, or undefined to keep the harness's own. */
  async route(given: readonly Message[], facts: RequestFacts): Promise<Model | undefined> {
    if (!this.router || this.closing) return undefined;
    try {
      const events = this.unpruned(given).flatMap((message) => this.eventsOf(message));
      // The model is not chosen yet, so a change of model is no reason to call the cache cold.
      return await this.router.model(this.history(events, { ...facts, model: undefined }));
    } catch (error) {
      this.router.live.report(error);
      return undefined;
    }
  }

  /** Notes that a request is sent, and returns its messages, or undefined if nothing is pruned. */
  async send<Given extends Message>(
    given: readonly Given[],
    facts: RequestFacts,
  ): Promise<Given[] | undefined> {
    if (this.closing) return undefined;
    try {
      const messages = this.unpruned(given);
      const events = messages.map((message) => this.eventsOf(message));
      const isBound = (block: unknown, message: Message): boolean =>
        isRecord(block) &&
        !KEEPS_REASONING.test(facts.model ?? '') &&
        this.format.isSigned(block, message);
      const hasBound = messages.map((message) =>
        contentBlocks(message.content).some((block) => isBound(block, message)),
      );
      // An earlier process may have pruned this conversation, and its reasoning is bound to that.
      const history = this.history(events.flat(), facts, hasBound.includes(true));
      this.clock.record(history);
      const prunings = await this.compactor?.prunings(history);
      if (!prunings?.size) return undefined;

      let [next, lastEdit] = [0, -1];
      return messages.map((original, at) => {
        const first = next;
        const own = events[at]!.map(() => prunings.get(next++));
        // Reasoning stays valid only if this adapter sent its request, with every edit before it.
        const isStale =
          hasBound[at] &&
          lastEdit >= 0 &&
          (lastEdit > first || !this.clock.hasSeen(history.keys[first]!));
        lastEdit = Math.max(lastEdit, ...own.map((pruning) => pruning?.since ?? -1));
        let message = this.stubbed(original, events[at]!, own);
        if (isStale) message = withoutBlocks(message, (block) => isBound(block, original));
        if (message !== original) this.originals.set(message, original);
        return message;
      }) as Given[];
    } catch (error) {
      (this.compactor ?? this.router!.live).report(error);
      return undefined;
    }
  }

  async close(): Promise<void> {
    await (this.closing ??= Promise.all([this.compactor?.close(), this.router?.live.close()]));
  }

  private history(events: TranscriptEvent[], facts: RequestFacts, coldIfUnknown = false): History {
    const cacheMs = this.cacheMs ?? facts.cacheMs;
    return this.clock.history(events, { ...facts, cacheMs }, coldIfUnknown);
  }

  private eventsOf(message: Message): TranscriptEvent[] {
    const attached = contentBlocks(message.content).some(({ type }) => type !== 'text');
    return this.format
      .events(message)
      .map((event) => (event.type === 'prompt' && attached ? { ...event, attached } : event));
  }

  private stubbed(
    message: Message,
    events: readonly TranscriptEvent[],
    prunings: readonly (Pruning | undefined)[],
  ): Message {
    const stubs = new Map(prunings.flatMap((pruning) => [...(pruning?.stubs ?? [])]));
    if (stubs.size === 0) return message;
    // A framework may hold a call's arguments in several places, so they are found by their text.
    if (events[0]!.type !== 'output')
      return rewritten(message, (value) => stubs.get(value as string) ?? value);
    return this.format.withStubs(
      message,
      prunings.map((pruning) => pruning && [...pruning.stubs.values()][0]),
    );
  }

  private unpruned(messages: readonly Message[]): Message[] {
    return messages.map((message) => this.originals.get(message) ?? message);
  }
}

/** A copy of the same class, in which `change` has been applied to every value at any depth. */
function rewritten<Message extends object>(
  message: Message,
  change: (value: unknown) => unknown,
): Message {
  const copyOf = (given: unknown): unknown => {
    const value = change(given);
    if (Array.isArray(value)) return value.map(copyOf);
    return isRecord(value) && value.constructor === Object ? mapValues(value, copyOf) : value;
  };
  const copy = Object.create(Object.getPrototypeOf(message) as object) as Message;
  return Object.assign(copy, copyOf({ ...message }));
}

/** A provider rejects an empty message, so one that held only these blocks gets a note. */
function withoutBlocks<Message extends object>(
  message: Message,
  isRemoved: (block: unknown) => boolean,
): Message {
  return rewritten(message, (value) => {
    if (!Array.isArray(value) || !value.some(isRemoved)) return value;
    const rest = (value as unknown[]).filter((block) => !isRemoved(block));
    return rest.length > 0 ? rest : [{ type: 'text', text: '[Reasoning removed.]' }];
  });
}

/** Replaces the text of a message's content. Other blocks, such as images, were not judged and stay. */
export function stubbedBlocks(content: unknown, stub: string): object[] {
  const others = contentBlocks(content).filter(({ type }) => type !== 'text');
  return [{ type: 'text', text: stub }, ...others];
}

/** The name of a framework's model, which may be given as a text or as an object. */
export function modelName(model: unknown): string | undefined {
  const names = isRecord(model) ? [model.modelId, model.model, model.id] : [model];
  return names.find((name) => typeof name === 'string');
}

/** Whether a provider's usage or options, in any framework's shape, show an hourly cache. */
export const showsHourlyCache = (value: unknown): boolean =>
  /"ttl":"1h"|_1h_input_tokens":[1-9]/.test(JSON.stringify(value) ?? '');
