import type { IncomingMessage } from 'node:http';
import type { Gate } from '../gate.js';
import { httpError, refuseBrowsers, requireKey } from './access.js';
import { answerFault, handlers, type Handled, type HandlerSettings } from './handlers.js';
import { readJsonBody, type BodyLimits } from './read-body.js';

export interface RouteSettings extends BodyLimits, HandlerSettings {
  key?: string;
  maxInFlight: number;
  deadlineMs: number;
}

/** Returns a 200, or throws an HttpError. The signal aborts if the client disconnects. */
export type Route = (request: IncomingMessage, id: string, signal: AbortSignal) => Promise<Handled>;

export function routes(gate: Gate, settings: RouteSettings): Route {
  const { key, log, maxInFlight } = settings;
  const byPath = handlers(gate, settings);
  let inFlight = 0;

  return async (request, id, signal) => {
    const deadline = performance.now() + settings.deadlineMs;
    if (!key) refuseBrowsers(request.headers);
    const path = request.url!.split('?')[0]!;
    if (path === '/health') {
      requireMethod(request, ['GET', 'HEAD']);
      return {
        body: { status: 'ok', in_flight: inFlight, ...(log && { log_lines_lost: log.lost }) },
      };
    }
    if (key) requireKey(request.headers, key);
    const handle = byPath.get(path);
    if (!handle) {
      const message = `the routes are POST ${[...byPath.keys()].join(', ')} and GET /health; a base URL has no /v1`;
      throw httpError(404, 'not_found', message);
    }
    requireMethod(request, ['POST']);
    if (inFlight >= maxInFlight) {
      const message = `${maxInFlight} requests are in flight`;
      const error = httpError(503, 'overloaded', message, { 'retry-after': '1' });
      return answerFault(gate, path, error, settings.shadow);
    }
    inFlight++;
    try {
      const body = await readJsonBody(request, settings);
      return await handle({ id, body, signal, deadlineMs: deadline - performance.now() });
    } catch (error) {
      return answerFault(gate, path, error, settings.shadow);
    } finally {
      inFlight--;
    }
  };
}

function requireMethod({ method }: IncomingMessage, allowed: string[]): void {
  if (allowed.includes(method!)) return;
  const allow = allowed.join(', ');
  throw httpError(405, 'method_not_allowed', `this route takes ${allow}`, { allow });
}
