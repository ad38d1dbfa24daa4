import { join } from 'node:path';
import { stateText } from '../../core/item.js';
import type { Decision } from '../../run/decision.js';
import type { RunWithData } from '../../run/open-run.js';
import { readDecisions } from '../../run/read-decisions.js';
import { RUN_FILES } from '../../run/run-folder.js';

const COLUMNS = [
  ...['candidate', 'item', 'split', 'question', 'repeat', 'arm', 'answer', 'failure', 'message'],
  ...['probability', 'confidence', 'probabilities', 'latency_ms', 'wait_ms', 'attempts'],
  ...['cost_usd', 'model', 'truncated'],
];
const DATA_COLUMNS = ['label', 'group', 'text'];

/** A row for each decision, in the order of the log, as chunks of CSV. */
export async function* decisionsCsv(run: RunWithData, withData: boolean): AsyncGenerator<string> {
  const { stringify } = await import('csv-stringify/sync');
  const columns = withData ? [...COLUMNS, ...DATA_COLUMNS] : COLUMNS;
  const options = {
    // A quote mark before =, +, -, @, tab or CR keeps a spreadsheet from running the cell.
    escape_formulas: true,
    // Where a spreadsheet splits at semicolons or tabs, one of those would start a new cell.
    quoted_match: /[\r\n;\t]/,
    cast: { boolean: String },
  };
  const items = new Map(
    [...run.dataset.calibration, ...run.dataset.test].map((item) => [item.id, item]),
  );
  // The mark tells a spreadsheet that the file is UTF-8.
  yield stringify([columns], { bom: true });
  for await (const decision of readDecisions(join(run.folder, RUN_FILES.decisions))) {
    const item = withData ? items.get(decision.item) : undefined;
    const row: Record<string, unknown> = {
      ...decision,
      ...derived(decision, run.lock.resolved.questions[decision.question]?.options ?? []),
      ...(item && {
        label: item.labels[decision.question],
        group: item.group,
        text: stateText(item.state),
      }),
    };
    yield stringify([columns.map((column) => row[column])], options);
  }
}

function derived(decision: Decision, options: readonly string[]): Record<string, unknown> {
  const { answer, probabilities, probability, attempts, wait_ms, latency_ms } = decision;
  return {
    probability: probabilities?.[options.indexOf(answer!)] ?? probability,
    probabilities:
      probabilities && Object.fromEntries(options.map((option, at) => [option, probabilities[at]])),
    attempts: attempts?.length,
    wait_ms: wait_ms ?? latency_ms,
  };
}
