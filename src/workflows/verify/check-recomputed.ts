import { join } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import type { Decision } from '../../run/decision.js';
import { mayHaveMoved } from '../../run/migrate.js';
import type { RunWithData } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { testOrder } from '../../run/test-order.js';
import { conclude } from './findings.js';
import { Audit } from './independent/audit.js';
import { recompute } from './independent/recompute.js';
import type { Findings, Verification } from './verification.js';

/** The keys that copy the lock, the record or the ledger, and so hold no figure. */
const COPIED =
  /^(format|seed|intervals|run|history|stopped|amendments|gate\.settings|point\.settings)$|^(original\.)?measures\.[^.]+\.definition$|\.(resamples|details|setup_ms|warmup_ms|concurrency|retries|timeout_ms|gap_ms|repeats)$/;

export function checkRecomputed(
  run: RunWithData,
  decisions: readonly Decision[],
  summary: Summary,
  findings: Findings,
): Pick<Verification, 'recomputed' | 'not_recomputed'> {
  const ordered = testOrder(run.lock.resolved, run.dataset.test);
  const audit = new Audit();
  recompute(run, decisions, summary, ordered, audit);
  const { agreed, disagreements, skipped } = audit;
  const file = join(run.folder, RUN_FILES.summary);
  conclude(
    findings,
    disagreements
      .filter((one) => !mayHaveMoved(run, one))
      .map(({ message }) => ({ file, message })),
    `Code that shares nothing with the analysis recomputed ${agreed.length} of the summary's values. Each verdict follows from the stored figures.`,
  );
  const known = new Set([...agreed, ...skipped.keys()]);
  const others = keysLeft(summary, '', known).map(
    (key) => [key, 'it has no second implementation'] as const,
  );
  return {
    recomputed: agreed,
    not_recomputed: [...skipped, ...others].map(([key, reason]) => ({ key, reason })),
  };
}

/** The keys with numbers that the audit did not reach. A part that it never entered is named whole. */
function keysLeft(value: unknown, key: string, known: ReadonlySet<string>): string[] {
  if (known.has(key) || COPIED.test(key)) return [];
  if (typeof value === 'number') return [key];
  if (typeof value !== 'object' || value === null) return [];
  const prefix = key === '' ? '' : `${key}.`;
  const inner = (keys: ReadonlySet<string>): string[] =>
    Object.entries(value).flatMap(([name, part]) => keysLeft(part, prefix + name, keys));
  if ([...known].some((one) => one.startsWith(prefix))) return inner(known);
  return inner(new Set()).length > 0 ? [key] : [];
}
