import type { Pair, QuestionDiff, RunDiff } from '../analysis/diff-candidates.js';
import { DASH, forReading } from '../analysis/figure-text.js';
import type { Figure } from '../analysis/summary/summary.js';
import { count, counted, fixed, levelText } from '../core/support/format.js';
import { listed, notes, type Block, type ReportDocument } from './document.js';

const MOST_FLIPS_SHOWN = 5;

type Row = QuestionDiff & { name: string };

export function diffDocument(diff: RunDiff, folders: Pair<string>): ReportDocument {
  const rows = Object.entries(diff.candidates).flatMap(([candidate, { questions }]) =>
    Object.entries(questions).map(([question, own], _, all): Row => ({
      ...own,
      name: all.length > 1 ? `${candidate} on ${question}` : candidate,
    })),
  );
  const table = (titles: string[], cells: (row: Row) => string[], shown = rows): Block[] =>
    shown.length === 0
      ? []
      : [
          {
            type: 'table',
            columns: [{ title: 'Candidate' }, ...titles.map((title) => ({ title }))],
            rows: shown.map((row) => [row.name, ...cells(row)]),
          },
        ];
  const isMeasured = ({ latency_p50, cost }: Row): boolean =>
    [latency_p50, cost].some((pair) => (pair.first.estimate ?? pair.second.estimate) !== null);
  const blocks: Block[] = [
    { type: 'paragraph', text: conclusion(diff, rows) },
    ...notes([...changes(diff), ...diff.warnings], 'warning'),
    ...table(['Accuracy', `Change in points (${levelText(diff.level)})`, 'Flipped'], (row) => [
      fromTo(row.accuracy),
      changeText(row.accuracy_change),
      row.flipped === 0
        ? '0'
        : `${count(row.flipped)}: ${count(row.broken)} broke, ${count(row.fixed)} fixed`,
    ]),
    ...table(
      ['p50 (ms)', 'p95 (ms)', 'USD per 1,000'],
      (row) => [row.latency_p50, row.latency_p95, row.cost].map(fromTo),
      rows.filter(isMeasured),
    ),
    ...notes(rows.filter(({ flipped }) => flipped > 0).map(flipsText)),
  ];
  return { title: `From ${folders.first} to ${folders.second}`, sections: [{ blocks }] };
}

function conclusion({ items }: RunDiff, rows: Row[]): string {
  const on = `On ${counted(items, 'paired test item')}`;
  const worse = rows.filter(({ regressed }) => regressed).map(({ name }) => name);
  if (worse.length > 0) return `${on}, accuracy fell for ${listed(worse)}.`;
  if (rows.every(({ flipped }) => flipped === 0)) return `${on}, no answer changed.`;
  const lowest = Math.min(...rows.map(({ accuracy_change }) => accuracy_change.lower ?? -1));
  return lowest >= 0
    ? `${on}, no candidate's accuracy fell.`
    : `${on}, no fall in accuracy is shown. A fall of up to ${fixed(-lowest * 100, 1)} points is not ruled out.`;
}

function changes({ runs: { first, second }, candidates }: RunDiff): string[] {
  const named = (models: string[]): string => models.join(', ') || 'an unnamed model';
  return [
    ...Object.entries(candidates)
      .filter(([, { models }]) => models.changed)
      .map(
        ([name, { models }]) =>
          `The model behind ${name} changed from ${named(models.first)} to ${named(models.second)}.`,
      ),
    ...Object.entries(second.verdicts)
      .filter(
        ([name, verdict]) =>
          Object.hasOwn(first.verdicts, name) && first.verdicts[name] !== verdict,
      )
      .map(([name, verdict]) => `${name} went from ${first.verdicts[name]} to ${verdict}.`),
  ];
}

function fromTo({ first, second }: Pair<Figure>): string {
  if (first.estimate === null && second.estimate === null) return DASH;
  return `${forReading(first).estimate} → ${forReading(second).estimate}`;
}

function changeText(change: Figure): string {
  const { estimate, interval } = forReading(change);
  return `${change.estimate! > 0 ? '+' : ''}${estimate} (${interval})`.replaceAll('%', '');
}

function flipsText({ name, flips }: Row): string {
  const shown = flips
    .slice(0, MOST_FLIPS_SHOWN)
    .map(({ item, first, second }) => `${item} (${first ?? 'failed'} → ${second ?? 'failed'})`);
  const rest = flips.length - shown.length;
  return `${name} flipped on ${shown.join(', ')}${rest > 0 ? ` and ${count(rest)} more, which --json lists` : ''}.`;
}
