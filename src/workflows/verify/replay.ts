import { join } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import { counted } from '../../core/support/format.js';
import { isRecord } from '../../core/support/json.js';
import type { StoredRun } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { conclude } from './findings.js';
import type { Findings } from './verification.js';

/** The keys that copy the lock, the record or the ledger. No change of methods moves them. */
const COPIED =
  /^(id|title|status|lock|locked_at|seed|intervals|disclosures|stopped|history|dating|amendments(\.\d+\.(reason|results_seen|runs_before|changes).*)?$|hypotheses\.[^.]+(\.claim|\.go\.rule|\.kill\.rule)?$)(\.|$)/;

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
