import pc from 'picocolors';
import { count, duration } from '../core/support/format.js';
import { muted, strong, type Text } from '../report/document.js';
import { styleText, terminalTable, wrapLine, type Screen } from '../report/terminal-text.js';
import type { TerminalOptions } from '../report/terminal.js';
import { dollars } from '../run/estimate-cost.js';
import { expectedStopText, type Total } from '../workflows/plan/expense.js';
import type { HypothesisPlan, PlanResult } from '../workflows/plan/plan-spec.js';

const VERDICTS = ['GO', 'KILL', 'AMBIGUOUS', 'INVALID'] as const;

const percent = (share: number): string => `${Math.round(share * 100)}%`;

export function planReport(plan: PlanResult, { colour, width }: TerminalOptions): string {
  const screen: Screen = { colours: pc.createColors(colour), width };
  const prose = (text: Text): string[] => wrapLine(styleText(text, screen), width);
  const titles = ['test rows', ...VERDICTS, '± points'];
  const columns = [...titles.map((title) => ({ title, align: 'right' as const })), { title: '' }];
  const parts = Object.entries(plan.hypotheses).flatMap(([name, hypothesis]) => {
    const rows = [...hypothesis.sizes, ...(hypothesis.far ? [hypothesis.far] : [])].map((size) => [
      count(size.n),
      ...VERDICTS.map((verdict) => percent(size[verdict])),
      String(Math.ceil(size.error * 100)),
      size.n === plan.n ? 'this spec' : '',
    ]);
    return [
      prose([strong(`${name}:`), ` ${hypothesis.claim}`]),
      terminalTable({ type: 'table', columns, rows }, screen),
      advice(hypothesis, plan).flatMap(prose),
    ];
  });
  const skipped = Object.entries(plan.not_simulated).map(([name, reasons]) =>
    prose([strong(name), ` cannot be simulated: ${reasons.join('; ')}.`]),
  );
  const notes = ["± is the simulation's own 95% margin; --simulations narrows it.", ...plan.notes];
  return [
    ...parts,
    ...skipped,
    ...(plan.sequential ? [prose(expectedStopText(plan.sequential))] : []),
    notes.flatMap((note) => prose(muted(note))),
  ]
    .map((lines) => lines.map((line) => line.trimEnd()).join('\n'))
    .join('\n\n');
}

function advice({ sizes, needed, far }: HypothesisPlan, plan: PlanResult): string[] {
  const target = `a chance of ${percent(plan.power)}`;
  if (!needed) {
    const short = `Up to ${count(sizes.at(-1)!.n)} rows, neither GO nor KILL has ${target}.`;
    if (!far?.hopeless) return [`${short} Try larger sizes with --sizes.`];
    return [
      `No sample size within reach will do: even on ${count(far.n)} rows, neither GO nor KILL has ${target}.`,
      'The expected figures lie between the rules, on the edge of one, or fail a check. Change the rule, the measure or the candidate.',
    ];
  }
  const rows =
    needed.n === sizes[0]!.n ? `${count(needed.n)} rows or fewer` : `about ${count(needed.n)} rows`;
  const lines = [
    `${needed.verdict === 'KILL' ? 'Expect KILL, not GO. ' : ''}${needed.verdict} has ${target} from ${rows}.`,
    `At that size, cost is ${amount(needed.usd, dollars)}, and time is ${amount(needed.ms, duration)}.`,
  ];
  if (needed.n <= plan.n) return [...lines, `This spec's ${count(plan.n)} rows are enough.`];
  if (needed.n <= plan.rows_at_hand)
    return [
      ...lines,
      `This spec uses ${count(plan.n)} of ${count(plan.rows_at_hand)} rows: raise dataset.sample.`,
    ];
  const lacking = count(needed.n - plan.rows_at_hand);
  return [
    ...lines,
    `That is ${lacking} more than the ${count(plan.rows_at_hand)} test rows at hand.`,
  ];
}

function amount({ value, without }: Total, write: (value: number) => string): string {
  if (value === null) return 'unknown';
  return `about ${write(value)}${without.length > 0 ? ` (unknown for ${without.join(', ')})` : ''}`;
}
