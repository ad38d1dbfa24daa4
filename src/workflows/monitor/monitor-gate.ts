import { actThresholds } from '../../core/policy.js';
import { counted, percent } from '../../core/support/format.js';
import { sha256 } from '../../core/support/hash.js';
import { listSome } from '../../core/support/suggest.js';
import { writeSheet } from '../../data/label-sheet.js';
import { readGateFile } from '../../gate/gate-file.js';
import type { GateFigure, GateQuestion } from '../../gate/gate.js';
import { clopperPearsonInterval } from '../../stats/binomial-intervals.js';
import {
  auditLimit,
  labelsFollowShortcut,
  limitsOf,
  readAuditLabels,
  type AuditedLimit,
} from './audit-limits.js';
import { gateHealth, healthFindings, type GateHealth } from './gate-health.js';
import { readGateLog } from './read-gate-log.js';

/** In increasing order of severity. */
const MONITOR_STATUSES = ['ok', 'warning', 'alarm'] as const;
export type MonitorStatus = (typeof MONITOR_STATUSES)[number];

export type MonitorFigure = GateFigure & { reason?: string };

/** Something that is wrong with the gate, in one sentence. */
export interface Finding {
  status: Exclude<MonitorStatus, 'ok'>;
  message: string;
}

export function noFigure(reason: string): MonitorFigure {
  return { estimate: null, lower: null, upper: null, n: 0, reason };
}

/** The share of true values, with an exact interval. */
export function shareFigure(
  values: readonly boolean[],
  ifEmpty: string,
  level = 0.95,
): MonitorFigure {
  if (values.length === 0) return noFigure(ifEmpty);
  const [hits, n] = [values.filter(Boolean).length, values.length];
  return { estimate: hits / n, ...clopperPearsonInterval(hits, n, level), n };
}

export interface MonitorOptions {
  /** Files with the columns `id` and `label`. */
  labels?: string[];
  /** Of the label files that are not UTF-8 and have no byte-order mark. */
  encoding?: string;
  /** The share of decisions that is drawn for audit. */
  auditShare?: number;
  /** Where to write the drawn decisions that have no label yet. */
  sheet?: string;
}

export interface MonitorResult extends GateHealth {
  status: MonitorStatus;
  findings: Finding[];
  decisions: number;
  skipped: Record<string, number>;
  /** Whether the study supports the gate: it has a threshold, and is neither in shadow nor uncertified. */
  certified: boolean;
  limits: AuditedLimit[];
  /** The question that a label answers. */
  question: Pick<GateQuestion, 'instructions' | 'options' | 'descriptions'>;
  audit: { share: number; drawn: number; labelled: number; pending: string[]; sheet?: string };
  /** What limits the meaning of the status. */
  notes: string[];
}

