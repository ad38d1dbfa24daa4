import type { Answer } from '../../core/candidate.js';
import type { Question } from '../../core/question.js';
import { fold, optionMatcher, type OptionMatcher } from './find-option.js';
import {
  chanceOf,
  DECODERS,
  fromBytes,
  isUnreadable,
  toBytes,
  type Listed,
  type Token,
} from './tokens.js';

/** The most probability that a whole distribution may leave on tokens that fit several options. */
const NEGLIGIBLE = 0.001;

type Certainty = Pick<Answer, 'probability' | 'probabilities'>;

interface Asking {
  /** It is the only question, so the key "answer" refers to it. */
  alone: boolean;
  underSchema?: boolean;
  /** More than one token was asked for at each position. */
  listsRivals?: boolean;
}

/** Reads an answer's probability from a reply's tokens. It is undefined if they cannot be trusted. */
export function logprobReader(
  question: Question,
  { alone, underSchema = false, listsRivals = true }: Asking,
): (tokens: readonly Token[], answer: string, finalText: string) => Certainty | undefined {
  const match = optionMatcher(question);
  const name = fold(question.name);
  const isKey = (key: string): boolean => fold(key) === name || (alone && fold(key) === 'answer');
  // The closing quote tells "card" from "card_lost".
  const exact = question.options.map((option) => toBytes(JSON.stringify(option).slice(1)));
  const lower = exact.map(lowerCase);
  // A schema forbids "B", which would otherwise fit both billing and bug and hide the distribution.
  const caseless = !underSchema && new Set(lower).size === lower.length;
  const [spellings, spell] = caseless ? [lower, lowerCase] : [exact, String];

  return (tokens, answer, finalText) => {
    const aligned = alignTokens(tokens, finalText);
    const span = aligned && locateAnswer(aligned, isKey, match, answer);
    if (!span) return undefined;
    const { texts } = aligned;
    const bytes = texts.join('');
    const steps = stepsOver(tokens, texts, span);
    if (steps.some(({ token }) => isImpossible(token))) return undefined;
    const isTrusted = (token: Token): boolean => !listsRivals || !isPlaceholder(token);
    const chosen = question.options.indexOf(answer);
    if (span.quoted && spell(bytes.slice(span.start, span.end + 1)) === spellings[chosen]) {
      return walk(steps, spellings, spell, chosen, isTrusted);
    }
    if (!isTrusted(steps[0]!.token)) return undefined;
    // With another spelling, as in true for yes, the rival tokens cannot be told apart.
    const probability = steps.reduce((product, { token }) => product * (chanceOf(token) ?? NaN), 1);
    return Number.isNaN(probability) ? undefined : { probability: Math.min(probability, 1) };
  };
}

/** A logprob of exactly 0 with no rival was filled in, or was taken after sampling. */
function isPlaceholder(token: Token): boolean {
  return token.logprob === 0 && rivalsOf(token).length === 0;
}

/** Some servers send logits or probabilities in place of logprobs. */
function isImpossible(token: Token): boolean {
  return [token, ...rivalsOf(token)].reduce((sum, one) => sum + (chanceOf(one) ?? 0), 0) > 1.05;
}

/** The other listed tokens that have a probability. */
function rivalsOf(token: Token): Listed[] {
  const listed = token.top_logprobs ?? [];
  const own = listed.find(
    (one) =>
      one.token === token.token &&
      String(one.bytes ?? token.bytes) === String(token.bytes ?? one.bytes),
  );
  return listed.filter((one) => one !== own && chanceOf(one));
}

interface Step {
  token: Token;
  text: string;
  /** What the token holds before the answer starts, such as the opening quote. */
  lead: string;
}

function stepsOver(tokens: readonly Token[], texts: string[], span: Span): Step[] {
  const steps: Step[] = [];
  const end = span.end + Number(span.quoted);
  for (let at = 0, start = 0; at < texts.length && start < end; start += texts[at++]!.length) {
    const text = texts[at]!;
    if (start + text.length <= span.start) continue;
    steps.push({ token: tokens[at]!, text, lead: text.slice(0, Math.max(0, span.start - start)) });
  }
  return steps;
}

/**
 * Follows the answer's tokens until they single it out. At each, a listed token that fits one
 * option gives it its probability, and those that fit none are left out, as a schema forbids them.
 * Where some option has no listed token, what is unlisted counts against the answer.
 */
