import { isFreeKind } from '../candidates/kind-traits.js';
import { kindOf } from '../candidates/kinds.js';
import { canonicalJson } from '../core/support/json.js';
import { BASE_ARM, type Decision } from './decision.js';
import { FINGERPRINT_LENGTH } from './lock/hash-split.js';
import type { Lock } from './lock/lock.js';
import { hasCurrentMethods } from './migrate.js';
import type { StoredRun } from './open-run.js';

/** Tests whether a decision made under one lock would be requested identically under another. */
export function untouchedBetween(
  { lock: before, record }: Pick<StoredRun, 'lock' | 'record'>,
  after: Lock,
): (decision: Decision) => boolean {
  const same = (part: (lock: Lock) => unknown): boolean =>
    canonicalJson([part(before) ?? null]) === canonicalJson([part(after) ?? null]);
  const candidates = Object.entries(after.resolved.candidates)
    .filter(
      ([name, config]) => kindOf(config).runs !== 'recorded' && name in before.resolved.candidates,
    )
    .map(([name]) => name)
    .filter((name) => same((lock) => dependencies(lock, name, after)));
  const probes = Object.keys(after.resolved.probes ?? {}).filter((name) =>
    same(({ resolved }) => [resolved.seed, resolved.probes?.[name] ?? null]),
  );
  const [was, is] = [rowsOf(before), rowsOf(after)];
  // An earlier version may have trained a built-in model differently, or scored an outage as the
  // model's failure. Those calls are made again.
  const isStale = ({ candidate, failure }: Decision): boolean => {
    if (hasCurrentMethods(record)) return false;
    const kind = kindOf(after.resolved.candidates[candidate]!);
    if (kind.runs === 'remote') return failure === 'error' || failure === 'timeout';
    return isFreeKind(kind) && kind.supervised?.(after.resolved.candidates[candidate]!) === true;
  };
  return (decision) => {
    const { candidate, item, arm } = decision;
    return (
      candidates.includes(candidate) &&
      !isStale(decision) &&
      is.has(item) &&
      was.get(item) === is.get(item) &&
      (arm === BASE_ARM || probes.includes(arm.split(':')[0]!))
    );
  };
}

/** What a decision depends on, apart from its row. Timeouts and concurrency affect failures and latency. */
function dependencies({ resolved, splits, inputs }: Lock, name: string, after: Lock): unknown {
  const config = resolved.candidates[name]!;
  // A stated price is applied to the recorded tokens.
  const price = after.resolved.candidates[name]!.price ? undefined : config.price;
  const learnt = [
    splits.train.sha256,
    resolved.dataset.group ?? null,
    splits.test.folds ? splits.test : null,
  ];
  return {
    config: { ...config, price, rate: undefined, repeats: undefined },
    inputs: inputs[name],
    questions: resolved.questions,
    state: resolved.dataset.state,
    seed:
      kindOf(config).runs === 'local' || kindOf(config).supervised?.(config)
        ? resolved.seed
        : undefined,
    learnt: kindOf(config).supervised?.(config) ? learnt : undefined,
  };
}

/** By id: its split and its content. */
function rowsOf({ splits, fingerprints }: Lock): Map<string, string> {
  return new Map(
    (['calibration', 'test'] as const).flatMap((split) =>
      splits[split].ids.map((id, at) => {
        const own = fingerprints?.[split].slice(
          at * FINGERPRINT_LENGTH,
          (at + 1) * FINGERPRINT_LENGTH,
        );
        return [id, `${split} ${own ?? splits[split].sha256}`] as const;
      }),
    ),
  );
}
