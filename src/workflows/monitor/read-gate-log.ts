import { stateText } from '../../core/item.js';
import { TIERS, type Tier } from '../../core/policy.js';
import { InputError } from '../../core/support/errors.js';
import type { JsonObject } from '../../core/support/json.js';
import { Tally } from '../../core/support/records.js';
import { fileBytes } from '../../data/bytes.js';
import { fingerprint, type Fingerprint } from '../../data/label-sheet.js';
import { stateOf } from '../../data/to-items.js';
import { jsonLines } from '../../data/transcripts/json-lines.js';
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
  /** What harm counts. For a hook: it let the command through, or in shadow would have. */
  takesShortcut: boolean;
  latencyMs?: number;
  /** Identifies the state, so that a label is known to be about it. */
  text: Fingerprint;
  /** Kept only for decisions that may be audited, so that a long log fits in memory. */
  state?: string;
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
  const states = new Map<string, string>();
  for await (const { record: line, fault } of jsonLines(await fileBytes(file))) {
    if (line && 'outcome' in line && !('tier' in line)) continue;
    if (!line || !isName(line.id) || !TIERS.includes(line.tier as Tier)) {
      skipped.add(`line: ${fault ?? 'not a decision'}`);
      continue;
    }
    if (!isFrom(line, gate)) {
      skipped.add('decision: of another gate');
      continue;
    }
    const [id, state] = [String(line.id), stateText(stateOf(line as JsonObject, 'state'))];
    const text = fingerprint([state]);
    if (states.get(id) === text.exact) {
      skipped.add('decision: repeats another');
      continue;
    }
    if (states.has(id)) {
      const message = `two decisions on different states have the id "${id}"`;
      throw new InputError({
        file,
        message,
        hint: 'Labels are joined by id, so give each decision its own.',
      });
    }
    states.set(id, text.exact);
    const acts = line.tier === 'act' || line.would_act === true;
    const latency = Number.parseFloat(String(line.latency_ms));
    decisions.push({
      id,
      answer: typeof line.answer === 'string' ? line.answer : null,
      acts,
      takesShortcut: typeof line.action === 'string' ? line.action === 'none' : acts,
      latencyMs: Number.isNaN(latency) ? undefined : latency,
      text,
      state: keepsState(id) ? state : undefined,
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
