import { join } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import { counted } from '../../core/support/format.js';
import { isRecord } from '../../core/support/json.js';
import type { Decision } from '../../run/decision.js';
import { mayHaveMoved } from '../../run/migrate.js';
import type { RunWithData, StoredRun } from '../../run/open-run.js';
import { testOrder } from '../../run/plan-calls.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { Audit } from './independent/audit.js';
import { recompute } from './independent/recompute.js';
import { conclude, type Findings, type Verification } from './verification.js';

/** The keys that copy the lock, the record or the ledger, and so hold no figure. */
const NO_FIGURE =
  /^(format|seed|intervals|run|history|seen|stopped|amendments|dataset\.dev|gate\.settings|point\.settings)$|^(original\.)?measures\.[^.]+\.definition$|\.(resamples|details|setup_ms|warmup_ms|concurrency|retries|timeout_ms|gap_ms|repeats)$/;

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
  if (known.has(key) || NO_FIGURE.test(key)) return [];
  if (typeof value === 'number') return [key];
  if (typeof value !== 'object' || value === null) return [];
  const prefix = key === '' ? '' : `${key}.`;
  const inner = (keys: ReadonlySet<string>): string[] =>
    Object.entries(value).flatMap(([name, part]) => keysLeft(part, prefix + name, keys));
  if ([...known].some((one) => one.startsWith(prefix))) return inner(known);
  return inner(new Set()).length > 0 ? [key] : [];
}

/** The keys that copy the lock, the record or the ledger. No change of methods moves them. */
const COPIED =
  /^(id|title|status|lock|locked_at|seed|intervals|disclosures|seen|stopped|history|dating|amendments(\.\d+\.(reason|results_seen|runs_before|changes).*)?$|hypotheses\.[^.]+(\.claim|\.go\.rule|\.kill\.rule)?$)(\.|$)/;

interface Difference {
  key: string;
  stored: unknown;
  now: unknown;
}

/**
 * Compares a stored summary with a new analysis, which catches any edit but no bug. If an earlier
 * version recorded the run, a figure or a sentence that differs is unconfirmed, and is no fault.
 */
export function compareWithReplay(
  { folder }: StoredRun,
  stored: Summary,
  current: Summary,
  findings: Findings,
): void {
  const all = differences(stored, JSON.parse(JSON.stringify(current)), '');
  const faults = current.recorded ? all.filter(({ key }) => COPIED.test(key)) : all;
  conclude(
    findings,
    faults.map(({ key, stored, now }) => ({
      file: join(folder, RUN_FILES.summary),
      message: `${key} is ${brief(stored)}, but a replay of the analysis gives ${brief(now)}`,
    })),
    current.recorded
      ? "The summary's status, rules, amendments and history are those of the lock and the ledger."
      : 'A replay of the analysis, which is not independent, gives the whole summary.',
  );
  if (!current.recorded) return;
  findings.unconfirmed = all.filter(({ stored }) => stored !== undefined).map(({ key }) => key);
  findings.notes.push(
    `An earlier version recorded this run. The current methods differ in ${counted(findings.unconfirmed.length, 'value')} of its summary, which stay unconfirmed. \`prereg report\` shows today's analysis, and keeps the recorded summary.`,
  );
}

function differences(stored: unknown, now: unknown, key: string): Difference[] {
  if (typeof stored === 'number' && typeof now === 'number')
    return Math.abs(stored - now) > 1e-9 * Math.max(1, Math.abs(now)) ? [{ key, stored, now }] : [];
  const isAlike = Array.isArray(stored)
    ? Array.isArray(now) && stored.length === now.length
    : isRecord(stored) && isRecord(now);
  if (!isAlike) return stored === now ? [] : [{ key, stored, now }];
  const [was, is] = [stored, now] as [Record<string, unknown>, Record<string, unknown>];
  return Object.keys({ ...was, ...is }).flatMap((name) =>
    differences(was[name], is[name], key === '' ? name : `${key}.${name}`),
  );
}

function brief(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return text.length > 160 ? `${text.slice(0, 160)}…` : text;
}
