import { forReading } from '../analysis/figure-text.js';
import type { Figure } from '../analysis/summary/summary.js';
import { counted } from '../core/support/format.js';
import type { ListedRun, RunList } from '../run/ledger/history.js';
import type { Headline } from '../run/ledger/ledger.js';
import { shortDigest } from '../run/lock/lock.js';
import { notes, type ReportDocument, type Section } from './document.js';

export function runsDocument({ runs, shards }: RunList, spec: string): ReportDocument {
  const sections = runs.map((run, at) => runSection(run, runs.slice(0, at)));
  if (shards > 0)
    sections.push({ blocks: notes([`The ledger also lists ${counted(shards, 'shard')}.`]) });
  return { title: `${spec} has ${counted(runs.length, 'run')}`, sections };
}

function runSection(run: ListedRun, earlier: ListedRun[]): Section {
  const { number, started_at, status, outcome, lock, folder, problem } = run;
  const list = <T>(
    values: Record<string, T> = {},
    text: (name: string, value: T) => string[],
  ): string =>
    Object.entries(values)
      .flatMap(([name, value]) => text(name, value))
      .join('; ');
  const facts: [string, string][] = [
    ['Folder', folder ?? 'not found'],
    ['Code', list(run.code, (name, hash) => [`${name} ${hash}`])],
    ['Verdicts', list(run.verdicts, (name, verdict) => [`${name} ${verdict}`])],
    ['Measures', list(run.measures, (name, figure) => [`${name} ${withInterval(figure)}`])],
    [
      'Accuracy',
      list(run.accuracy, (name, questions) =>
        Object.entries(questions).map(
          ([question, figure], _, all) =>
            `${name}${all.length > 1 ? ` on ${question}` : ''} ${forReading(figure as Figure).estimate}`,
        ),
      ),
    ],
    [
      'Models',
      list(run.models, (name, models) =>
        models.length > 0
          ? [`${name}: ${models.join(', ')}${changeMark(name, models, earlier)}`]
          : [],
      ),
    ],
  ];
  const time = `${started_at.slice(0, 16).replace('T', ' ')} UTC`;
  return {
    title: `Run ${number}: ${time}, ${status}${run.on ? ` on ${run.on}` : ''}, ${outcome}, lock ${shortDigest(lock)}`,
    blocks: [
      { type: 'facts', facts: facts.filter(([, value]) => value !== '') },
      ...notes(
        problem === undefined ? [] : [`This folder fails its checks: ${problem}`],
        'warning',
      ),
    ],
  };
}

function withInterval(figure: Headline): string {
  const { estimate, interval } = forReading(figure as Figure);
  const text = figure.unit === 'ms' ? `${estimate} ms` : estimate;
  return figure.lower === null && figure.upper === null ? text : `${text} (${interval})`;
}

function changeMark(candidate: string, models: string[], earlier: ListedRun[]): string {
  const before = earlier.findLast((run) => run.models?.[candidate]?.length)?.models![candidate];
  return before && String(before) !== String(models) ? ' (changed)' : '';
}
