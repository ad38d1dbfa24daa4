import { stat } from 'node:fs/promises';
import { InputError, type Problem } from '../../core/support/errors.js';
import { opaqueId } from '../../core/support/hash.js';
import { compareText } from '../../core/support/json.js';
import type { Progress } from '../../core/support/progress.js';
import { groupBy, Tally } from '../../core/support/records.js';
import type { CallEvent, RequestEvent } from '../../core/transcript/transcript.js';
import { findFiles } from '../find-files.js';
import { eventKeys, shortHash } from './event-keys.js';
import { openLog, type LogFile, type Losses } from './log-file.js';
import { stringOf, type SessionLog, type Transcript } from './log-reader.js';

const LOG_FILE = /\.(?:jsonl?|ndjson|traj)(?:\.gz|\.zst)?$|^opencode.*\.db$/i;

/** A conversation, with its forks, resumed files, abandoned branches and sub-agents. */
export interface Session {
  id: string;
  /** Sessions that attempt the same benchmark task have the same group. */
  group: string;
  /** The local paths of its logs. */
  files: string[];
  /** The time of the latest event, in milliseconds since 1970. */
  time?: number;
  /** A request that several of these hold is `repeated` in all but the first. */
  transcripts: Transcript[];
  /** A key for each call, which its copies in other transcripts share. */
  callKeys: Map<CallEvent, { key: string; local: boolean }>;
}

/** What was read. Each tool call is counted once, however many forks repeat it. */
export interface LogCounts {
  files: number;
  tool_calls: number;
  /** Calls of sub-agents that are recorded only inside their parent's file. Not in `tool_calls`. */
  nested_tool_calls: number;
  transcripts: number;
  formats: Record<string, number>;
}

/** Iterate over it once. The counts are complete after that. */
export interface Sessions extends AsyncIterable<Session> {
  read: LogCounts;
  skipped: Tally;
  /** The files and lines that could not be read, each with its reason. */
  unread: Problem[];
}

/** Which logs belong together. A session or a group is known by its smallest key. */
interface Index {
  /** The readable files, each with one key for each of its logs. */
  files: Map<string, string[]>;
  /** A pipe can be read only once, so its content is held. */
  pipes: Map<string, LogFile>;
  sessions: DisjointSets;
  groups: DisjointSets;
  groupNames: Map<string, string>;
}

/**
 * Reads files and folders of agents' logs, one session at a time. Any later file may continue a
 * session, so each file is read twice: first for its ids alone, and then with the rest of its session.
 */
export function readSessions(paths: readonly string[], progress?: Progress): Sessions {
  const found: Sessions = {
    read: { files: 0, tool_calls: 0, nested_tool_calls: 0, transcripts: 0, formats: {} },
    skipped: new Tally(),
    unread: [],
    async *[Symbol.asyncIterator]() {
      const index = await indexOf(paths, found, progress);
      const places = [...index.files].flatMap(([file, keys]) => keys.map((key) => ({ file, key })));
      const placesOf = groupBy(places, ({ key }) => index.sessions.find(key));
      for await (const [root, logs] of logsBySession(index, found, progress)) {
        const groupKey = index.groups.find(root);
        const group = index.groupNames.get(groupKey) ?? opaqueId(groupKey);
        const files = [...new Set(placesOf.get(root)?.map(({ file }) => file))];
        yield { id: opaqueId(root), group, files, ...merged(logs, root, found) };
      }
    },
  };
  return found;
}

async function indexOf(
  paths: readonly string[],
  found: Sessions,
  progress?: Progress,
): Promise<Index> {
  const files = await findFiles(paths, LOG_FILE, () => found.skipped.add('file: a symbolic link'));
  const [sessions, groups, formats] = [new DisjointSets(), new DisjointSets(), new Tally()];
  const index: Index = {
    files: new Map(),
    pipes: new Map(),
    sessions,
    groups,
    groupNames: new Map(),
  };
  const grouped: { key: string; task?: string; group?: string }[] = [];
  for (const [done, file] of files.entries()) {
    progress?.({ task: 'finding sessions', done, total: files.length });
    const losses: Losses = { skipped: new Tally(), unread: [] };
    const own: string[] = [];
    try {
      const opened = await openLog(file);
      for await (const log of opened.logs(losses)) {
        const keys = sessionKeys(log);
        sessions.join(keys);
        own.push(keys[0]!);
        grouped.push({ key: keys[0]!, task: log.task && shortHash(log.task), group: log.group });
      }
      formats.add(opened.format);
      if (!(await stat(file)).isFile()) index.pipes.set(file, opened);
      index.files.set(file, own);
      found.skipped.addAll(losses.skipped);
      for (const problem of losses.unread) found.unread.push(problem);
    } catch (error) {
      countUnread(error, found);
    }
  }
  Object.assign(found.read, { files: index.files.size, formats: formats.toRecord() });
  for (const { key, task } of grouped) if (task) groups.join([sessions.find(key), task]);
  for (const { key, group } of grouped) {
    const root = groups.find(sessions.find(key));
    if (group && group <= (index.groupNames.get(root) ?? group)) index.groupNames.set(root, group);
  }
  return index;
}

function countUnread(error: unknown, found: Sessions): void {
  if (!(error instanceof InputError)) throw error;
  found.unread.push(...error.problems);
  found.skipped.add('file: not a readable log');
}

