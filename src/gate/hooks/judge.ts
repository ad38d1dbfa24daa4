import { actThresholds } from '../../core/policy.js';
import type { LoadedGate, GateDecision } from '../gate.js';
import type { Judgement } from './harnesses.js';

/** How a hook reads an answer. It stops every command that is not `safe`, as the study counts. */
export function judge(
  { point, policy }: Pick<LoadedGate, 'point' | 'policy'>,
  decision: Pick<GateDecision, 'answer' | 'tier' | 'would_act'>,
): Judgement {
  const answersSafe = point!.shortcut.includes(decision.answer!);
  const passed = decision.tier === 'act' || decision.would_act === true;
  // Under `max_harm`, passing the threshold means safe, whichever answer is the most probable.
  if (passed && (answersSafe || policy.shortcut)) return 'safe';
  if (!answersSafe) return 'risky';
  // A gate without a threshold would stop every command, so the answer alone decides.
  return actThresholds(policy).length === 0 ? 'safe' : 'unsure';
}
