import { count, counted, percent } from '../../core/support/format.js';
import {
  limitName,
  monitorGate,
  type MonitorFigure,
  type MonitorOptions,
  type MonitorResult,
} from '../../workflows/monitor/monitor-gate.js';
import { printNote, printResult, type Printing } from '../output.js';

const REQUIREMENT_NOT_MET = 5;

type Flags = Printing & MonitorOptions & { require?: 'ok' };

export default async function monitor(gate: string, log: string, flags: Flags): Promise<void> {
  const result = await monitorGate(gate, log, flags);
  printResult(flags, result, () => lines(result).join('\n'));
  const { status, audit } = result;
  if (!flags.require || (status === 'ok' && audit.labelled > 0)) return;
  const cause = status === 'ok' ? 'no decision has been audited' : `the status is ${status}`;
  printNote(`--require ok was not met: ${cause}.`);
  process.exitCode = REQUIREMENT_NOT_MET;
}

function lines(result: MonitorResult): string[] {
  const { status, decisions, audit, findings, limits, notes, skipped } = result;
  const ms = (value: number): string => `${Number(value.toPrecision(3))} ms`;
  const rows = [
    ['', 'Log', 'Study'],
    ...(
      [
        ['Acts on', result.coverage, percent],
        ['Failures', result.failures, percent],
        ['Latency p50', result.latency_p50, ms],
        ['Latency p95', result.latency_p95, ms],
      ] as const
    ).map(([name, { log, study }, show]) => [name, figureText(log, show), figureText(study, show)]),
  ];
  const widths = [0, 1].map((at) => Math.max(...rows.map((row) => row[at]!.length)));
  return [
    `${status.toUpperCase()}: ${counted(decisions, 'decision')}, ${count(audit.labelled)} audited.`,
    ...findings.map(({ message }) => message),
    '',
    ...rows.map((row) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')),
    '',
    ...limits
      .filter(({ rate }) => rate.n > 0)
      .map(
        (one) =>
          `Audited ${limitName(one)}: ${figureText(one.rate, percent)} of ${count(one.rate.n)}, against a limit of ${percent(one.limit)}${result.certified ? '' : ', which is not certified'}.`,
      ),
    ...notes,
    ...Object.entries(skipped).map(([why, times]) => `Skipped ${count(times)} (${why}).`),
    ...nextStep(result),
  ];
}

function figureText(
  { estimate, lower, upper }: MonitorFigure,
  show: (value: number) => string,
): string {
  if (estimate === null) return 'unknown';
  return lower === null || upper === null
    ? show(estimate)
    : `${show(estimate)} (${show(lower)} to ${show(upper)})`;
}

function nextStep({ audit: { pending, sheet }, question }: MonitorResult): string[] {
  const waiting = counted(pending.length, 'decision');
  if (sheet !== undefined && pending.length === 0)
    return [
      `No decision is waiting for an audit, so ${sheet} has no rows. To draw more, raise --audit-share.`,
    ];
  if (sheet !== undefined)
    return [
      `Wrote ${waiting} to ${sheet}. Fill in each correct answer, then add --labels ${sheet}`,
      `The question is: ${question.instructions}`,
      ...question.options.map((option, at) => {
        const description = question.descriptions[at];
        return description ? `  ${option}: ${description}` : `  ${option}`;
      }),
    ];
  return pending.length > 0
    ? [`Drawn for audit and not yet labelled: ${waiting}. Write them out with --sheet audit.csv`]
    : [];
}
