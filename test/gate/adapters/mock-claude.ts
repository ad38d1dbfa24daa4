import { createHash } from 'node:crypto';

export const MODEL = 'claude-fable-5-1';
export const CHEAP = 'claude-haiku-4-5';
/** USD per million tokens, as Anthropic lists them for MODEL's family. */
export const PRICE = { input: 10, cache_write: 12.5, cached_input: 1, output: 50 };

const [LIFETIME_MS, LOOKBACK, PAUSE_MS] = [300_000, 20, 600_000];
const asBlocks = (content = []) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;
export const textOf = (content) =>
  asBlocks(content)
    .map(({ text }) => text)
    .join('');
export const blocksOf = ({ messages }) =>
  messages.flatMap(({ role, content }) => asBlocks(content).map((block) => ({ role, ...block })));
export const resultsOf = (body) => blocksOf(body).filter(({ type }) => type === 'tool_result');

/** What the model reads of a block. The same content may be spelt in several ways. */
const readOf = (block) =>
  block.thinking ??
  block.text ??
  (block.type === 'tool_result'
    ? textOf(block.content)
    : JSON.stringify(block.input ?? block.name));
const tokensOf = (block) => 8 + Math.ceil(readOf(block).length / 3);

/**
 * Anthropic's Messages API, for a model that makes the task's next call, and thinks before every fifth. It bills by a prefix cache
 * with breakpoints, a lookback and a lifetime, and rejects reasoning whose prefix has changed.
 * After a call that has `pause`, ten minutes pass, and `setClock` tells the harness so.
 */
export function mockClaude(task, setClock) {
  const cache = new Map();
  const account = { usd: 0, rejected: 0 };
  let now = 0;
  const answer = (response, { body }) => {
    const head = [...(body.tools ?? []), ...asBlocks(body.system)];
    const blocks = [...head, ...blocksOf(body)];
    const hash = createHash('sha256');
    const prefixes = blocks.map((block) =>
      hash
        .update(`${readOf(block)}\0`)
        .copy()
        .digest('hex'),
    );
    if (blocks.some(({ signature }, at) => signature && signature !== prefixes[at - 1])) {
      account.rejected++;
      const error = { type: 'invalid_request_error', message: 'The block is bound elsewhere' };
      response.writeHead(400, { 'content-type': 'application/json' });
      return response.end(JSON.stringify({ type: 'error', error }));
    }
    const tokensTo = (end) => blocks.slice(0, end + 1).reduce((sum, it) => sum + tokensOf(it), 0);
    const breakpoints = blocks.flatMap(({ cache_control }, at) => (cache_control ? at : []));
    const isCached = (at) => now - cache.get(body.model + prefixes[at]) <= LIFETIME_MS;
    const hit = blocks.findLastIndex(
      (_, at) => isCached(at) && breakpoints.some((one) => at <= one && one - at <= LOOKBACK),
    );
    for (const at of [hit, ...breakpoints]) cache.set(body.model + prefixes[at], now);

    const results = resultsOf(body);
    const next = task[results.length];
    const input = next && (next.argsFrom?.(results) ?? next.args ?? { path: next.path });
    const content = [
      ...(results.length % 5 === 0
        ? [{ type: 'thinking', thinking: 'Next.', signature: prefixes.at(-1) }]
        : []),
      next
        ? { type: 'tool_use', id: next.id, name: next.tool ?? 'read', input }
        : { type: 'text', text: 'Finished.' },
    ];
    const [read, cached] = [tokensTo(hit), tokensTo(Math.max(hit, ...breakpoints))];
    const usage = {
      input_tokens: tokensTo(blocks.length) - cached,
      cache_creation_input_tokens: cached - read,
      cache_read_input_tokens: read,
      output_tokens: content.reduce((sum, block) => sum + tokensOf(block), 0),
    };
    const rates = Object.values(PRICE);
    Object.values(usage).forEach((tokens, at) => (account.usd += (tokens * rates[at]) / 1e6));
    if (next?.pause) setClock((now += PAUSE_MS));
    const stop_reason = next ? 'tool_use' : 'end_turn';
    const id = `msg_${prefixes.at(-1).slice(0, 20)}`;
    const message = { id, type: 'message', role: 'assistant', model: body.model, usage };
    if (body.stream) return stream(response, message, content, stop_reason);
    response.writeHead(200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ ...message, content, stop_reason }));
  };
  return { answer, account };
}

function stream(response, message, content, stop_reason) {
  const send = (type, data) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: { ...message, content: [] } });
  content.forEach(({ thinking, signature, input, text, ...block }, index) => {
    send('content_block_start', { index, content_block: block });
    const deltas = [
      thinking && { type: 'thinking_delta', thinking },
      signature && { type: 'signature_delta', signature },
      input && { type: 'input_json_delta', partial_json: JSON.stringify(input) },
      text && { type: 'text_delta', text },
    ];
    for (const delta of deltas.filter(Boolean)) send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  });
  send('message_delta', { delta: { stop_reason }, usage: message.usage });
  send('message_stop', {});
  response.end();
}
