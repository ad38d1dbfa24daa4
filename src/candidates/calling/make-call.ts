import { CallError } from '../../core/call-error.js';
import type { Candidate, Charge, Reply, Request } from '../../core/candidate.js';
import type { CallPolicy } from './call-policy.js';
import type { Pacer } from './pacer.js';
import { pauseUntil } from './pause.js';
import type { Attempt, Timing } from './timing.js';

const FIRST_BACKOFF_MS = 500;
const LONGEST_BACKOFF_MS = 8000;
/** If a server asks for a longer delay, the run pauses and can be resumed later. */
const LONGEST_RETRY_AFTER_MS = 300_000;
/** A per-minute limit must have reopened after this long. */
const RATE_LIMIT_PATIENCE_MS = 75_000;

export interface Caller {
  candidate: Candidate;
  policy: CallPolicy;
  pacer: Pacer;
  /** Ends the waits between attempts. An attempt in progress is paid for, so it is not aborted. */
  signal: AbortSignal;
  /** Keeps retrying a rate limit for over a minute, whatever `retries` is. A live gate cannot. */
  waitsOutRateLimits?: boolean;
  /** Awaited before each attempt. It returns undefined if the cost cap has no room for one. */
  reserve?: (request: Omit<Request, 'signal'>) => Promise<Reservation | undefined>;
}

/** The part of the cost cap that is set aside for one attempt. */
export interface Reservation {
  charges: Charge[];
  /** It takes no result if the attempt was never made. */
  settle(result?: Reply | CallError): void;
}

export interface MadeCall {
  result: Reply | CallError;
  timing: Timing;
}

/**
 * Makes a call, and retries passing faults. It returns undefined if the signal aborts or the cost
 * cap is reached first.
 */
export async function makeCall(
  caller: Caller,
  request: Omit<Request, 'signal'>,
): Promise<MadeCall | undefined> {
  const { policy, pacer, signal, waitsOutRateLimits = false } = caller;
  const attempts: Attempt[] = [];
  let [queued, paused, retries] = [0, 0, 0];
  const made = (result: Reply | CallError): MadeCall => ({
    result,
    timing: timingOf(attempts, queued),
  });
  while (!signal.aborted) {
    const next = await attemptInTurn(caller, request);
    if (!next) break;
    const { ms, result, waited } = next;
    if (attempts.length === 0) queued = waited;
    else attempts.at(-1)!.backoff_ms = rounded(paused + waited);
    const failed = result instanceof CallError;
    attempts.push({ ms, outcome: failed ? result.facts.outcome : 'ok' });
    const limited = failed && result.facts.busy === 'rate limit' && waitsOutRateLimits;
    const limitedFor = pacer.timeRateLimited(limited);
    if (!failed) return made(result);

    const { fault, retryAfterMs } = result.facts;
    if (fault === 'passing' && retryAfterMs !== undefined) {
      if (retryAfterMs > LONGEST_RETRY_AFTER_MS) return made(delayTooLong(result));
      pacer.holdFor(retryAfterMs);
    }
    // Ctrl-C also kills a command's process, which must not count as a failure of the candidate.
    if (signal.aborted) break;
    const givesUp = limited ? limitedFor > RATE_LIMIT_PATIENCE_MS : ++retries > policy.retries;
    if (fault !== 'passing' || givesUp) return made(result);

    // A server that keeps asking for tiny delays must not be flooded for a whole minute.
    const least = limited ? backoff(attempts.length - policy.retries - 10) : 0;
    const delay =
      retryAfterMs === undefined ? backoff(attempts.length) : Math.max(retryAfterMs, least);
    if (limited) pacer.holdFor(delay);
    const failedAt = performance.now();
    await pauseUntil(failedAt + delay, signal);
    paused = performance.now() - failedAt;
  }
  return undefined;
}

/** Makes an attempt once the cost cap and the rate allow it. `waited` is the time that the rate took. */
async function attemptInTurn(
  { candidate, policy, pacer, signal, reserve }: Caller,
  request: Omit<Request, 'signal'>,
): Promise<{ ms: number; result: Reply | CallError; waited: number } | undefined> {
  const reservation = reserve && (await reserve(request));
  if (reserve && !reservation) return undefined;
  let made: Awaited<ReturnType<typeof attempt>> | undefined;
  try {
    const waited = await pacer.turn(signal);
    if (signal.aborted) return undefined;
    const charged = reservation ? { charges: reservation.charges, ...request } : request;
    made = await attempt(candidate, charged, policy.timeout_ms);
    return { ms: made.ms, result: made.result, waited };
  } finally {
    reservation?.settle(made?.result);
  }
}

/** The timing of a call that was asked again later. The time between the two is left out. */
export function joinTimings(earlier: Timing, later: Timing): Timing {
  const attemptsOf = ({ attempts, latency_ms = 0 }: Timing): Attempt[] =>
    attempts ?? [{ ms: latency_ms, outcome: 'ok' }];
  return timingOf([earlier, later].flatMap(attemptsOf), earlier.queue_ms ?? 0);
}

/** The jitter keeps calls that failed together from retrying together. No result depends on it. */
function backoff(failures: number): number {
  const longest = Math.min(LONGEST_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** (failures - 1));
  return longest * (1 - Math.random() / 4);
}

function delayTooLong({ message, facts }: CallError): CallError {
  const minutes = Math.round(facts.retryAfterMs! / 60_000);
  const said = `the server asks for a pause of ${minutes} minutes (${message})`;
  return new CallError(said, { outcome: facts.outcome, fault: 'account' });
}

function timingOf(attempts: Attempt[], queued: number): Timing {
  const last = attempts.at(-1)!;
  const timing: Timing = last.outcome === 'ok' ? { latency_ms: last.ms } : {};
  if (queued > 0) timing.queue_ms = rounded(queued);
  if (attempts.length === 1 && last.outcome === 'ok') return timing;
  const wait = attempts.reduce((sum, { ms, backoff_ms = 0 }) => sum + ms + backoff_ms, 0);
  return { ...timing, wait_ms: rounded(wait), attempts };
}

const NEVER = new AbortController().signal;

export const rounded = (ms: number): number => Math.round(ms * 1e4) / 1e4;

/** One timed attempt. It ends at the timeout even where the candidate ignores its signal. */
export async function attempt(
  candidate: Candidate,
  request: Omit<Request, 'signal'>,
  timeoutMs: number | undefined,
): Promise<{ ms: number; result: Reply | CallError }> {
  if (candidate.ready) await candidate.ready();
  let timer: NodeJS.Timeout | undefined;
  let signal = NEVER;
  let late: Promise<CallError> | undefined;
  if (timeoutMs !== undefined) {
    const controller = new AbortController();
    signal = controller.signal;
    late = new Promise((resolve) => {
      timer = setTimeout(() => {
        resolve(timedOut(timeoutMs));
        controller.abort();
      }, timeoutMs);
    });
  }
  const started = performance.now();
  const elapsed = (): number => rounded(performance.now() - started);
  try {
    const deciding = candidate.decide({ ...request, signal });
    const result = await (late ? Promise.race([late, deciding]) : deciding);
    return { ms: elapsed(), result };
  } catch (error) {
    if (error instanceof CallError) return { ms: elapsed(), result: error };
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

function timedOut(ms: number): CallError {
  const facts = { outcome: 'timeout', fault: 'passing', failure: 'timeout' } as const;
  return new CallError(`there was no answer within ${ms} ms`, facts);
}
