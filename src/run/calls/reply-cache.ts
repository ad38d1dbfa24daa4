import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { judgeAnswer } from '../../candidates/calling/judge-answer.js';
import { attempt } from '../../candidates/calling/make-call.js';
import { CallError } from '../../core/call-error.js';
import type { Candidate, Reply, Request } from '../../core/candidate.js';
import { cachePath } from '../../core/support/files.js';
import { sha256 } from '../../core/support/hash.js';
import { redact } from '../../core/support/secrets.js';

const MISS = new CallError('the reply is not in the cache', { outcome: 'miss', fault: 'item' });

/**
 * The replies of remote candidates, one file for each HTTP request. A file holds the server's text,
 * so a renamed candidate, a new price or a better reader still finds and uses it.
 */
export class ReplyCache {
  /** How many calls were answered from the cache. */
  hits = 0;
  private readonly folder: string;

  /** Studies in different folders share nothing, since one address may serve them different models. */
  constructor(specFolder: string) {
    this.folder = cachePath('replies', sha256(resolve(specFolder)).slice(0, 16));
  }

  /** The reply to a call, if all of its requests are stored. Nothing is sent. */
  async replay(
    candidate: Candidate,
    request: Omit<Request, 'signal'>,
    repeat: number,
  ): Promise<Reply | undefined> {
    const fileOf = this.fileNamer(repeat);
    const read = (sent: string): string => {
      try {
        return readFileSync(fileOf(sent), 'utf8');
      } catch {
        throw MISS;
      }
    };
    const { result } = await attempt(candidate, { ...request, storedReply: read }, undefined);
    if (result instanceof CallError || !isWhole(result, request)) return undefined;
    this.hits++;
    return result;
  }

  /** Wraps a candidate so that it stores the replies of each attempt that answers every question. */
  storing(candidate: Candidate, repeat: number): Candidate {
    const decide = async (request: Request): Promise<Reply> => {
      const fileOf = this.fileNamer(repeat);
      const texts = new Map<string, string>();
      const onReply = (sent: string, text: string): void => void texts.set(fileOf(sent), text);
      const reply = await candidate.decide({ ...request, onReply });
      const quotesKey = [...texts.values()].some((text) => redact(text) !== text);
      // Writing waits until the attempt has been timed.
      if (isWhole(reply, request) && !quotesKey) setImmediate(() => this.write(texts));
      return reply;
    };
    return { ...candidate, decide };
  }

  /** Repeats and votes send the same request again, and each must keep a reply of its own. */
  private fileNamer(repeat: number): (sent: string) => string {
    let position = 0;
    return (sent) => join(this.folder, sha256(`${repeat} ${position++} ${sent}`));
  }

  private write(texts: ReadonlyMap<string, string>): void {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      for (const [file, text] of texts) writeFileSync(file, text, { mode: 0o600 });
    } catch {
      // The run does not need the cache. A file that was cut short is not JSON, and counts as a miss.
    }
  }
}

function isWhole({ answers }: Reply, { questions }: Pick<Request, 'questions'>): boolean {
  return questions.every((one) => !('failure' in judgeAnswer(one, answers[one.name])));
}
