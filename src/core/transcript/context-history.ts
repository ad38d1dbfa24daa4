import type { Json } from '../support/json.js';
import type { CallEvent, OutputEvent, TranscriptEvent } from './transcript.js';

/** Shorter words recur by chance. */
export const SHORTEST_IDENTIFIER = 6;

const WORD = new RegExp(String.raw`[\w./-]{${SHORTEST_IDENTIFIER},}`, 'g');
const LOOKS_LIKE_CODE = /[a-z][A-Z]|[\d./_]/;

/**
 * Finds the identifiers and paths in a text, or in every text of a JSON value. They are words of 6
 * or more characters with a case change, digit, dot, slash or underscore. An agent is unlikely to
 * guess such a word, so using one is evidence that it read the word somewhere.
 *
 * @example
 * identifiersIn('Call parseConfig in src/app.ts, please.'); // parseConfig and src/app.ts
 */
export function identifiersIn(value: Json): Set<string> {
  const found = new Set<string>();
  for (const text of textsIn(value)) {
    // Some tools return JSON, in which the `n` of an escaped line break would join the next word.
    for (const match of text.replace(/\\[nt]/g, ' ').match(WORD) ?? []) {
      let end = match.length;
      while (match[end - 1] === '.' || match[end - 1] === '-') end--;
      const word = match.slice(0, end);
      if (end >= SHORTEST_IDENTIFIER && LOOKS_LIKE_CODE.test(word) && /[A-Za-z]/.test(word))
        found.add(word);
    }
  }
  return found;
}

/** Every text in a JSON value. */
export function textsIn(value: Json): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

export function countShared(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  if (a.size > b.size) return countShared(b, a);
  let count = 0;
  for (const word of a) if (b.has(word)) count++;
  return count;
}

const RECENT_CALLS = 3;
const RECENT_OUTPUTS = 13;
/** A shorter request, such as "yes, do it", only makes sense with the one before it. */
const SHORTEST_TASK = 40;
const EDIT_TOOL = /edit|write(?!_stdin)|patch|replace|insert|^create$/i;
const PLANNING_TOOL = /todo|plan|^task(?:create|update)$/i;

export const isEditTool = (tool: string): boolean =>
  EDIT_TOOL.test(tool) && !PLANNING_TOOL.test(tool);

/** Running totals of the context, which are subtracted to count what happened since an output. */
interface Totals {
  chars: number;
  edits: number;
  requests: number;
}

/** A tool output in the context. */
export interface HeldOutput {
  call: CallEvent;
  output: OutputEvent;
  /** The output's index among the events. */
  at: number;
  /** How many outputs came before it in this context. */
  position: number;
  identifiers: Set<string>;
  /** The identifiers that no message, call or later output has shown. */
  unique: Set<string>;
  /** How many of its unique identifiers later calls have used. */
  quoted: number;
  /** How many of its unique identifiers the agent's later messages have used. */
  mentioned: number;
  totals: Totals;
  cleared: boolean;
}

/** What one context holds so far. It sees events one at a time, so it cannot use the future. */
export class ContextHistory {
  readonly outputs: HeldOutput[] = [];
  private readonly calls = new Map<string, CallEvent>();
  private readonly callIdentifiers: Set<string>[] = [];
  private readonly requests: string[] = [];
  private readonly totals: Totals = { chars: 0, edits: 0, requests: 0 };
  /** The identifiers in all messages and calls. */
  private readonly spoken = new Set<string>();
  /** For each identifier that is unique to an output, that output. */
  private readonly holders = new Map<string, HeldOutput>();
  private requestIdentifiers = new Set<string>();

  private readonly summary: string;

  constructor(summary = '') {
    this.summary = summary;
    this.speak(identifiersIn(summary));
  }

  /** Returns true if the event added a tool output. */
  add(event: Exclude<TranscriptEvent, { type: 'compaction' }>, at: number): boolean {
    switch (event.type) {
      case 'prompt':
        this.requests.push(event.text);
        this.totals.requests++;
        this.requestIdentifiers = identifiersIn(this.task());
        this.speak(identifiersIn(event.text));
        return false;
      case 'request':
        return false;
      case 'message':
        for (const holder of this.speak(identifiersIn(event.text))) holder.mentioned++;
        return false;
      case 'call':
        this.addCall(event);
        return false;
      case 'output':
        return this.addOutput(event, at);
      case 'cleared':
        for (const held of this.outputs) held.cleared ||= event.ids.includes(held.output.id);
        return false;
    }
  }

  /** The request that the agent is working on. */
  task(): string {
    let task = '';
    for (let at = this.requests.length - 1; at >= 0 && task.length < SHORTEST_TASK; at--)
      task = `${this.requests[at]!.trim()}\n${task}`.trim();
    return task || this.summary;
  }

  /** The features of an output at this moment. docs/methods/harvested-rows.md defines each of them. */
  features(held: HeldOutput): Record<string, number> {
    const recent = new Set(this.callIdentifiers.slice(-RECENT_CALLS).flatMap((one) => [...one]));
    const paths = [...held.unique].filter((word) => word.includes('/')).length;
    return {
      chars: held.output.text.length,
      lines: held.output.text.split('\n').length,
      is_error: Number(held.output.isError === true),
      position: held.position,
      identifiers: held.identifiers.size,
      has_unique: Number(held.unique.size > 0),
      unique_percent: Math.round((100 * held.unique.size) / (held.identifiers.size + 1)),
      unique_names: held.unique.size - paths,
      unique_paths: paths,
      already_used: countShared(held.identifiers, this.spoken),
      in_recent_calls: countShared(held.identifiers, recent),
      in_task: countShared(held.identifiers, this.requestIdentifiers),
      quoted_since: held.quoted,
      mentioned_since: held.mentioned,
      recent_outputs_quoted: this.outputs.slice(-RECENT_OUTPUTS).filter(({ quoted }) => quoted > 0)
        .length,
      chars_since: this.totals.chars - held.totals.chars,
      edits_since: this.totals.edits - held.totals.edits,
      requests_since: this.totals.requests - held.totals.requests,
    };
  }

  private addCall(call: CallEvent): void {
    const identifiers = identifiersIn(call.args);
    this.calls.set(call.id, call);
    this.callIdentifiers.push(identifiers);
    if (isEditTool(call.tool)) this.totals.edits++;
    for (const holder of this.speak(identifiers)) holder.quoted++;
  }

  private addOutput(output: OutputEvent, at: number): boolean {
    const call = this.calls.get(output.id);
    if (!call) return false;
    this.calls.delete(output.id);
    this.totals.chars += output.text.length;
    const held: HeldOutput = {
      call,
      output,
      at,
      position: this.outputs.length,
      identifiers: identifiersIn(output.text),
      unique: new Set(),
      quoted: 0,
      mentioned: 0,
      cleared: false,
      totals: { ...this.totals },
    };
    for (const word of held.identifiers) {
      if (this.spoken.has(word)) continue;
      this.holders.get(word)?.unique.delete(word);
      this.holders.set(word, held);
      held.unique.add(word);
    }
    this.outputs.push(held);
    return true;
  }

  /** Records identifiers from a message or call, and returns the output that held each one alone. */
  private speak(identifiers: ReadonlySet<string>): HeldOutput[] {
    return [...identifiers].flatMap((word) => {
      const holder = this.holders.get(word);
      this.spoken.add(word);
      this.holders.delete(word);
      holder?.unique.delete(word);
      return holder ?? [];
    });
  }
}
