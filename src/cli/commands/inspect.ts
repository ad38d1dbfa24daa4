import { inspectionDocument } from '../../report/inspection-document.js';
import { terminalDocument } from '../../report/terminal.js';
import { inspectRun, type InspectOptions } from '../../workflows/inspect/inspect-run.js';
import { findRun } from '../find-spec.js';
import { printResult, screen, withProgress, type Printing } from '../output.js';

const SHOWN_BY_DEFAULT = 10;

export default async function inspect(
  named: string | undefined,
  flags: Printing & InspectOptions,
): Promise<void> {
  const run = await findRun(named);
  const limit = flags.limit ?? (flags.json ? undefined : SHOWN_BY_DEFAULT);
  const result = await withProgress((progress) => inspectRun(run, { ...flags, limit, progress }));
  printResult(flags, result, () => terminalDocument(inspectionDocument(result), screen()));
}
