import { stat } from 'node:fs/promises';
import { InputError, messageOf, type Problem } from '../../core/support/errors.js';
import { MEGABYTE } from '../../core/support/limits.js';
import { Tally } from '../../core/support/records.js';
import { loadZstd } from '../../core/support/zstd.js';
import { contentBlocks, contentText } from '../../core/transcript/transcript.js';
import {
  allBytes,
  damaged,
  fileBytes,
  firstBytes,
  gunzipped,
  heldBytes,
  type Bytes,
} from '../bytes.js';
import { checkMemory } from '../check-limits.js';
import { atif } from './atif.js';
import { CallAudit } from './call-audit.js';
import { claudeCode } from './claude-code.js';
import { codex } from './codex.js';
import {
  boundedLines,
  FAULTS,
  jsonLines,
  MOST_RECORD_SIZE,
  parseLine,
  type Parsed,
} from './json-lines.js';
import { recordAt, type LogReader, type LogRecord, type SessionLog } from './log-reader.js';
import { miniSweAgent } from './mini-swe-agent.js';
import { separateParallelIds } from './event-keys.js';
import { copilot } from './copilot.js';
import { gemini } from './gemini.js';
import { opencodeSessions } from './opencode-database.js';
import { opencode } from './opencode.js';
import { otel } from './otel.js';
import { pi } from './pi.js';
import { sweAgent } from './swe-agent.js';

const READERS: readonly LogReader[] = [
  atif,
  sweAgent,
  miniSweAgent,
  codex,
  gemini,
  copilot,
  opencode,
  otel,
  claudeCode,
  pi,
];
const READABLE =
  'The supported logs are Claude Code, Codex, Gemini CLI, Copilot CLI, OpenCode, pi, OpenTelemetry, ATIF, SWE-agent and mini-swe-agent.';

/** The format is detected from at most this many lines at the start of a file. */
const DETECTION_LINES = 500;
const LINES_PER_MEMORY_CHECK = 1000;
const MOST_LOG_BYTES = 1024 * MEGABYTE;

export interface LogFile {
  format: string;
  /** Reads the file from its start. What was not read is added to `losses`, if that is given. */
  logs(losses?: Losses): AsyncIterable<SessionLog>;
}

export interface Losses {
  skipped: Tally;
  /** The lines that are over a limit. */
  unread: Problem[];
}

type Lines = AsyncIterable<Line> | Line[];
type Line = Parsed & { line?: number };

/** Detects the format of one log from its content. */
export async function openLog(file: string): Promise<LogFile> {
  const source = await fileBytes(file);
  if ((await firstBytes(source)).toString('latin1', 0, 15) === 'SQLite format 3')
    return {
      format: opencode.format,
      logs: (losses) => logsIn(opencodeSessions(file), opencode, file, losses),
    };
  const bytes = await unpacked(source, file);
  const document = await wholeDocument(bytes, file);
  const lines = (): Lines => (document ? recordsIn(document) : jsonLines(bytes));
  const reader = await readerOf(lines(), file);
  return { format: reader.format, logs: (losses) => logsIn(lines(), reader, file, losses) };
}

/** A list of records, as `jq --slurp` writes, is read like their lines. */
function recordsIn(document: LogRecord): Line[] {
  const isKnown = (record: LogRecord): boolean => READERS.some((one) => one.recognises(record));
  const listed = isKnown(document) ? [] : contentBlocks(document.messages);
  return (listed.some(isKnown) ? listed : [document]).map((record) => ({ record }));
}

async function* logsIn(
  lines: Lines,
  reader: LogReader,
  file: string,
  losses?: Losses,
): AsyncGenerator<SessionLog> {
  const audit = losses && !reader.renamesCalls ? new CallAudit() : undefined;
  async function* records(): AsyncGenerator<LogRecord> {
    let count = 0;
    for await (const { record, fault, line } of lines) {
      if (count++ % LINES_PER_MEMORY_CHECK === 0) checkMemory({ file, line });
      audit?.addRecord(record);
      if (record) yield record;
      else losses?.skipped.add(`line: ${fault}`);
      if (fault && fault !== FAULTS.invalid)
        losses?.unread.push({ file, line, message: `${line ? 'this line' : 'a row'} is ${fault}` });
    }
  }
  const unknown = `this resembles a log of ${reader.format}, but its format is unknown`;
  try {
    for await (const log of reader.read(records(), file)) {
      audit?.addLog(log);
      log.transcripts.forEach(separateParallelIds);
      yield log;
    }
  } catch (error) {
    // A value of an unexpected type or size must not stop the other files.
    throw error instanceof InputError ? error : refusal(file, `${unknown} (${messageOf(error)})`);
  }
  if (!audit) return;
  const { read, unread } = audit.counts();
  if (read === 0 && unread > 0) throw refusal(file, unknown);
  losses!.skipped.add('call: in an unknown kind of record', unread);
  losses!.skipped.add("call: run by the model's provider", audit.byProvider);
}

