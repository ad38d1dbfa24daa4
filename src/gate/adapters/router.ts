import type { State } from '../../core/item.js';
import { timelinesOf } from '../../core/pruning/timeline.js';
import type { PromptEvent } from '../../core/transcript/transcript.js';
import { decisionMemory, type History } from './history.js';
import { LiveGate, type LiveGateOptions } from './live-gate.js';

export interface RoutingOptions<Model> extends LiveGateOptions {
  /** The model for requests that take the shortcut. All others keep the harness's own model. */
  cheap: Model;
  /** Builds the gate's state from the user's request. By default the state is that text. */
  state?: (request: string) => State;
  /** How long an unused prompt cache lasts. By default it follows from the model. */
  cacheMs?: number;
}

/** `attached` marks a prompt that has more than text, such as an image. */
export type LivePrompt = PromptEvent & { attached?: true };

/**
 * A switch sends the conversation to the cheap model at the full price, and later to the harness's
 * own again. At a third of the price, a task of five requests repays that for about this much text.
 */
const MOST_CHARS_TO_SWITCH = 10_000;
/** A prompt of so few words cannot be judged without the conversation. */
const FEW_WORDS = 4;
const ASSENT_WORD =
  /^(?:y|yes|yeah|yep|ok|okay|sure|fine|good|great|lgtm|sounds|looks|please|thanks|go|ahead|on|for|with|do|it|that|this|the|plan|and|let's|start|implement|continue|proceed|carry|keep|going|try|again)$/i;

const words = new Intl.Segmenter('en', { granularity: 'word' });

/** Picks the model once for each prompt of the user, so that it never changes within a task. */
export class Router<Model> {
  readonly live: LiveGate;
  private readonly options: RoutingOptions<Model>;
  private readonly decided = decisionMemory<Promise<boolean>>();

  constructor(options: RoutingOptions<Model>) {
    this.options = options;
    this.live = new LiveGate(options, 'routing');
  }

  /** Returns the cheap model, or undefined to keep the harness's own. */
  async model(history: History): Promise<Model | undefined> {
    const prompts = history.events.flatMap(({ type }, at) => (type === 'prompt' ? at : []));
    return (await this.isCheap(history, prompts)) ? this.options.cheap : undefined;
  }

  /** Whether the last of these prompts goes to the cheap model. */
  private isCheap(history: History, prompts: number[]): Promise<boolean> {
    const id = history.keys[prompts.at(-1) ?? -1];
    if (id === undefined) return Promise.resolve(false);
    if (!this.decided.has(id)) this.decided.set(id, this.decide(history, prompts));
    return this.decided.get(id)!;
  }

  private async decide(history: History, prompts: number[]): Promise<boolean> {
    const { events, keys, group, cold } = history;
    const [at, earlier] = [prompts.at(-1)!, prompts.slice(0, -1)];
    const { text, attached } = events[at] as LivePrompt;
    if (attached || text.trim() === '') return false;
    const said = [...words.segment(text.slice(0, 500))].filter(({ isWordLike }) => isWordLike);
    const reply = events.slice(0, at).findLast(({ type }) => type !== 'request');
    // Only a prompt that follows a reply can continue a task.
    const follows = earlier.length > 0 && reply?.type !== 'prompt';
    if (follows && said.every(({ segment }) => ASSENT_WORD.test(segment)))
      return this.isCheap(history, earlier);

    const answers = reply?.type === 'message' && /[?？]\W*$/.test(reply.text.slice(-20));
    const continues = follows && (said.length <= FEW_WORDS || answers);
    const before = timelinesOf([...events.slice(0, at), { type: 'request' }]).at(-1)!.steps;
    const pays = cold || before.length === 1 || before.at(-1)!.chars <= MOST_CHARS_TO_SWITCH;
    const wasCheap = await this.decided.get(keys[earlier.at(-1) ?? -1] ?? '');
    const { state: stateOf = (request): State => request } = this.options;
    const shadow = !wasCheap && (continues || !pays);
    return this.live.takesShortcut({ id: keys[at]!, state: stateOf(text), group, shadow });
  }
}
