import { counted } from '../../core/support/format.js';
import { listSome } from '../../core/support/suggest.js';
import { replayDocument } from '../../report/replay-document.js';
import { terminalDocument } from '../../report/terminal.js';
import { replayLogs } from '../../workflows/replay/replay-logs.js';
import {
  printNote,
  printProblems,
  printResult,
  screen,
  withProgress,
  type Printing,
} from '../output.js';
import { summariseUnread } from './harvest.js';

export default async function replay(
  paths: string[],
  flags: Printing & { gate?: string; policy?: string[]; prices?: string; out: string },
): Promise<void> {
  const { gate, policy: policies, prices, out } = flags;
  const result = await withProgress((progress) =>
    replayLogs(paths, { gate, policies, prices, out, progress }),
  );
  const { files } = result.without_usage;
  const noUsage = `${counted(files.length, 'log has', 'logs have')} no usage: ${listSome(files, 5)}`;
  const warnings = files.length > 0 ? [{ message: noUsage }] : [];
  printProblems([...summariseUnread(result.unread), ...warnings], 'warning');
  printResult(flags, result, () => terminalDocument(replayDocument(result), screen()));
  if (!flags.json) printNote(`\nThe page is ${out}.`);
}
