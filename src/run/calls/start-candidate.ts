import { callPolicy } from '../../candidates/calling/call-policy.js';
import { attempt } from '../../candidates/calling/make-call.js';
import { withMaskedStates } from '../../candidates/calling/masked-states.js';
import { createCandidate, kindOf } from '../../candidates/kinds.js';
import type { Candidate, CandidateConfig, CandidateContext } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import { isPaid } from '../estimate-cost.js';
import type { CandidateRecord } from '../record.js';
import type { Budget } from './budget.js';

/** Warm-up stops after this long, since one call is enough for a slow model. */
const LONGEST_WARMUP_MS = 3000;

/** Loads or trains a candidate, and warms it up on states that are not from test. */
export async function startCandidate(
  config: CandidateConfig,
  setting: CandidateContext,
  trial: readonly State[],
  budget?: Budget,
): Promise<{ candidate: Candidate; record: CandidateRecord }> {
  const kind = kindOf(config);
  const [policy, warmup] = [callPolicy(config), warmupCalls(config)];
  const started = performance.now();
  const created = await createCandidate(config, setting);
  const isSentAway = kind.runs === 'remote' && setting.holdsCommands;
  const candidate = isSentAway ? withMaskedStates(created) : created;
  const ready = performance.now();
  try {
    for (let call = 0; call < warmup && performance.now() - ready < LONGEST_WARMUP_MS; call++) {
      const state = trial[call % trial.length]!;
      const request = { id: 'warm-up', state, questions: setting.questions };
      const cap = isPaid(config) ? budget : undefined;
      const reservation = await cap?.reserve(setting.name, candidate.maxCost?.(request));
      if (cap && !reservation) break;
      const charges = reservation?.charges;
      const { result } = await attempt(candidate, { ...request, charges }, policy.timeout_ms);
      reservation?.settle(result);
    }
  } catch (error) {
    await candidate.close?.();
    throw error;
  }
  const record = {
    runs: kind.runs,
    ...policy,
    setup_ms: Math.round(ready - started),
    warmup_ms: Math.round(performance.now() - ready),
    details: candidate.details ?? {},
  };
  return { candidate, record };
}

/** The number of untimed calls that a candidate gets before the test items. */
export function warmupCalls(config: CandidateConfig): number {
  if (typeof config.warmup === 'number') return config.warmup;
  const { runs, ownCode } = kindOf(config);
  if (runs !== 'local') return 0;
  // Custom code may be expensive, so warm it up only once.
  return ownCode ? 1 : 10;
}
