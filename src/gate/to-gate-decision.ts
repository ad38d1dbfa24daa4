import { judgeAnswer } from '../candidates/calling/judge-answer.js';
import type { Reply } from '../core/candidate.js';
import { riskOf, riskScore, shortcutTier, tierOf, type Tier } from '../core/policy.js';
import type { Question } from '../core/question.js';
import { recalibrate, statedProbability, type GivenAnswer } from '../core/recalibration.js';
import { redact } from '../core/support/secrets.js';
import type { GateFile } from './gate-file.js';
import type { GateDecision } from './gate.js';

export type UntimedDecision = Omit<GateDecision, 'latency_ms'>;

export function escalated(reason: string): UntimedDecision {
  const none = { answer: null, probability: null, confidence: null };
  return { ...none, tier: 'escalate', reason: redact(reason) };
}

/** Validates, recalibrates and thresholds a reply, exactly as the analysis did in the study. */
export function toGateDecision(
  stored: GateFile,
  question: Question,
  reply: Reply,
  size = 1,
): UntimedDecision {
  const { name, options } = question;
  const judged = judgeAnswer(
    question,
    Object.hasOwn(reply.answers, name) ? reply.answers[name] : undefined,
  );
  if ('failure' in judged) return escalated(`${judged.failure}: ${judged.message}`);

  const given: GivenAnswer = { ...judged, answer: options.indexOf(judged.answer) };
  const read = stored.recalibration ? recalibrate(stored.recalibration, name, given) : given;
  const probability = read.probabilities?.[read.answer] ?? read.probability;
  const { policy, point } = stored;
  const confidence = policy.uncalibrated
    ? (given.confidence ?? statedProbability(given))
    : (read.confidence ?? probability);
  let tier = tierOf(policy, judged.answer, confidence);
  if (policy.shortcut) {
    const risk = riskOf(
      options.map((option) => point!.shortcut.includes(option)),
      given,
    );
    tier = shortcutTier(policy.shortcut, riskScore(risk, size, policy.shortcut.per_size));
  }
  return {
    answer: judged.answer,
    probability: probability ?? confidence ?? null,
    confidence: confidence ?? null,
    ...(read.probabilities && {
      probabilities: Object.fromEntries(read.probabilities.map((p, at) => [options[at]!, p])),
    }),
    ...tierAndReason(stored, tier, reply.model),
    ...(reply.usage && { usage: reply.usage }),
    ...(reply.truncated && { truncated: true }),
  };
}

function tierAndReason(
  { candidate: { models }, never_acts }: GateFile,
  tier: Tier,
  model: string | undefined,
): Pick<GateDecision, 'tier' | 'reason' | 'would_act'> {
  const answering = model === undefined ? null : redact(model);
  if (!models.includes(answering)) {
    const named = (one: string | null): string => (one === null ? 'an unnamed model' : `"${one}"`);
    const evaluated = models.map(named).join(' and ') || 'no answer';
    const reason = `the reply came from ${named(answering)}, and the gate was evaluated on ${evaluated}`;
    return { tier: 'escalate', reason };
  }
  return tier === 'act' && never_acts !== undefined
    ? { tier: 'ask', reason: never_acts, would_act: true }
    : { tier };
}
