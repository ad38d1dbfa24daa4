import { runsDocument } from '../../report/runs-document.js';
import { terminalDocument } from '../../report/terminal.js';
import { listRuns } from '../../workflows/history/list-runs.js';
import { findSpec } from '../find-spec.js';
import { printResult, screen, type Printing } from '../output.js';

export default async function runs(named: string | undefined, flags: Printing): Promise<void> {
  const spec = named ?? findSpec({ locked: true });
  const result = await listRuns(spec);
  printResult(flags, result, () => terminalDocument(runsDocument(result, spec), screen()));
}
