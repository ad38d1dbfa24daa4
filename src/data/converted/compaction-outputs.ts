import { InputError } from '../../core/support/errors.js';
import { DEFAULT_SCHEDULE } from '../../core/transcript/compaction-rows.js';
import { neededLater } from '../../core/transcript/needed-later.js';
import { collectRows } from '../transcripts/collect-rows.js';
import { labelledOutputs } from '../transcripts/labelled-outputs.js';
import type { Converter } from './converter.js';

/** The rows that `prereg harvest trace` makes with its default settings. */
export const compactionOutputs: Converter = async (files, progress) => {
  const settings = { schedule: DEFAULT_SCHEDULE, rule: neededLater };
  const { rows, unread } = await collectRows(
    files,
    (transcript) => labelledOutputs(transcript, settings),
    progress,
  );
  if (unread.length > 0) throw new InputError(unread);
  return rows;
};
