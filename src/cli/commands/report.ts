import { rebuildReport, type ReportOptions } from '../../workflows/report/rebuild-report.js';
import { findRun } from '../find-spec.js';
import { printNote, withProgress } from '../output.js';
import { showRun, type Showing } from '../show-run.js';

interface Flags extends Showing, Omit<ReportOptions, 'progress'> {
  withoutData?: boolean;
}

export default async function report(named: string | undefined, flags: Flags): Promise<void> {
  const run = await findRun(named);
  const { data, out, csv, junit } = flags;
  const withData = flags.withoutData ? false : flags.withData;
  const result = await withProgress((progress) =>
    rebuildReport(run, { data, out, csv, junit, withData, progress }),
  );
  showRun(result, flags);
  if (csv !== undefined) printNote(`Decisions: ${csv}`);
  if (junit !== undefined) printNote(`Verdicts: ${junit}`);
}
