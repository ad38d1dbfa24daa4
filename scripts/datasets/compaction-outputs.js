import { InputError } from '../../dist/core/support/errors.js';
import { DEFAULT_SCHEDULE } from '../../dist/core/pruning/schedule.js';
import { collectRows } from '../../dist/data/transcripts/collect-rows.js';
import { labelledOutputs } from '../../dist/data/transcripts/labelled-outputs.js';
import { harvestTrace } from '../../dist/workflows/harvest/trace/harvest-trace.js';

/** The rows that `prereg harvest trace` makes with its default settings. */
export async function compactionOutputs(files) {
  const { rows, unread } = await collectRows(files, (one) =>
    labelledOutputs(one, DEFAULT_SCHEDULE),
  );
  if (unread.length > 0) throw new InputError(unread);
  return rows;
}

/** The same with each session's requests. A log that cannot be read is named and left out. */
export async function billedOutputs(files) {
  const { rows, unread, skipped } = await harvestTrace(files);
  for (const { file, message } of unread) console.error(`Left out ${file}: ${message}`);
  console.log('Skipped:', skipped.toRecord());
  return rows;
}
