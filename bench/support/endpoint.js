import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { seededRandom } from '../../dist/stats/random.js';

const PROMPT_END = 'Item:\n';

/**
 * A chat endpoint on loopback that answers at once, and rightly for about four items in five.
 * As a proxy it refuses everything, which holds a peer to loopback.
 */
export async function instantEndpoint(rows) {
  const random = seededRandom(0, 'endpoint');
  const replies = new Map(
    rows.map(({ text, label }) => {
      const confidence = Math.round(60 + 40 * random()) / 100;
      const answer = random() < confidence ? label : rows[Math.floor(random() * rows.length)].label;
      return [text.trim(), JSON.stringify({ intent: { answer, confidence } })];
    }),
  );
  const seen = { calls: 0, request: undefined };
  const server = createServer(async (request, response) => {
    if (request.url !== '/v1/chat/completions') return response.writeHead(403).end();
    seen.request = await json(request);
    seen.calls++;
    const { model, messages } = seen.request;
    const content = replies.get(messages[0].content.split(PROMPT_END).at(-1).trim());
    response.setHeader('content-type', 'application/json');
    response.end(
      JSON.stringify({
        model,
        choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }],
        usage: { prompt_tokens: 600, completion_tokens: 20, total_tokens: 620 },
      }),
    );
  });
  server.on('connect', (_, socket) =>
    socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n'),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    seen,
    /** The last request's prompt, up to its item. */
    promptStart: () => seen.request.messages[0].content.split(PROMPT_END)[0] + PROMPT_END,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