function walk(
  steps: readonly Step[],
  spellings: readonly string[],
  spell: (bytes: string) => string,
  chosen: number,
  isTrusted: (token: Token) => boolean,
): Certainty | undefined {
  const mass = new Array<number>(spellings.length).fill(0);
  let live = spellings.map((_, option) => option);
  let written = '';
  let reached = 1;
  for (const { token, text, lead } of steps) {
    const fitting = (next: string): number[] => {
      if (next === '') return [];
      if (!next.startsWith(lead)) return lead.startsWith(next) ? live : [];
      const begun = written + spell(next.slice(lead.length));
      return live.filter(
        (at) => spellings[at]!.startsWith(begun) || begun.startsWith(spellings[at]!),
      );
    };
    const own = chanceOf(token);
    if (own === undefined) return undefined;
    const taken = { chance: own, fits: fitting(text) };
    if (taken.fits.length < live.length && !isTrusted(token)) return undefined;
    const rivals = rivalsOf(token).map((rival) => ({
      chance: chanceOf(rival)!,
      fits: DECODERS.map((decode) => fitting(decode(rival))).find((fits) => fits.length > 0) ?? [],
      unreadable: isUnreadable(rival),
    }));
    // A token whose bytes are unknown may be the start of any option that is not ASCII.
    const unknown = live.some((at) => /[\x80-\xff]/.test(spellings[at]!))
      ? total(rivals.filter(({ fits, unreadable }) => unreadable && fits.length === 0))
      : 0;
    const allowed = [taken, ...rivals.filter(({ fits }) => fits.length > 0)];
    const covered = new Set(allowed.flatMap(({ fits }) => fits)).size === live.length;
    const unlisted = covered ? 0 : Math.max(0, 1 - total([taken, ...rivals]));
    const scale = reached / (total(allowed) + unlisted + unknown);
    for (const { chance, fits } of allowed)
      if (fits.length === 1) mass[fits[0]!]! += chance * scale;
    if (taken.fits.length === 1) break;
    reached = own * scale;
    live = taken.fits;
    written += spell(text.slice(lead.length));
  }
  if (!(mass[chosen]! > 0)) return undefined;
  const known = mass.reduce((sum, part) => sum + part, 0);
  return mass.every((part) => part > 0) && known >= 1 - NEGLIGIBLE
    ? { probabilities: mass.map((part) => part / known) }
    : { probability: Math.min(mass[chosen]!, 1) };
}

function total(tokens: readonly { chance: number }[]): number {
  return tokens.reduce((sum, { chance }) => sum + chance, 0);
}

/** ASCII only, since the other characters here are bytes. */
function lowerCase(bytes: string): string {
  return bytes.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
}

export interface Span {
  start: number;
  end: number;
  quoted: boolean;
}

const FIELD = /"((?:[^"\\]|\\.)*)"\s*:\s*(?:"((?:[^"\\]|\\.)*)"|([\w.+-]+))?/dg;
const BARE = /^(?:[ \t*]*(?:final )?answer[ *]*:)?[ \t\r\n"'`*$([]*([^]*?)[ \t\r\n"'`*.,$)\]]*$/di;
/** What may follow the final text: white space, a code fence, and special tokens that end a turn. */
const ENDING = /^(?:[\s`]|<[^<>]*>)*$/;

/**
 * Finds the reply's final text at the end of its tokens, which may also cover the reasoning.
 * It returns each token's bytes, and the offset at which the final text starts.
 */
function alignTokens(
  tokens: readonly Token[],
  finalText: string,
): { texts: string[]; from: number; reply: string } | undefined {
  const reply = toBytes(finalText);
  for (const decode of DECODERS) {
    const texts = tokens.map(decode);
    const bytes = texts.join('');
    const from = bytes.lastIndexOf(reply);
    if (from >= 0 && ENDING.test(bytes.slice(from + reply.length))) return { texts, from, reply };
  }
  return undefined;
}

/**
 * Finds where the final text first gives the answer, as offsets into the bytes of all tokens. A
 * later repeat of the answer would be nearly certain, whatever the model thought.
 */
function locateAnswer(
  { from, reply }: { from: number; reply: string },
  isKey: (key: string) => boolean,
  match: OptionMatcher,
  answer: string,
): Span | undefined {
  let under = false;
  for (const found of reply.matchAll(FIELD)) {
    const key = unescaped(found[1]!);
    const named: boolean = isKey(key) || (under && key === 'answer');
    const group = found[2] === undefined ? 3 : 2;
    under = named && found[group] === undefined;
    if (!named || under || match(unescaped(found[group]!)) !== answer) continue;
    const [start, end] = found.indices![group]!;
    return { start: from + start, end: from + end, quoted: group === 2 };
  }
  const bare = BARE.exec(reply)!;
  if (match(fromBytes(bare[1]!)) !== answer) return undefined;
  const [start, end] = bare.indices![1]!;
  return { start: from + start, end: from + end, quoted: false };
}

function unescaped(bytes: string): string {
  const text = fromBytes(bytes);
  try {
    return JSON.parse(`"${text}"`) as string;
  } catch {
    return text;
  }
}
