import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  createServer,
  STATUS_CODES,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { codeOf, InputError, messageOf } from '../../core/support/errors.js';
import { redact } from '../../core/support/secrets.js';
import type { Gate } from '../gate.js';
import { openDecisionLog } from '../log/decision-log.js';
import { addressToBind, httpError, HttpError, tooSlow } from './access.js';

export interface ServeOptions {
  /** The default is 127.0.0.1. Any address that is not a loopback address needs a `key`. */
  host?: string;
  /** Port 0 takes a free port. */
  port: number;
  /** The bearer token that clients must send. */
  key?: string;
  /** The largest request body in bytes, both as sent and decompressed. The default is 1 MiB. */
  maxBody?: number;
  /** Requests beyond this many get a 503. The default is 512. */
  maxInFlight?: number;
  /** How long a client may take to send its request. The default is 10,000. */
  receiveMs?: number;
  /**
   * A request that is not decided this soon after it arrives escalates. By default there is no
   * deadline. To keep one with a local model, load the gate with `threads: true`.
   */
  deadlineMs?: number;
  /** The hook routes log their decisions, and answer nothing. */
  shadow?: boolean;
  /** The path of the decision log. */
  log?: string;
  /** Receives warnings, such as a failed write to the log. */
  notify?: (sentence: string) => void;
}

export interface GateServer {
  url: string;
  /** Finishes the requests in flight, and closes the log. The gate stays open. */
  close(): Promise<void>;
}

const TIER_HEADER = 'x-prereg-tier';
/** Masking a megabyte for the log takes about 50 ms, which would make other requests miss a deadline. */
const MAX_LOGGED_CHARS = 32_768;
const MAX_CONNECTIONS = 4096;
/** Longer than the idle timeout of common clients and proxies, so that they close first. */
const KEEP_ALIVE_MS = 65_000;
/** At shutdown, how long the last responses get to reach their clients. */
const LINGER_MS = 1000;

/** Serves a gate over HTTP. It listens only once the model has started. */
export async function serveGate(gate: Gate, options: ServeOptions): Promise<GateServer> {
  const { host = '127.0.0.1', port, key, notify = (): void => {} } = options;
  const {
    maxBody = 2 ** 20,
    maxInFlight = 512,
    receiveMs = 10_000,
    deadlineMs = Infinity,
    shadow,
  } = options;
  const address = await addressToBind(host, key);
  // Imported here, so that a program that only calls `loadGate` does not load the routes.
  const { routes } = await import('./routes.js');
  await gate.ready();
  const maxLogged = deadlineMs === Infinity ? Infinity : MAX_LOGGED_CHARS;
  const log =
    options.log === undefined ? undefined : openDecisionLog(options.log, gate, notify, maxLogged);
  const route = routes(gate, { key, log, maxBody, maxInFlight, receiveMs, deadlineMs, shadow });
  const pending = new Set<Promise<void>>();
  let closing: Promise<void> | undefined;

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const id = randomUUID();
    const disconnected = new AbortController();
    response.on('close', () => response.writableEnded || disconnected.abort());
    const send = (status: number, body: unknown, headers = {}): void => {
      const text = JSON.stringify(body);
      response.writeHead(status, {
        'content-type': 'application/json',
        'content-length': Buffer.byteLength(text),
        'x-typesafe-request-id': id,
        ...(closing && { connection: 'close' }),
        ...headers,
      });
      response.end(text);
    };
    try {
      if (closing)
        throw httpError(503, 'shutting_down', 'the server is stopping', { 'retry-after': '1' });
      const { body, tier } = await route(request, id, disconnected.signal);
      send(200, body, tier && { [TIER_HEADER]: tier });
    } catch (error) {
      const expected = error instanceof HttpError;
      if (!expected) notify(`Request ${id} failed: ${redact(messageOf(error))}`);
      const { status, body, headers } = expected
        ? error
        : httpError(500, 'internal_error', "see the server's output");
      send(status, body, { ...headers, [TIER_HEADER]: body.tier });
    }
  }

  const server = createServer(
    {
      // This covers stalled headers, and a body that keeps arriving after an error response.
      requestTimeout: 2 * receiveMs,
      connectionsCheckingInterval: Math.min(1000, receiveMs),
      keepAliveTimeout: KEEP_ALIVE_MS,
    },
    (request, response) => {
      const work = respond(request, response).finally(() => pending.delete(work));
      pending.add(work);
    },
  ).on('clientError', refuseConnection);
  server.maxConnections = MAX_CONNECTIONS;
  const url = await listen(server, address, port).catch((error: unknown) => {
    log?.close();
    throw error;
  });
  // These errors are temporary, such as running out of file descriptors.
  server.on('error', (error) => notify(`Cannot accept a connection: ${error.message}`));

  async function close(): Promise<void> {
    const closed = new Promise((resolve) => server.close(resolve));
    await Promise.all(pending);
    const linger = setTimeout(() => server.closeAllConnections(), LINGER_MS);
    await closed;
    clearTimeout(linger);
    log?.close();
  }
  return { url, close: () => (closing ??= close()) };
}

const CAUSES: Record<string, string> = {
  EADDRINUSE: 'it is in use',
  EACCES: 'permission is denied',
  EADDRNOTAVAIL: 'this machine has no such address',
};

/** Starts listening, and returns the URL with the port that was bound. */
export async function listen(server: Server, address: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, address), 'listening');
  } catch (error) {
    throw new InputError({
      message: `cannot listen on port ${port} of ${address}: ${CAUSES[codeOf(error) ?? ''] ?? messageOf(error)}`,
      hint: 'Choose another --port or --host. Port 0 takes a free one.',
    });
  }
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === 'IPv6' ? `[${bound.address}]` : bound.address}:${bound.port}`;
}

/** Answers a malformed or stalled request with a JSON error. Node's default reply has no body. */
function refuseConnection(fault: Error, socket: Duplex): void {
  const code = codeOf(fault);
  const { status, body } =
    code === 'ERR_HTTP_REQUEST_TIMEOUT'
      ? tooSlow()
      : code === 'HPE_HEADER_OVERFLOW'
        ? httpError(431, 'headers_too_large', 'the headers are too large')
        : httpError(400, 'invalid_http', 'the request is not valid HTTP/1.1');
  const text = JSON.stringify(body);
  const head = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}`,
    'content-type: application/json',
    `content-length: ${Buffer.byteLength(text)}`,
    'connection: close',
  ];
  if (socket.writable) socket.write(`${head.join('\r\n')}\r\n\r\n${text}`);
  socket.destroy();
}
