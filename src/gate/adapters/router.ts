import type { State } from '../../core/item.js';
import type { RequestEvent } from '../../core/transcript/transcript.js';
import { decisionMemory, type History } from './history.js';
import { LiveGate, type LiveGateOptions } from './live-gate.js';

export interface RoutingOptions<Model> extends LiveGateOptions {
  /** The model for requests that take the shortcut. All others keep the harness's own model. */
  cheap: Model;
  /** Builds the gate's state from the user's request. By default the state is that text. */
  state?: (request: string) => State;
}

/** Picks the model once for each request of the user, so that it never changes within a task. */
export class Router<Model> {
  private readonly options: RoutingOptions<Model>;
  private readonly live: LiveGate;
  private readonly decided = decisionMemory<Promise<boolean>>();

  constructor(options: RoutingOptions<Model>) {
    this.options = options;
    this.live = new LiveGate(options, 'routing');
  }

  /** Returns the cheap model, or undefined to keep the harness's own. */
  async model({ events, keys, group }: History): Promise<Model | undefined> {
    const at = events.findLastIndex(({ type }) => type === 'request');
    if (at < 0) return undefined;
    const [id, { text }] = [keys[at]!, events[at] as RequestEvent];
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
