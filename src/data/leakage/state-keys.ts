import type { State } from '../../core/item.js';
import { compareText, type Json } from '../../core/support/json.js';

/** Each plain value in a state, with the names that lead to it, in the order of those names. */
export function leavesOf(value: Json, path: readonly string[] = []): [readonly string[], string][] {
  if (value === null || typeof value !== 'object') return [[path, String(value ?? '')]];
  if (Array.isArray(value)) return value.flatMap((inner) => leavesOf(inner, path));
  return Object.keys(value)
    .sort(compareText)
    .flatMap((name) => leavesOf(value[name]!, [...path, name]));
}

/** A short command-line flag, in which case matters: `-t` and `-T` are different options. */
const FLAG = /((?<![^\s"'`=([])-[A-Za-z]+)/;

/** Normalises case and spacing, except for the case of flags. */
export function folded(text: string): string {
  return text
    .normalize('NFKC')
    .split(FLAG)
    .map((part, at) => (at % 2 === 1 ? part : part.toLowerCase()))
    .join('')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();
}

/** Equal for states that differ only in case, spacing or the order of fields. Empty for a blank one. */
export function stateKey(state: State): string {
  if (typeof state === 'string') return folded(state);
  const filled = leavesOf(state)
    .map(([path, value]) => [...path, folded(value)])
    .filter((leaf) => leaf.at(-1) !== '');
  return filled.length === 0 ? '' : JSON.stringify(filled);
}

/** Without punctuation, and without the names of fields, which every row shares. */
export function stateWords(state: State): string {
  const values = typeof state === 'string' ? [state] : leavesOf(state).map(([, value]) => value);
  return folded(values.join(' '))
    .replace(/[\p{P} ]+/gu, ' ')
    .trim();
}
