import { readSessions } from '../../../src/data/transcripts/read-sessions.js';
import { folderWith } from '../../helpers/folder.js';

/** Reads a folder, or the given files by name, and sums the tokens of the requests that count. */
export async function readAll(files) {
  const reading = readSessions([typeof files === 'string' ? files : folderWith(files)]);
  const sessions = [];
  for await (const session of reading) sessions.push(session);
  const transcripts = sessions.flatMap((session) => session.transcripts);
  const events = transcripts.flatMap((transcript) => transcript.events);
  const requests = events.filter(({ type, repeated }) => type === 'request' && !repeated);
  const tokens = { input: 0, cache_write: 0, cache_write_1h: 0, cache_read: 0, output: 0 };
  for (const { usage = {} } of requests) for (const key in usage) tokens[key] += usage[key];
  const { read, skipped, unread } = reading;
  return {
    sessions,
    transcripts,
    events,
    requests,
    tokens,
    read,
    unread,
    skipped: skipped.toRecord(),
  };
}