async function readerOf(lines: Lines, file: string): Promise<LogReader> {
  let [why, count] = ['this file is empty', 0];
  let other: string | undefined;
  for await (const { record, fault } of lines) {
    const reader = record && READERS.find((one) => one.recognises(record));
    if (reader) return reader;
    other ??= record && otherFormat(record);
    if (record) why = 'this JSON is not a known agent log';
    else if (count === 0) why = `this file is ${fault}`;
    if (++count === DETECTION_LINES) break;
  }
  throw refusal(file, other ? `this looks like ${other}, which is not supported` : why);
}

function refusal(file: string, message: string): InputError {
  return new InputError({ file, message, hint: READABLE });
}

async function unpacked(source: Bytes, file: string): Promise<Bytes> {
  const { size } = await stat(file);
  if (size > MOST_LOG_BYTES)
    throw refusal(file, `this file is over the limit of ${MOST_LOG_BYTES / MEGABYTE} MB`);
  // Detecting the format reads the start several times.
  const bytes = size < 8 * MEGABYTE ? heldBytes(await allBytes(source)) : source;
  const magic = (await firstBytes(bytes)).toString('hex', 0, 4);
  if (magic.startsWith('1f8b')) return gunzipped(bytes, file);
  if (magic !== '28b52ffd') return bytes;
  const [packed, decompress] = [await allBytes(bytes), await loadZstd()];
  try {
    return heldBytes(
      decompress(packed, Math.min(MOST_LOG_BYTES, 16 * MEGABYTE + 100 * packed.length)),
    );
  } catch (error) {
    throw damaged(file, 'zstd', error);
  }
}

/** Parses a file that is one JSON value over many lines. A JSONL file is never loaded whole. */
async function wholeDocument(bytes: Bytes, file: string): Promise<LogRecord | undefined> {
  const read: string[] = [];
  let size = 0;
  for await (const line of boundedLines(bytes)) {
    if (line?.trim() === '') continue;
    // The first line of a JSONL file may be torn, so the second is tried as well.
    const mayBeRecord = read.length < 2 && (line?.startsWith('{') ?? true);
    if (mayBeRecord && (!line || parseLine(line).fault !== FAULTS.invalid)) return undefined;
    size += line?.length ?? Infinity;
    if (size > MOST_RECORD_SIZE) break;
    read.push(line!);
  }
  const { record, fault } =
    size > MOST_RECORD_SIZE ? { fault: FAULTS.long } : parseLine(read.join('\n'));
  if (fault && /^[[{]$/.test(read[0]?.trim() ?? '') && fault !== FAULTS.invalid)
    throw refusal(file, `this file is one JSON value, ${fault}`);
  return record;
}

/** Names a log format that has no reader, so that the error can say what the file is. */
function otherFormat(record: LogRecord): string | undefined {
  const messages = contentBlocks(record.messages);
  const isOpenHands = (event: LogRecord): boolean =>
    ('source' in event && ('action' in event || 'observation' in event)) ||
    /^(?:Action|Observation|Message|SystemPrompt)Event$/.test(contentText(event.kind));

  if (record.type === 'session_start') return 'a Droid log';
  if ('role' in record && 'content' in recordAt(record, 'message')) return 'a Cursor log';
  if ('sessionID' in record) return 'a piece of an OpenCode session, not its database or export';
  if ([record, ...messages, ...contentBlocks(record.history)].some(isOpenHands))
    return 'an OpenHands log';
  if ('resourceLogs' in record || 'spanId' in record)
    return 'OpenTelemetry data other than OTLP spans';
  if (record.type === 'thread.started')
    return 'the output of `codex exec --json`, not its rollout file';
  if (messages.some((message) => 'role' in message)) return 'a plain list of chat messages';
  return undefined;
}
