import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { CallError } from '../../core/call-error.js';
import { isRecord } from '../../core/support/json.js';
import { ownText } from './own-fields.js';

type Message = Record<string, unknown>;

const TAIL_CHARACTERS = 8000;
const TAIL_LINES = 12;
/** How long a program has to end by itself, and its last output to arrive. */
const GRACE_MS = 500;
const HAS_GROUPS = process.platform !== 'win32';

// A program leads a process group of its own, so Ctrl-C does not reach it.
const living = new Set<Child>();
process.on('exit', () => living.forEach((child) => child.kill()));

/** One running program, which is asked one thing at a time. */
export class Child {
  /** Settles once it has ended, with its exit code. */
  readonly ended: Promise<number | null>;
  /** Whether it has ever replied. */
  replied = false;
  /** The reason that it can no longer answer. */
  fault?: CallError;
  private readonly process: ChildProcessWithoutNullStreams;
  private readonly folder: string;
  private readonly tails = { stderr: '', 'stdout that was no reply': '' };
  private requests = 0;
  private waiting?: { resolve: (reply: Message) => void; reject: (error: unknown) => void };

  constructor([program, ...args]: readonly string[], folder: string) {
    this.folder = folder;
    // Python holds its output back when that is a pipe, and on Windows does not write UTF-8.
    const env = { PYTHONUNBUFFERED: '1', PYTHONIOENCODING: 'utf-8', ...process.env };
    const child = spawn(program!, args, { cwd: folder, env, detached: HAS_GROUPS });
    this.process = child;
    living.add(this);
    // A broken pipe means that it has ended, which is reported below.
    child.stdin.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.keep('stderr', text));
    createInterface({ input: child.stdout }).on('line', (line) => this.read(line));
    this.ended = new Promise((resolve) => {
      const end = (how: string, code: number | null): void => {
        this.fail(how, 'crashed', 'passing');
        resolve(code);
      };
      child.on('error', (error) => end(`could not be started (${error.message})`, null));
      child.on('exit', (code, signal) => {
        const how = signal ? `was ended by ${signal}` : `exited with code ${code}`;
        // A process that it started can hold the pipes open.
        const timer = setTimeout(() => end(how, code), GRACE_MS);
        child.on('close', () => {
          clearTimeout(timer);
          end(how, code);
        });
      });
    });
  }

  /** An abort kills the program, so that even one that sends no ids cannot reply late. */
  async ask(request: Message, signal: AbortSignal): Promise<Message> {
    signal.throwIfAborted();
    if (this.fault) throw this.fault;
    const abort = (): void => {
      this.waiting?.reject(signal.reason);
      this.fail('was stopped', 'stopped', 'passing');
    };
    signal.addEventListener('abort', abort);
    try {
      return await new Promise<Message>((resolve, reject) => {
        this.waiting = { resolve, reject };
        this.process.stdin.write(`${JSON.stringify({ id: ++this.requests, ...request })}\n`);
      });
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }

  /** Closes its stdin, and kills it if it does not exit in time. */
  async close(waitMs = GRACE_MS): Promise<number | null> {
    this.process.stdin.end();
    const timer = setTimeout(() => this.kill(), waitMs);
    return this.ended.finally(() => clearTimeout(timer));
  }

  /** Kills it, and whatever it started. */
  kill(): void {
    const { pid } = this.process;
    if (!living.delete(this) || pid === undefined) return;
    try {
      process.kill(HAS_GROUPS ? -pid : pid, 'SIGKILL');
    } catch {
      // It has already ended.
    }
  }

  /** The end of what it printed besides replies, to follow an error message. */
  output(): string {
    return Object.entries(this.tails)
      .map(([name, tail]) => [name, ownText(tail, this.folder)] as const)
      .filter(([, tail]) => tail !== '')
      .map(([name, tail]) => {
        const lines = tail.split('\n').slice(-TAIL_LINES);
        return `\n  The end of its ${name}:\n    ${lines.join('\n    ').slice(-1500)}`;
      })
      .join('');
  }

  private read(line: string): void {
    const reply = parsed(line);
    if (reply === undefined) return this.keep('stdout that was no reply', `${line}\n`);
    const hasId = reply.id != null;
    const isDue = hasId ? Number(reply.id) === this.requests : true;
    // A line such as {"error": …} with no id may well be a log.
    const isReply = hasId
      ? ['answers', 'error', 'ready'].some((key) => key in reply)
      : 'answers' in reply || Object.keys(reply).join() === 'ready';
    if (isReply && isDue && this.waiting) {
      this.replied = true;
      this.waiting.resolve(reply);
      this.waiting = undefined;
    } else if (isReply && !hasId) {
      this.fail(
        'replied twice to one request, with no "id" to tell which',
        'out of step',
        'setting',
      );
    } else {
      this.keep('stdout that was no reply', `${line}\n`);
    }
  }

  private keep(name: keyof Child['tails'], text: string): void {
    this.tails[name] = (this.tails[name] + text).slice(-TAIL_CHARACTERS);
  }

  private fail(how: string, outcome: string, fault: 'passing' | 'setting'): void {
    const message = `the program ${ownText(how, this.folder)}${this.output()}`;
    this.fault ??= new CallError(message, { outcome, fault });
    this.waiting?.reject(this.fault);
    this.waiting = undefined;
    this.kill();
  }
}

function parsed(line: string): Message | undefined {
  try {
    const value: unknown = JSON.parse(line.trim());
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
