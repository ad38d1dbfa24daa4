import { copyFileSync, existsSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Database } from 'node-sqlite3-wasm';
import { InputError, messageOf } from '../../core/support/errors.js';
import { FAULTS, MOST_RECORD_SIZE, parseLine, type Parsed } from './json-lines.js';
import type { LogRecord } from './log-reader.js';

const COPY_ATTEMPTS = 5;
/** A value over the limit is not loaded. */
const DATA = `CASE WHEN length(data) <= ${MOST_RECORD_SIZE} THEN CAST(data AS TEXT) END AS data`;

/**
 * Streams the sessions of OpenCode's SQLite database, in the form of its export. It reads a copy,
 * because opening a database can write to it, and OpenCode may be running.
 */
export async function* opencodeSessions(file: string): AsyncGenerator<Parsed> {
  const { default: sqlite } = await import('node-sqlite3-wasm');
  const folder = mkdtempSync(join(tmpdir(), 'prereg-'));
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  process.once('exit', remove);
  let database: Database | undefined;
  try {
    database = new sqlite.Database(copyOf(file, join(folder, 'copy.db')));
    // This build has no shared memory, so it reads a write-ahead log only with an exclusive lock.
    database.exec('PRAGMA locking_mode = EXCLUSIVE');
    yield* sessionsIn(database);
  } catch (error) {
    throw new InputError({
      file,
      message: `this SQLite database cannot be read as OpenCode's: ${messageOf(error)}`,
    });
  } finally {
    database?.close();
    process.off('exit', remove);
    remove();
  }
}

/** The latest messages are in the `-wal` file. The two copies agree if the database did not change meanwhile. */
function copyOf(file: string, copy: string): string {
  for (let attempt = 0; attempt < COPY_ATTEMPTS; attempt++) {
    const before = statSync(file).mtimeMs;
    copyFileSync(file, copy);
    rmSync(`${copy}-wal`, { force: true });
    if (existsSync(`${file}-wal`)) copyFileSync(`${file}-wal`, `${copy}-wal`);
    if (statSync(file).mtimeMs === before) return copy;
  }
  throw new Error('it kept changing while it was copied');
}

function* sessionsIn(database: Database): Generator<Parsed> {
  const ids = database.all('SELECT DISTINCT session_id AS id FROM message ORDER BY 1');
  const hasSessions = database.get("SELECT 1 FROM sqlite_master WHERE name = 'session'");
  for (const { id } of ids) {
    const about =
      hasSessions && database.get('SELECT parent_id FROM session WHERE id = ?', [id as string]);
    const faults: Parsed[] = [];
    const rows = (query: string): LogRecord[] =>
      database.all(query, [id as string]).flatMap(({ data, ...ids }): LogRecord[] => {
        const parsed = typeof data === 'string' ? parseLine(data) : { fault: FAULTS.long };
        if (!parsed.record) faults.push(parsed);
        return parsed.record ? [{ ...parsed.record, ...ids }] : [];
      });
    const infos = rows(
      `SELECT id, ${DATA} FROM message WHERE session_id = ? ORDER BY time_created, id`,
    );
    const messages = new Map(infos.map((info) => [info.id, { info, parts: [] as LogRecord[] }]));
    for (const part of rows(
      `SELECT message_id, ${DATA} FROM part WHERE session_id = ? ORDER BY id`,
    )) {
      // The calls of a damaged message are still read.
      if (!messages.has(part.message_id)) messages.set(part.message_id, { info: {}, parts: [] });
      messages.get(part.message_id)!.parts.push(part);
    }
    yield* faults;
    yield {
      record: { info: { id, parentID: about?.parent_id }, messages: [...messages.values()] },
    };
  }
}
