import type { Problem } from '../../core/support/errors.js';
import { groupBy } from '../../core/support/records.js';
import type { LogCounts } from '../../data/transcripts/read-sessions.js';
import { counted } from '../../core/support/format.js';
import { harvestGit, type GitOptions } from '../../workflows/harvest/git/harvest-git.js';
import type { Harvest } from '../../workflows/harvest/harvest.js';
import { harvestJunit, type JunitOptions } from '../../workflows/harvest/junit/harvest-junit.js';
import { harvestLog, type LogOptions } from '../../workflows/harvest/log/harvest-log.js';
import { harvestTrace, type TraceOptions } from '../../workflows/harvest/trace/harvest-trace.js';
import {
  noRows,
  refuseToReplace,
  writeHarvest,
  type HarvestResult,
} from '../../workflows/harvest/write-harvest.js';
import { printJson, printProblems, printResult, withProgress, type Printing } from '../output.js';

type Flags = Printing & { out: string };

export function git(repository: string | undefined, flags: Flags & GitOptions): Promise<void> {
  return save(flags, () =>
    withProgress((progress) => harvestGit(repository ?? '.', { ...flags, progress })),
  );
}

export function junit(folder: string | undefined, flags: Flags & JunitOptions): Promise<void> {
  return save(flags, () => harvestJunit(folder, flags));
}

export function trace(paths: string[], flags: Flags & TraceOptions): Promise<void> {
  return save(flags, () => withProgress((progress) => harvestTrace(paths, { ...flags, progress })));
}

export function log(file: string, flags: Flags & LogOptions): Promise<void> {
  return save(flags, () => harvestLog(file, flags));
}

async function save(flags: Flags, harvest: () => Promise<Harvest>): Promise<void> {
  refuseToReplace(flags.out);
  const harvested = await harvest();
  const unread = harvested.unread ?? [];
  printProblems(summariseUnread(unread), 'warning');
  if (flags.json && harvested.read && harvested.rows.length === 0) {
    // A script still learns what was read, although there is nothing to write.
    const { exitCode, problems } = noRows(harvested);
    printProblems(problems, 'error');
    printJson({ read: harvested.read, error: { exit: exitCode, problems } });
    process.exitCode = exitCode;
    return;
  }
  const result = await writeHarvest(harvested, flags.out);
  const warnings = result.warnings.map((message) => ({ message }));
  printProblems([...warnings, ...result.problems], 'warning');
  printResult(flags, result, () => lines(result).join('\n'));
}

/** One warning for each reason, because a large folder can hold thousands of other files. */
export function summariseUnread(unread: readonly Problem[]): Problem[] {
  return [...groupBy(unread, ({ message }) => message).values()].map(([first, ...others]) => ({
    file: first!.file,
    line: first!.line,
    message: `skipped${others.length > 0 ? `, with ${counted(others.length, first!.line ? 'other line' : 'other file')}` : ''}: ${first!.message}`,
  }));
}

function readLine({ files, tool_calls, nested_tool_calls, formats }: LogCounts): string {
  const kinds = Object.entries(formats).map(([format, count]) => `${count} ${format}`);
  const nested =
    nested_tool_calls > 0 ? `, and ${nested_tool_calls} more by sub-agents inside them` : '';
  return `Read ${counted(files, 'file')} (${kinds.join(', ')}) with ${counted(tool_calls, 'tool call')}${nested}.`;
}

function nextStep({ counts, spec, problems }: HarvestResult): string {
  if (counts.unlabelled) return `Next: prereg label ${spec} --take 200`;
  if (problems.length > 0) return `The spec does not pass yet: see prereg check ${spec}`;
  return `Next: set your own cutoffs in the spec, then prereg lock ${spec}`;
}

function lines(result: HarvestResult): string[] {
  const { read, counts, skipped, masked, files } = result;
  const section = (title: string, tally: Record<string, number>): string[] => {
    const entries = Object.entries(tally).map(([name, n]) => `${String(n).padStart(7)}  ${name}`);
    return entries.length > 0 ? [title, ...entries] : [];
  };
  return [
    ...(read ? [readLine(read)] : []),
    ...section(`${counted(counts.rows, 'row')} in ${counted(counts.groups, 'group')}`, {
      ...counts.labels,
      ...(counts.unlabelled && { '(unlabelled)': counts.unlabelled }),
    }),
    ...section('Skipped', skipped),
    ...section('Masked', masked),
    `Wrote ${files.join(', ')}.`,
    'Masking goes by patterns: read the rows before you share them.',
    nextStep(result),
  ];
}