/** Logs that share one of these keys are one session. */
function sessionKeys(log: SessionLog): string[] {
  const shared = [...eventKeys(log).values()].flatMap(({ key, local }) => (local ? [] : key));
  const ids = idsOf(log).map(shortHash);
  return [...(ids.length > 0 ? ids : [digestOf(log.transcripts)]), ...shared];
}

function idsOf({ sessionIds = [] }: SessionLog): string[] {
  return sessionIds.flatMap((id) => stringOf(id) ?? []);
}

function digestOf(transcripts: readonly Transcript[]): string {
  const ofEvents = transcripts.flatMap(({ events }) =>
    events.map((one) => shortHash(JSON.stringify(one))),
  );
  return shortHash(ofEvents.join());
}

/** Reads the files of a session one after another, and holds its logs until the last is read. */
async function* logsBySession(
  { files, pipes, sessions }: Index,
  found: Sessions,
  progress?: Progress,
): AsyncGenerator<[string, SessionLog[]]> {
  const missing = new Map<string, number>();
  for (const key of [...files.values()].flat())
    missing.set(sessions.find(key), (missing.get(sessions.find(key)) ?? 0) + 1);
  const ordered = [...groupBy(files, ([, [key = '']]) => sessions.find(key)).values()].flat();
  const held = new Map<string, SessionLog[]>();
  for (const [done, [file, keys]] of ordered.entries()) {
    progress?.({ task: 'reading logs', done, total: files.size });
    let at = 0;
    try {
      for await (const log of (pipes.get(file) ?? (await openLog(file))).logs()) {
        // A harness that is running may have added a session since the first reading.
        const root = sessions.find(
          idsOf(log).map(shortHash)[0] ?? keys[at] ?? sessionKeys(log)[0]!,
        );
        at++;
        const logs = [...(held.get(root) ?? []), log];
        held.set(root, logs);
        if (logs.length < (missing.get(root) ?? 0)) continue;
        held.delete(root);
        yield [root, logs];
      }
    } catch (error) {
      countUnread(error, found);
    }
  }
  yield* held;
}

/** Joins the logs of one session, so that each call and request counts once. */
function merged(
  logs: readonly SessionLog[],
  root: string,
  { read, skipped }: Sessions,
): Omit<Session, 'id' | 'group' | 'files'> {
  const digests = new Set<string>();
  const distinct = logs.filter(({ transcripts }) => {
    const digest = logs.length > 1 ? digestOf(transcripts) : '';
    if (!digests.has(digest)) return digests.add(digest);
    return skipped.add('trajectory: a copy of another', transcripts.length);
  });
  for (const reason of distinct.flatMap((log) => log.skipped ?? [])) skipped.add(reason);

  const callKeys: Session['callKeys'] = new Map();
  const requests = new Map<string, RequestEvent>();
  const calls = { top: new Set<string>(), all: new Set<string>() };
  const transcripts = inOrder(distinct).map(({ transcript, keys, scope }) => {
    const events = transcript.events.map((event) => {
      if (event.type !== 'call' && event.type !== 'request') return event;
      const { key: own, local } = keys.get(event)!;
      const key = local ? shortHash(root + scope + own) : own;
      if (event.type === 'call') {
        callKeys.set(event, { key, local });
        calls.all.add(key);
        if (!transcript.nested) calls.top.add(key);
        return event;
      }
      const first = requests.get(key);
      if (!first) return requests.set(key, event).get(key)!;
      if (first.usage) first.usage.output = Math.max(first.usage.output, event.usage?.output ?? 0);
      return { ...first, repeated: true } as const;
    });
    return { ...transcript, events };
  });
  read.transcripts += transcripts.length;
  read.tool_calls += calls.top.size;
  read.nested_tool_calls += calls.all.size - calls.top.size;
  const time = timesOf(transcripts).at(-1);
  return { time, transcripts, callKeys };
}

/** A parent comes before its forks, and a sub-agent's own file before its parent's excerpt of it. */
function inOrder(
  logs: readonly SessionLog[],
): { transcript: Transcript; keys: ReturnType<typeof eventKeys>; scope: string }[] {
  return logs
    .map((log) => ({ log, start: timesOf(log.transcripts)[0] ?? Number.MAX_VALUE }))
    .sort((a, b) => a.start - b.start)
    .flatMap(({ log }) => {
      // Only a session that has ids can have forks, which repeat its calls under the same counters.
      const scope = logs.length > 1 && idsOf(log).length === 0 ? digestOf(log.transcripts) : '';
      const keys = eventKeys(log);
      return log.transcripts.map((transcript) => ({ transcript, keys, scope }));
    })
    .sort((a, b) => Number(a.transcript.nested ?? false) - Number(b.transcript.nested ?? false));
}

function timesOf(transcripts: readonly Transcript[]): number[] {
  return transcripts
    .flatMap(({ events }) => events.flatMap((event) => ('time' in event ? (event.time ?? []) : [])))
    .map((time) => new Date(time).getTime())
    .sort((a, b) => a - b);
}

/** Whatever the order of the joins, a set is known by its smallest key. */
class DisjointSets {
  private readonly parents = new Map<string, string>();

  find(key: string): string {
    let root = key;
    while (this.parents.has(root)) root = this.parents.get(root)!;
    if (root !== key) this.parents.set(key, root);
    return root;
  }

  join(keys: readonly string[]): void {
    const roots = [...new Set(keys.map((key) => this.find(key)))].sort(compareText);
    for (const root of roots.slice(1)) this.parents.set(root, roots[0]!);
  }
}
