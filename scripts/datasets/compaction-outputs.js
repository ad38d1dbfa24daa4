import { InputError } from '../../dist/core/support/errors.js';
import { DEFAULT_SCHEDULE } from '../../dist/core/pruning/schedule.js';
import { collectRows } from '../../dist/data/transcripts/collect-rows.js';
import { labelledOutputs } from '../../dist/data/transcripts/labelled-outputs.js';

/** The rows that `prereg harvest trace` makes with its default settings. */
export async function compactionOutputs(files) {
  const { rows, unread } = await collectRows(files, (one) =>
    labelledOutputs(one, DEFAULT_SCHEDULE),
  );
  if (unread.length > 0) throw new InputError(unread);
  return rows;
}