/** Compares a gate's log with its study, and tests its limits on the audited decisions. */
export async function monitorGate(
  gatePath: string,
  logFile: string,
  options: MonitorOptions = {},
): Promise<MonitorResult> {
  const { labels: labelFiles = [], auditShare = 0.1, sheet, encoding } = options;
  const { stored: gate } = readGateFile(gatePath);
  // The draw depends only on the gate and the id, so a decision stays drawn as the log grows.
  const isDrawn = (id: string): boolean =>
    parseInt(sha256(`${gate.digest}:${id}`).slice(0, 8), 16) / 2 ** 32 < auditShare;
  const { decisions, skipped } = await readGateLog(
    logFile,
    gate,
    (id) => sheet !== undefined && isDrawn(id),
  );
  const question = gate.questions.find(({ name }) => name === gate.question)!;
  const { labels, strays, emptyFiles } = await readAuditLabels(
    labelFiles,
    question,
    decisions,
    encoding,
  );

  const declared = limitsOf(gate);
  const auditable = decisions.filter((decision) => declared.some(({ covers }) => covers(decision)));
  const labelled = auditable.filter(({ id }) => labels.has(id));
  const drawn = auditable.filter(({ id }) => isDrawn(id));
  const pending = drawn.filter(({ id }) => !labels.has(id));
  if (sheet !== undefined) {
    // The gate's answer is left out, so that it cannot sway the label.
    const rows = pending.map(({ id, state }) => [id, state!, '']);
    await writeSheet(sheet, [['id', 'state', 'label'], ...rows]);
  }

  const skewed =
    declared.some(({ measure }) => measure !== 'error') && labelsFollowShortcut(decisions, labels);
  const limits = declared.map((limit) =>
    auditLimit(
      limit,
      skewed && limit.measure !== 'error' ? [] : decisions,
      labels,
      declared.length,
    ),
  );
  const health = gateHealth(decisions, gate);
  const hasThreshold = actThresholds(gate.policy).length > 0;
  const certified = hasThreshold && (gate.shadow ?? gate.uncertified) === undefined;
  const findings = [
    ...limits.flatMap(limitFinding),
    ...(limits.length > 0 && !hasThreshold ? [NOT_CERTIFIED] : []),
    ...emptyFiles.map(emptyFileFinding),
    ...(skewed ? [SKEWED_LABELS] : []),
    ...(strays.size > 0 ? [strayFinding([...strays])] : []),
    ...healthFindings(decisions, health, gate),
  ];
  const undrawn = labelled.filter(({ id }) => !isDrawn(id)).length;
  const unpassed = decisions.filter(({ acts, takesShortcut }) => takesShortcut && !acts).length;
  const notes = [
    declared.length === 0 &&
      'This gate has no max_error, max_harm or max_stopped, so nothing is certified and there is no limit to audit.',
    declared.length > 0 &&
      labelled.length === 0 &&
      'No decision has been audited, so the status says nothing about error or harm.',
    limits.length > 0 &&
      !certified &&
      hasThreshold &&
      `The study does not support this gate${gate.shadow ? ', which runs in shadow' : ''}, so only audits can show whether it keeps to its limit.`,
    unpassed > 0 &&
      `The hook let ${counted(unpassed, 'command')} through without passing a threshold. "Acts on" leaves those out, and harm counts them.`,
    undrawn > 0 &&
      labelled.length < auditable.length &&
      `The labels include ${counted(undrawn, 'decision')} that the monitor did not draw. The status is valid only if they were also picked at random.`,
  ].filter((note) => note !== false);

  return {
    status:
      MONITOR_STATUSES.findLast((level) => findings.some(({ status }) => status === level)) ?? 'ok',
    findings,
    decisions: decisions.length,
    skipped: skipped.toRecord(),
    ...health,
    certified,
    limits,
    question: {
      instructions: question.instructions,
      options: question.options,
      descriptions: question.descriptions,
    },
    audit: {
      share: auditShare,
      drawn: drawn.length,
      labelled: labelled.length,
      pending: pending.map(({ id }) => id),
      sheet,
    },
    notes,
  };
}

export function limitName({ measure, answer }: AuditedLimit): string {
  if (measure === 'harm') return 'harm';
  if (measure === 'stopped') return 'share of safe commands stopped';
  return answer === undefined ? 'error when acting' : `error when acting on "${answer}"`;
}

function limitFinding(audited: AuditedLimit): Finding[] {
  const { status, limit, alarm } = audited;
  if (status === 'ok') return [];
  const message = alarm
    ? `The ${limitName(audited)} has passed its limit of ${percent(limit)}: the alarm was raised at audit ${alarm.audit}. Stop acting on this gate, and run a new study on recent rows.`
    : `Recent audits suggest that the ${limitName(audited)} is at or above its limit of ${percent(limit)}. Audit more decisions.`;
  return [{ status, message }];
}

function emptyFileFinding(file: string): Finding {
  const message = `${file} has no label, so nothing in it was audited. Fill in its label column.`;
  return { status: 'warning', message };
}

const NOT_CERTIFIED: Finding = {
  status: 'warning',
  message:
    'Nothing is certified: the study did not show that any threshold keeps this gate to its limit. `prereg compare` on its run says why.',
};

const SKEWED_LABELS: Finding = {
  status: 'warning',
  message:
    'The limit was not judged, because the labels depend on whether the gate took the shortcut. Label every decision that --sheet draws.',
};

function strayFinding(ids: string[]): Finding {
  const message = `No decision in this log has the id of ${counted(ids.length, 'label')}, so the audit is incomplete: ${listSome(ids, 3)}. Give the whole log, with the parts that were rotated.`;
  return { status: 'warning', message };
}
