import { groupBy } from '../support/records.js';
import { identifiersIn, textsIn } from '../transcript/context-history.js';
import type { TranscriptEvent } from '../transcript/transcript.js';
import { largeArguments, type Timeline } from './timeline.js';

/** The reply to request `step` used an identifier that only these parts held. Both are indices. */
export interface Need {
  step: number;
  holders: number[];
  /** A harvest does not store it. */
  word?: string;
}

/** Finds the calls that would have had to fetch something again, had its holders been pruned. */
export function needsOf(
  events: readonly TranscriptEvent[],
  { steps, parts, start, end }: Timeline,
): Need[] {
  const partsAt = groupBy(parts.keys(), (part) => parts[part]!.at);
  const [spoken, holders] = [new Set<string>(), new Map<string, number[]>()];
  const needs: Need[] = [];
  let step = -1;
  for (let at = start; at < end; at++) {
    const [event, own] = [events[at]!, partsAt.get(at) ?? []];
    let [said, held]: [string[], string[]] = [[], []];
    if (at === steps[step + 1]?.at) step++;
    else if (event.type === 'prompt' || event.type === 'message') said = [event.text];
    else if (event.type === 'compaction') said = [event.summary ?? ''];
    else if (event.type === 'output' && own.length > 0) held = [event.text];
    else if (event.type === 'call') {
      for (const word of identifiersIn(event.args)) {
        const left = holders.get(word)?.filter((part) => step < (parts[part]!.cleared ?? Infinity));
        // The calls that a compaction kept come before the context's first request.
        if (left?.length && step >= 0) needs.push({ step, holders: left, word });
      }
      held = own.length > 0 ? largeArguments(event) : [];
      said = textsIn(event.args).filter((text) => !held.includes(text));
    }
    for (const word of identifiersIn(said)) {
      spoken.add(word);
      holders.delete(word);
    }
    held.forEach((text, which) => {
      for (const word of identifiersIn(text))
        if (!spoken.has(word)) holders.set(word, [...(holders.get(word) ?? []), own[which]!]);
    });
  }
  return needs;
}
