import { randomUUID } from 'node:crypto';
import { codeOf, InputError, messageOf } from '../../core/support/errors.js';
import { isRecord } from '../../core/support/json.js';
import { MEGABYTE, MOST_ROW_SIZE } from '../../core/support/limits.js';
import type { GateDecision, LoadedGate } from '../gate.js';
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
    // A failed write is handled in its callback.
    process.stdout.removeAllListeners('error').on('error', () => {});
    for await (const line of inputLines()) {
      number++;
      if (line === '') continue;
      const answer = await decideLine(gate, line, log, (cause) => {
        if (invalid.count++ === 0) invalid.first = `line ${number}: ${cause}`;
      });
      const fault = await new Promise<unknown>((done) =>
        process.stdout.write(`${JSON.stringify(answer)}\n`, done),
      );
      // A reader such as `head` has all that it wants.
      if (codeOf(fault) === 'EPIPE') return;
      if (fault) throw new InputError(`cannot write the decisions: ${messageOf(fault)}`);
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

/** The trimmed lines of stdin, without a byte order mark. One over the limit is not held, and is undefined. */
async function* inputLines(): AsyncGenerator<string | undefined> {
  let held: string | undefined = '';
  for await (const piece of process.stdin.setEncoding('utf8') as AsyncIterable<string>) {
    for (const [at, part] of piece.split(/\r\n?|\n/).entries()) {
      if (at > 0) yield held?.trim();
      held = at > 0 ? part : held === undefined ? undefined : held + part;
      if (held && held.length > MOST_ROW_SIZE) held = undefined;
    }
  }
  yield held?.trim();
}

async function decideLine(
  gate: LoadedGate,
  line: string | undefined,
  log: DecisionLog | undefined,
  onInvalid: (cause: string) => void,
): Promise<Answer> {
  let body: unknown;
  try {
    if (line === undefined)
      throw new InputError(`it is over the limit of ${MOST_ROW_SIZE / MEGABYTE} MB`);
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
