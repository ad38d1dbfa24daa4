import { join } from 'node:path';
import type { Summary } from '../analysis/summary/summary.js';
import { terminalReport } from '../report/terminal.js';
import { RUN_FILES } from '../run/run-folder.js';
import { printNote, printResult, screen, type Printing } from './output.js';

const REQUIREMENT_NOT_MET = 5;

export interface Showing extends Printing {
  require?: 'go';
  verbose?: boolean;
}

export function showRun(
  { folder, summary }: { folder: string; summary: Summary },
  flags: Showing,
): void {
  printResult(flags, summary, () =>
    terminalReport(summary, { ...screen(), verbose: flags.verbose }),
  );
  printNote(
    `\nReport: ${join(folder, RUN_FILES.html)}${flags.verbose || flags.json ? '' : ' (or add --verbose)'}`,
  );
  const unmet = flags.require && whyNotGo(summary);
  if (!unmet) return;
  printNote(`--require go was not met: ${unmet}.`);
  process.exitCode = REQUIREMENT_NOT_MET;
}

/** Why a run does not meet `--require go`, or undefined if it does. */
export function whyNotGo(summary: Summary): string | undefined {
  const entries = Object.entries(summary.hypotheses);
  if (entries.length === 0) return 'the spec declares no hypothesis';
  const others = entries.filter(([, { verdict }]) => verdict !== 'GO');
  return others.map(([name, { verdict }]) => `${name} is ${verdict}`).join(', ') || undefined;
}
