import { judgeAnswer } from '../candidates/calling/judge-answer.js';
import type { Timing } from '../candidates/calling/timing.js';
import type { Reply } from '../core/candidate.js';
import { stateText, type State } from '../core/item.js';
import type { Question } from '../core/question.js';
import { redact } from '../core/support/secrets.js';
import { DECISION_FORMAT, type Decision } from './decision.js';
import type { Call } from './journal.js';

/** One decision per question. They share the call's latency, and split its cost. */
export function toDecisions(
  call: Call & Pick<Decision, 'split' | 'round'>,
  questions: readonly Question[],
  reply: Reply,
  timing: Timing | undefined,
): Decision[] {
  const { usage, model, truncated, warnings, provider } = reply;
  const costShare = reply.cost_usd === undefined ? undefined : reply.cost_usd / questions.length;
  return questions.map((question) => {
    const given = Object.hasOwn(reply.answers, question.name)
      ? reply.answers[question.name]
      : undefined;
    const judged = judgeAnswer(question, given, timing === undefined);
    const outcome =
      'failure' in judged
        ? { failure: judged.failure, message: redact(judged.message), wait_ms: judged.latency_ms }
        : {
            answer: judged.answer,
            confidence: judged.confidence,
            probability: judged.probability,
            probabilities: judged.probabilities as number[] | undefined,
            latency_ms: judged.latency_ms,
          };
    return {
      format: DECISION_FORMAT,
      candidate: call.candidate,
      item: call.item,
      split: call.split,
      question: question.name,
      repeat: call.repeat,
      arm: call.arm,
      ...outcome,
      ...(timing && { round: call.round, ...timing }),
      cost_usd: judged.cost_usd ?? costShare,
      usage,
      model: model && redact(model),
      truncated: truncated || undefined,
      warnings: warnings?.length ? warnings.map(redact) : undefined,
      provider,
    };
  });
}

const MASK = '[item text]';
/** In letters and digits, about three words. Shorter matches often happen by chance. */
const SHORTEST_QUOTATION = 16;
/** An escape such as \n stands for a space, so its letter is skipped. */
const LETTER = /\\[nrt]|([\p{L}\p{N}])/gu;

/** Servers and models echo their input in errors. Decisions are published, and cannot be cleaned later. */
export function withoutQuotations(message: string, state: State): string {
  const lettersOf = (text: string): RegExpExecArray[] =>
    [...text.matchAll(LETTER)].filter((match) => match[1] !== undefined);
  const joined = (letters: RegExpExecArray[]): string =>
    letters.map(([letter]) => letter.toLowerCase()).join('');
  const source = joined(lettersOf(stateText(state)));
  const letters = lettersOf(message);
  const spans: [start: number, end: number][] = [];
  for (let at = 0; at + SHORTEST_QUOTATION <= letters.length; at++) {
    const stretch = letters.slice(at, at + SHORTEST_QUOTATION);
    if (!source.includes(joined(stretch))) continue;
    const [start, last] = [stretch[0]!.index, stretch.at(-1)!];
    const [open, end] = [spans.at(-1), last.index + last[0].length];
    if (open && start <= open[1]) open[1] = end;
    else spans.push([start, end]);
  }
  return spans.reduceRight(
    (text, [start, end]) => text.slice(0, start) + MASK + text.slice(end),
    message,
  );
}

export function decisionWithoutQuotations(decision: Decision, state: State): Decision {
  const { message, warnings } = decision;
  return {
    ...decision,
    ...(message !== undefined && { message: withoutQuotations(message, state) }),
    ...(warnings && { warnings: warnings.map((warning) => withoutQuotations(warning, state)) }),
  };
}
