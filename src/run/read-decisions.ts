import { createReadStream, existsSync } from 'node:fs';
import { InputError, IntegrityError } from '../support/errors.js';
import { isRecord } from '../support/json.js';
import { DECISION_FORMAT, decisionSchema, type Decision } from './decision.js';

const NEWLINE = 0x0a;

export interface LoggedDecision {
  decision: Decision;
  line: number;
  /** The offset in bytes just past its line. */
  end: number;
}

/** The decisions of a log, as it is read. A last line with no end was torn by a crash, and is left out. */
export async function* readLog(path: string): AsyncGenerator<LoggedDecision> {
  if (!existsSync(path)) return;
  let [line, offset] = [0, 0];
  let rest: Buffer = Buffer.alloc(0);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 })) {
    const bytes = Buffer.concat([rest, chunk as Buffer]);
    let start = 0;
    for (let stop = bytes.indexOf(NEWLINE); stop >= 0; stop = bytes.indexOf(NEWLINE, start)) {
      const text = bytes.toString('utf8', start, stop);
      start = stop + 1;
      line++;
      if (text.trim() !== '')
        yield { decision: parseDecision(text, path, line), line, end: offset + start };
    }
    offset += start;
    rest = bytes.subarray(start);
  }
}

export async function* readDecisions(path: string): AsyncGenerator<Decision> {
  for await (const { decision } of readLog(path)) yield decision;
}

function parseDecision(text: string, file: string, line: number): Decision {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new IntegrityError({
      file,
      line,
      message: 'this line is not JSON',
      hint: 'If the run is unfinished, delete the line and run again.',
    });
  }
  if (isRecord(value) && typeof value.format === 'number' && value.format > DECISION_FORMAT) {
    throw new InputError({
      file,
      line,
      message: `this decision has format ${value.format}`,
      hint: 'Upgrade prereg-eval.',
    });
  }
  const parsed = decisionSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new IntegrityError({
    file,
    line,
    message: `this is not a decision: ${issue!.path.join('.')}: ${issue!.message}`,
  });
}
