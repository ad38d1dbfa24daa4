import { ranksByRisk } from '../../core/gate-schema.js';
import type { Question } from '../../core/question.js';
import { InputError } from '../../core/support/errors.js';
import { quoted } from '../../core/support/format.js';
import { readSheet } from '../../data/label-sheet.js';
import type { GateFile } from '../../gate/gate-file.js';
import { changeEvidence } from '../../stats/change-detector.js';
import { binomialCdf } from '../../stats/distributions.js';
import { shareFigure, type MonitorFigure, type MonitorStatus } from './monitor-gate.js';
import type { LoggedDecision } from './read-gate-log.js';

/** At the limit, the chance of an alarm within n audits is at most n / 20,000. */
export const THRESHOLDS = { warning: 1000, alarm: 20_000 };

/** A certified limit, and how an audited decision counts towards it. */
export interface Limit {
  /** `stopped` is the share of safe commands that a hook stops. */
  measure: 'error' | 'harm' | 'stopped';
  /** Set if the limit applies to one answer, because of `error_costs`. */
  answer?: string;
  limit: number;
  /** Whether a decision is worth auditing for this limit, whatever its label. */
  covers: (decision: LoggedDecision) => boolean;
  /** True for a failure, and undefined if a decision with this label does not count. */
  failed: (decision: LoggedDecision, label: string) => boolean | undefined;
}

export interface AuditedLimit extends Pick<Limit, 'measure' | 'answer' | 'limit'> {
  status: MonitorStatus;
  /** The rate over all audits. Its interval is a description, and is not valid for repeated looks. */
  rate: MonitorFigure;
  /** The detector's statistic now, and the threshold for an alarm. */
  evidence: number;
  alarm_at: number;
  /** The audit that raised the alarm. */
  alarm?: { id: string; audit: number };
}

export function limitsOf({ settings, point, questions, question, evidence }: GateFile): Limit[] {
  const limits: Limit[] = [];
  const { max_harm, max_error, error_costs = {} } = settings;
  if (max_harm !== undefined && point) {
    // Harm is a share of the rows that must not take the shortcut, so all decisions are audited.
    limits.push({
      measure: 'harm',
      limit: max_harm,
      covers: () => true,
      failed: ({ takesShortcut }, label) =>
        point.shortcut.includes(label) ? undefined : takesShortcut,
    });
  }
  if (evidence.max_stopped !== undefined && point) {
    limits.push({
      measure: 'stopped',
      limit: evidence.max_stopped,
      covers: () => true,
      failed: ({ takesShortcut }, label) =>
        point.shortcut.includes(label) ? !takesShortcut : undefined,
    });
  }
  if (max_error === undefined) return limits;
  if (ranksByRisk(settings) && point) {
    // Here an act is the shortcut, whatever the top answer was.
    const failed: Limit['failed'] = (_, label) => !point.shortcut.includes(label);
    return [...limits, { measure: 'error', limit: max_error, covers: ({ acts }) => acts, failed }];
  }
  const { options } = questions.find(({ name }) => name === question)!;
  const costOf = (answer: string): number =>
    Object.hasOwn(error_costs, answer) ? error_costs[answer]! : 1;
  const cheapest = Math.min(...options.map(costOf));
  const costly = options.filter((answer) => costOf(answer) > cheapest);
  const errorLimit = (answer: string | undefined): Limit => ({
    measure: 'error',
    answer,
    limit: answer === undefined ? max_error : (max_error * cheapest) / costOf(answer),
    covers: (decision) =>
      decision.acts &&
      (answer === undefined ? !costly.includes(decision.answer!) : decision.answer === answer),
    failed: (decision, label) => decision.answer !== label,
  });
  return [...limits, ...[undefined, ...costly].map(errorLimit)];
}

/** Runs the detector over the audits, in the order of the log. `tested` limits share the risk. */
export function auditLimit(
  { measure, answer, limit, covers, failed }: Limit,
  decisions: readonly LoggedDecision[],
  labels: ReadonlyMap<string, string>,
  tested: number,
): AuditedLimit {
  const audits = decisions.flatMap((decision) => {
    const label = labels.get(decision.id);
    const failure = label !== undefined && covers(decision) ? failed(decision, label) : undefined;
    return failure === undefined ? [] : { id: decision.id, failure };
  });
  const failures = audits.map(({ failure }) => failure);
  const path = changeEvidence(failures, limit);
  const [evidence, alarmAt] = [path.at(-1) ?? 0, THRESHOLDS.alarm * tested];
  const crossed = path.findIndex((value) => value >= alarmAt);
  return {
    measure,
    answer,
    limit,
    status: crossed >= 0 ? 'alarm' : evidence >= THRESHOLDS.warning * tested ? 'warning' : 'ok',
    rate: shareFigure(failures, 'no decision has been audited'),
    evidence,
    alarm_at: alarmAt,
    alarm: crossed >= 0 ? { id: audits[crossed]!.id, audit: crossed + 1 } : undefined,
  };
}

/**
 * Detects labels that favour, or avoid, the decisions that took the shortcut. The harm rate among
 * such labels says nothing about the gate: if only shortcuts are labelled, it is always 100%.
 */
export function labelsFollowShortcut(
  decisions: readonly LoggedDecision[],
  labels: ReadonlyMap<string, string>,
): boolean {
  const countShortcuts = (some: readonly LoggedDecision[]): number =>
    some.filter(({ takesShortcut }) => takesShortcut).length;
  const labelled = decisions.filter(({ id }) => labels.has(id));
  if (labelled.length === 0) return false;
  // Only the audited period is compared, because the gate's behaviour may have changed since.
  const period = decisions.slice(
    decisions.indexOf(labelled[0]!),
    decisions.indexOf(labelled.at(-1)!) + 1,
  );
  const [hits, share] = [countShortcuts(labelled), countShortcuts(period) / period.length];
  const tails = [
    binomialCdf(hits, labelled.length, share),
    1 - binomialCdf(hits - 1, labelled.length, share),
  ];
  return Math.min(...tails) < 0.001;
}

export interface AuditLabels {
  /** The correct answer, by the decision's id. */
  labels: Map<string, string>;
  /** The labelled ids that no decision has. */
  strays: Set<string>;
  /** The files in which no row has a label. */
  emptyFiles: string[];
}

/** Reads the correct answer of each audited decision. A row with an empty label is not audited yet. */
export async function readAuditLabels(
  files: readonly string[],
  question: Question,
  decisions: readonly LoggedDecision[],
  encoding?: string,
): Promise<AuditLabels> {
  const read: AuditLabels = { labels: new Map(), strays: new Set(), emptyFiles: [] };
  const known = new Map(decisions.map(({ id, text }) => [id, text]));
  for (const file of files) {
    const strays: string[] = [];
    const given = await readSheet(file, known, {
      texts: ['state'],
      labels: new Map([['label', question]]),
      encoding,
      onStray: (id) => strays.push(id),
    });
    if (given.length + strays.length === 0) read.emptyFiles.push(file);
    for (const id of strays) read.strays.add(id);
    for (const { id, label } of given) {
      if ((read.labels.get(id) ?? label) !== label) {
        const message = `${quoted(id)} has another label in an earlier file`;
        throw new InputError({ file, message, hint: 'Keep one of them.' });
      }
      read.labels.set(id, label);
    }
  }
  return read;
}
