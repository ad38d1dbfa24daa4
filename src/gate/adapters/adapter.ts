import type { State } from '../../core/item.js';
import { InputError } from '../../core/support/errors.js';
import type { PromptEvent, TranscriptEvent } from '../../core/transcript/transcript.js';
import { Compactor, type CompactionOptions } from './compactor.js';
import { decisionMemory, historyOf, type History } from './history.js';
import { LiveGate, type LiveGateOptions } from './live-gate.js';

export interface RoutingOptions<Model> extends LiveGateOptions {
  /** The model for requests that take the shortcut. All others keep the harness's own model. */
  cheap: Model;
  /** Builds the gate's state from the user's request. By default the state is that text. */
  state?: (request: string) => State;
}

/** Picks the model once for each request of the user, so that it never changes within a task. */
class Router<Model> {
  private readonly options: RoutingOptions<Model>;
  private readonly live: LiveGate;
  private readonly decided = decisionMemory<Promise<boolean>>();

  constructor(options: RoutingOptions<Model>) {
    this.options = options;
    this.live = new LiveGate(options, 'routing');
  }

  /** Returns the cheap model, or undefined to keep the harness's own. */
  async model({ events, keys, group }: History): Promise<Model | undefined> {
    const at = events.findLastIndex(({ type }) => type === 'prompt');
    if (at < 0) return undefined;
    const [id, { text }] = [keys[at]!, events[at] as PromptEvent];
    const { cheap, state: stateOf = (request): State => request } = this.options;
    const takesShortcut =
      this.decided.get(id) ?? this.live.takesShortcut({ id, state: stateOf(text), group });
    this.decided.set(id, takesShortcut);
    return (await takesShortcut) ? cheap : undefined;
  }

  report(fault: unknown): void {
    this.live.report(fault);
  }

  close(): Promise<void> {
    return this.live.close();
  }
}

export interface AdapterOptions<Model> {
  /** Prunes old tool outputs from each request. The stored conversation is not changed. */
  compaction?: CompactionOptions;
  /** Sends easy requests to a cheaper model. */
  routing?: RoutingOptions<Model>;
}

/** How a framework writes its messages. */
export interface MessageFormat<Message> {
  events(message: Message): TranscriptEvent[];
  /** Returns a copy with the text of outputs replaced. `stubs` has one entry for each of its events. */
  withStubs(message: Message, stubs: readonly (string | undefined)[]): Message;
}

/** What every adapter does. A fault is reported, and leaves the request as it was. */
export class Adapter<Message extends object, Model> {
  private readonly format: MessageFormat<Message>;
  private readonly compactor: Compactor | undefined;
  private readonly router: Router<Model> | undefined;
  /** Some frameworks pass our pruned messages back at the next step. Decisions need the originals. */
  private readonly originals = new WeakMap<Message, Message>();
  private closing: Promise<unknown> | undefined;

  constructor({ compaction, routing }: AdapterOptions<Model>, format: MessageFormat<Message>) {
    if (!compaction && !routing) throw new InputError('give `compaction`, `routing` or both');
    this.format = format;
    this.compactor = compaction && new Compactor(compaction);
    this.router = routing && new Router(routing);
  }

  /** Returns the messages with stubs in place of pruned outputs, or undefined if none is pruned. */
  async prune<Given extends Message>(
    given: readonly Given[],
    session?: string,
  ): Promise<Given[] | undefined> {
    if (!this.compactor || this.closing) return undefined;
    try {
      const messages = this.unpruned(given);
      const events = messages.map((message) => this.format.events(message));
      const stubs = await this.compactor.stubs(historyOf(events.flat(), session));
      if (stubs.size === 0) return undefined;
      let next = 0;
      return messages.map((message, at) => {
        const own = events[at]!.map(() => stubs.get(next++));
        if (own.every((stub) => stub === undefined)) return message;
        const pruned = this.format.withStubs(message, own);
        this.originals.set(pruned, message);
        return pruned;
      }) as Given[];
    } catch (error) {
      this.compactor.report(error);
      return undefined;
    }
  }

  /** Returns the cheap model, or undefined to keep the harness's own. */
  async route(given: readonly Message[], session?: string): Promise<Model | undefined> {
    if (!this.router || this.closing) return undefined;
    try {
      const events = this.unpruned(given).flatMap((message) => this.format.events(message));
      return await this.router.model(historyOf(events, session));
    } catch (error) {
      this.router.report(error);
      return undefined;
    }
  }

  async close(): Promise<void> {
    await (this.closing ??= Promise.all([this.compactor?.close(), this.router?.close()]));
  }

  private unpruned(messages: readonly Message[]): Message[] {
    return messages.map((message) => this.originals.get(message) ?? message);
  }
}

/** Replaces the text of a message's content. Other blocks, such as images, were not judged and stay. */
export function stubbedBlocks(content: unknown, stub: string): object[] {
  const others = Array.isArray(content) ? (content as { type?: unknown }[]) : [];
  return [{ type: 'text', text: stub }, ...others.filter(({ type }) => type !== 'text')];
}
