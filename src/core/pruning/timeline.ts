import { isEditTool, textsIn } from '../transcript/context-history.js';
import type { CallEvent, RequestEvent, TranscriptEvent } from '../transcript/transcript.js';
import { SHORTEST_PRUNED } from './schedule.js';

/** One context, up to the harness's next compaction, as sizes and times. It holds no text. */
export interface Timeline {
  /** The indices of its first event, and of the event after its last. */
  start: number;
  end: number;
  steps: Step[];
  /** In the order of `position`. */
  parts: Part[];
}

/** One request to the model. */
export interface Step extends Pick<RequestEvent, 'time' | 'model' | 'usage' | 'repeated'> {
  /** Its index among the events. */
  at: number;
  /** The characters and the tool outputs before it, and the characters of its reply. */
  chars: number;
  outputs: number;
  reply: number;
  /** The prompt cache had expired, or was another model's. */
  cold: boolean;
  /** The price of writing to the cache again, as a multiple of the input price. */
  rewrite: number;
}

/** A tool output, or a large argument of a finished write. */
export interface Part {
  /** The index among the events of the output, or of the argument's call. */
  at: number;
  argument?: true;
  /** How many outputs came before its call's. */
  position: number;
  /** The first request that sent it, and the characters before it. */
  step: number;
  offset: number;
  size: number;
  /** It is an instruction, or the user protects it. */
  kept?: true;
  /** The first request from which the harness itself left it out. */
  cleared?: number;
  /** In a study, the id of the output's row. */
  row?: string;
}

/** An adapter remembers whether the cache was cold, since it sees more than a log shows. */
export type LiveRequest = RequestEvent & { cold?: boolean };

export interface TimelineOptions {
  /** Names of tools, and paths, that are never pruned. `*` matches any characters. */
  protect?: readonly string[];
  /** How long an unused prompt cache lasts. By default it follows from the model and its usage. */
  cacheMs?: number;
}

export const HOUR_MS = 3_600_000;

/** These load instructions, or hold the user's answers and the agent's plan. */
const INSTRUCTION_TOOL = /skill|todo|plan|question|^ask/i;
const INSTRUCTION_FILE =
  /\b(?:SKILL|AGENTS|CLAUDE|GEMINI|instructions)(?:\.\w+)?\.md\b|\bskills\/|\.cursorrules|\.(?:cursor|claude)\/(?:rules|commands)\//;

/** One timeline for each context of a transcript. */
export function timelinesOf(
  events: readonly TranscriptEvent[],
  { protect = [], cacheMs }: TimelineOptions = {},
): Timeline[] {
  const isProtected = protection(protect);
  const starts = events.flatMap(({ type }, at) => (type === 'compaction' ? at : []));
  return [0, ...starts].map((start, context) => {
    const end = starts[context] ?? events.length;
    const [steps, parts]: [Step[], Part[]] = [[], []];
    const calls = new Map<string, Pick<Part, 'at' | 'step' | 'offset'>>();
    const held = new Map<string, Part>();
    let [chars, outputs, isHourly, isReply] = [0, 0, false, false];
    for (let at = start; at < end; at++) {
      const event = events[at]!;
      const place = { at, step: steps.length, offset: chars };
      const size = lengthOf(event);
      chars += size;
      isReply = event.type === 'request' || (isReply && ['message', 'call'].includes(event.type));
      if (event.type === 'request') {
        const { time, model, usage, repeated, cold }: LiveRequest = event;
        const last = steps.at(-1);
        const { lifetime, rewrite } = cacheOf(last?.model, isHourly, cacheMs);
        const hasExpired = (time ?? NaN) - (last?.time ?? NaN) > lifetime;
        const hasSwitched = Boolean(model && last?.model && model !== last.model);
        const cache = { cold: cold ?? (hasExpired || hasSwitched), rewrite };
        steps.push({ at, time, model, usage, repeated, chars, outputs, reply: 0, ...cache });
        if (usage?.cache_write) isHourly = usage.cache_write_1h > 0;
      } else if (event.type === 'call') {
        calls.set(event.id, place);
      } else if (event.type === 'output' && calls.has(event.id)) {
        const called = calls.get(event.id)!;
        const call = events[called.at] as CallEvent;
        const common = {
          position: outputs++,
          ...((event.deniedBy || isProtected(call)) && { kept: true as const }),
        };
        calls.delete(event.id);
        parts.push({ ...place, ...common, size });
        held.set(event.id, parts.at(-1)!);
        for (const { length } of event.isError ? [] : largeArguments(call))
          parts.push({ ...called, ...common, argument: true, size: length });
      } else if (event.type === 'cleared') {
        for (const part of event.ids.flatMap((id) => held.get(id) ?? [])) {
          if (part.cleared === undefined) chars -= part.size;
          part.cleared ??= steps.length;
        }
      }
      if (isReply) steps.at(-1)!.reply += size;
    }
    return { start, end, steps, parts };
  });
}

/** The texts of a write that are large enough to prune. */
export function largeArguments({ tool, args }: CallEvent): string[] {
  return isEditTool(tool) ? textsIn(args).filter(({ length }) => length >= SHORTEST_PRUNED) : [];
}

function lengthOf(event: TranscriptEvent): number {
  if (event.type === 'call') return JSON.stringify(event.args).length;
  if (event.type === 'compaction') return event.summary?.length ?? 0;
  return 'text' in event ? event.text.length : 0;
}

/**
 * Claude's cache lasts five minutes, or an hour if that was paid for. Other providers promise no
 * lifetime; OpenAI's usual cache is gone within an hour.
 */
function cacheOf(
  model = 'claude',
  isHourly: boolean,
  cacheMs: number | undefined,
): { lifetime: number; rewrite: number } {
  const isClaude = /claude/i.test(model);
  const lifetime = cacheMs ?? (isClaude && !isHourly ? HOUR_MS / 12 : HOUR_MS);
  return { lifetime, rewrite: isClaude && lifetime >= HOUR_MS ? 2 : 1.25 };
}

/** A path is matched as whole folders and names, in any argument, including a shell command. */
function protection(protect: readonly string[]): (call: CallEvent) => boolean {
  const sources = protect.map((pattern) =>
    pattern
      .replaceAll('\\', '/')
      .replace(/^\.\/|^\*\*\/|\/$/g, '')
      .replace(/[.+?^${}()|[\]]/g, '\\$&')
      .replace(/\*\*\/|\*+/g, '\\S*'),
  );
  const own = sources.map((source) => new RegExp(`(?<![\\w.-])${source}(?![\\w.-])`, 'i'));
  return (call) => {
    const large = largeArguments(call);
    const texts = textsIn(call.args)
      .filter((text) => !large.includes(text))
      .map((text) => text.slice(0, 2000).replaceAll('\\', '/'));
    return (
      INSTRUCTION_TOOL.test(call.tool) ||
      texts.some((text) => INSTRUCTION_FILE.test(text)) ||
      own.some((pattern) => [call.tool, ...texts].some((text) => pattern.test(text)))
    );
  };
}
