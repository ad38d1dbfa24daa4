import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { InputError, messageOf } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
import type { LoadedGate, GateDecision } from '../gate.js';
import { openDecisionLog, type DecisionLog } from '../log/decision-log.js';
import { isName, plainRequest } from '../plain-request.js';
import { escalated } from '../to-gate-decision.js';
import { warn } from './warn.js';

type Answer = GateDecision & { id: string | number | null };

/**
 * Runs `decide`: it answers each line of stdin as soon as it arrives, so a caller can keep the
 * process open. An invalid line escalates, and makes the command fail once the input has ended.
 */
export async function decideLines(
  gate: LoadedGate,
  { log: path }: { log?: string },
): Promise<void> {
  let log: DecisionLog | undefined;
  const invalid = { count: 0, first: '' };
  try {
    await gate.ready();
    log = path === undefined ? undefined : openDecisionLog(path, gate, warn);
    let number = 0;
    for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
      number++;
      // This also removes a byte order mark.
      const text = line.trim();
      if (text === '') continue;
      const answer = await decideLine(gate, text, log, (cause) => {
        if (invalid.count++ === 0) invalid.first = `line ${number}: ${cause}`;
      });
      if (!process.stdout.write(`${JSON.stringify(answer)}\n`)) await once(process.stdout, 'drain');
    }
  } finally {
    await gate.close();
    log?.close();
  }
  if (invalid.count === 0) return;
  const others = invalid.count > 1 ? `, and ${invalid.count - 1} more were invalid` : '';
  const size = gate.policy.shortcut?.per_size ? ',"size":1200' : '';
  throw new InputError({
    message: `${invalid.first}${others}`,
    hint: `Each line is JSON, such as {"id":"a","state":"some text"${size}}. Invalid lines were escalated.`,
  });
}

async function decideLine(
  gate: LoadedGate,
  line: string,
  log: DecisionLog | undefined,
  onInvalid: (cause: string) => void,
): Promise<Answer> {
  let body: unknown;
  try {
    body = JSON.parse(line);
    const { id, state, size, group } = plainRequest(body, gate.point?.size);
    const decision = await gate.decide(state, { size });
    const given = id ?? randomUUID();
    log?.write({ id: String(given), state, size, group }, decision);
    return { id: id ?? (log ? given : null), ...decision };
  } catch (error) {
    if (!(error instanceof InputError || error instanceof SyntaxError)) throw error;
    const cause = messageOf(error).replace(/\n\s*/g, '. ').replace(/\.$/, '');
    onInvalid(cause);
    return {
      id: isRecord(body) && isName(body.id) ? body.id : null,
      ...escalated(`invalid input: ${cause}`),
      ...(gate.point && { shortcut: false }),
      latency_ms: 0,
    };
  }
}
