import type { State } from '../../core/item.js';
import { InputError } from '../../core/support/errors.js';
import { hashJson } from '../../core/support/hash.js';
import { Tally } from '../../core/support/records.js';
import { fileBytes } from '../../data/bytes.js';
import { parseRecord, textLines } from '../../data/transcripts/json-lines.js';
import type { GateFile } from '../../gate/gate-file.js';
import { isName } from '../../gate/plain-request.js';

/** What the monitor needs from one decision in a gate's log. */
export interface LoggedDecision {
  id: string;
  answer: string | null;
  /**
   * The decision passed the act threshold, even if the gate has no act tier or ran in shadow.
   * Under `max_harm`, that means that it takes the shortcut.
   */
  acts: boolean;
  /**
   * What harm counts. For a hook it means that the command was let through, which also happens
   * without passing the threshold: after a failure, in Codex, or if the gate has no threshold.
   */
  takesShortcut: boolean;
  latencyMs?: number;
  /** Kept only for decisions that may be audited, so that a long log fits in memory. */
  state?: State;
}

export interface GateLog {
  /** In the order of the log. */
  decisions: LoggedDecision[];
  skipped: Tally;
}

/** Reads the decisions of one gate, each once. Outcome lines are proxies, and are not read. */
export async function readGateLog(
  file: string,
  gate: GateFile,
  keepsState: (id: string) => boolean,
): Promise<GateLog> {
  const skipped = new Tally();
  const decisions: LoggedDecision[] = [];
  const stateHashes = new Map<string, string>();
  for await (const text of textLines(await fileBytes(file))) {
    const line = parseRecord(text);
    if (line && 'outcome' in line && !('tier' in line)) continue;
    if (!line || !isName(line.id) || typeof line.tier !== 'string') {
      skipped.add(line ? 'line: not a decision' : 'line: not valid JSON');
      continue;
    }
    if (!isFrom(line, gate)) {
      skipped.add('decision: of another gate');
      continue;
    }
    const [id, stateHash] = [String(line.id), hashJson(line.state ?? null)];
    if (stateHashes.get(id) === stateHash) {
      skipped.add('decision: repeats another');
      continue;
    }
    if (stateHashes.has(id)) {
      const message = `two decisions on different states have the id "${id}"`;
      throw new InputError({
        file,
        message,
        hint: 'Labels are joined by id, so give each decision its own.',
      });
    }
    stateHashes.set(id, stateHash);
    const acts = line.tier === 'act' || line.would_act === true;
    decisions.push({
      id,
      answer: typeof line.answer === 'string' ? line.answer : null,
      acts,
      takesShortcut: typeof line.action === 'string' ? line.action === 'none' : acts,
      latencyMs: typeof line.latency_ms === 'number' ? line.latency_ms : undefined,
      state: keepsState(id) ? (line.state as State) : undefined,
    });
  }
  const reasons = Object.entries(skipped.toRecord()).map(([why, count]) => `${why} (${count})`);
  if (decisions.length > 0 || reasons.length === 0) return { decisions, skipped };
  const hint = `Name the file that --log wrote. Skipped: ${reasons.join('; ')}.`;
  throw new InputError({ file, message: 'this log has no decision of this gate', hint });
}

/** Older logs do not have the gate's digest, and name only its lock and candidate. */
function isFrom(line: Record<string, unknown>, { digest, evidence, candidate }: GateFile): boolean {
  if (line.gate !== undefined) return line.gate === digest;
  return (
    line.lock === undefined || (line.lock === evidence.lock && line.candidate === candidate.name)
  );
}
