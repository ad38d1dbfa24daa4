import { InputError } from '../../core/support/errors.js';
import { MEGABYTE } from '../../core/support/limits.js';
import { loadZstd } from '../../core/support/zstd.js';
import { contentBlocks } from '../../core/transcript/transcript.js';
import {
  allBytes,
  damaged,
  fileBytes,
  firstBytes,
  gunzipped,
  heldBytes,
  type Bytes,
} from '../bytes.js';
import { atif } from './atif.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import { parseRecord, textLines } from './json-lines.js';
import type { LogReader, LogRecord, Transcript } from './log-reader.js';
import { miniSweAgent } from './mini-swe-agent.js';
import { pi } from './pi.js';
import { sweAgent } from './swe-agent.js';

const READERS: readonly LogReader[] = [atif, sweAgent, miniSweAgent, codex, claudeCode, pi];
const READABLE =
  'The supported logs are Claude Code, Codex, pi, ATIF, SWE-agent and mini-swe-agent.';

/** The format is detected from at most this many records at the start of a file. */
const DETECTION_RECORDS = 200;
const MAX_UNPACKED_BYTES = 1024 * MEGABYTE;

export interface LogFile {
  format: string;
  transcripts: Transcript[];
  /** How many lines were not valid JSON, as the last line is when a harness was killed. */
  brokenLines: number;
}

/** Detects the format of one log from its content, and reads it. */
export async function readLogFile(file: string): Promise<LogFile> {
  const bytes = await unpacked(await fileBytes(file), file);
  const document = await wholeDocument(bytes);
  let brokenLines = 0;
  async function* records(): AsyncGenerator<LogRecord> {
    brokenLines = 0;
    if (document) {
      yield document;
      return;
    }
    for await (const line of textLines(bytes)) {
      const record = parseRecord(line);
      if (record) yield record;
      else brokenLines++;
    }
  }

  let other: string | undefined;
  let count = 0;
  for await (const record of records()) {
    const reader = READERS.find((one) => one.recognises(record));
    if (reader) {
      const transcripts = await reader.read(records(), file);
      return { format: reader.format, transcripts, brokenLines };
    }
    other ??= otherFormat(record);
    if (++count === DETECTION_RECORDS) break;
  }
  const message = describeUnread(await firstBytes(bytes), other, count);
  throw new InputError({ file, message, hint: READABLE });
}

function describeUnread(start: Buffer, format: string | undefined, records: number): string {
  if (format) return `this looks like ${format}, which cannot be read`;
  if (start.toString('latin1', 0, 15) === 'SQLite format 3')
    return "this is an SQLite database, such as OpenCode's, which cannot be read";
  if (start.length === 0) return 'this file is empty';
  return records === 0
    ? 'this file is not valid JSON or JSONL'
    : 'this JSON is not a known agent log';
}

async function unpacked(bytes: Bytes, file: string): Promise<Bytes> {
  const magic = (await firstBytes(bytes)).toString('hex', 0, 4);
  if (magic.startsWith('1f8b')) return gunzipped(bytes, file);
  if (magic !== '28b52ffd') return bytes;
  const [packed, decompress] = [await allBytes(bytes), await loadZstd()];
  try {
    return heldBytes(
      decompress(packed, Math.min(MAX_UNPACKED_BYTES, 16 * MEGABYTE + 100 * packed.length)),
    );
  } catch (error) {
    throw damaged(file, 'zstd', error);
  }
}

/** Parses a file that is one JSON value over many lines. A JSONL file is never loaded whole. */
async function wholeDocument(bytes: Bytes): Promise<LogRecord | undefined> {
  const read: string[] = [];
  for await (const line of textLines(bytes)) {
    // The first line of a JSONL file may be torn, so the second is tried as well.
    if (read.length < 2 && line.startsWith('{') && parseRecord(line)) return undefined;
    read.push(line);
  }
  return parseRecord(read.join('\n'));
}

/** Names a log format that has no reader, so that the error can say what the file is. */
function otherFormat(record: LogRecord): string | undefined {
  const messages = contentBlocks(record.messages);
  const isOpenHands = (event: LogRecord): boolean =>
    ('source' in event && ('action' in event || 'observation' in event)) ||
    /^(?:Action|Observation|Message|SystemPrompt)Event$/.test(String(event.kind));

  if ('projectHash' in record || '$set' in record || messages.some(({ type }) => type === 'gemini'))
    return 'a Gemini CLI log';
  if ('sessionID' in record || messages.some((message) => 'info' in message && 'parts' in message))
    return 'an OpenCode log';
  if ([record, ...messages, ...contentBlocks(record.history)].some(isOpenHands))
    return 'an OpenHands log';
  if ('resourceSpans' in record || 'resourceLogs' in record || 'spanId' in record)
    return 'an OpenTelemetry export';
  if (record.type === 'thread.started')
    return 'the output of `codex exec --json`, not its rollout file';
  if (messages.some((message) => 'role' in message)) return 'a plain list of chat messages';
  return undefined;
}
