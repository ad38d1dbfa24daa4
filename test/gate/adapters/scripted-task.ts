import { gateExtension } from '../../../src/gate/adapters/pi.js';
import { seededRandom } from '../../../src/stats/random.js';

export const PROMPT = 'Follow the imports from the first module, and read the logs.';
export const CALLS = 34;

/**
 * An agent's reads, alternately of a module and of a log. A module names the one that is read 14
 * calls later, so it is needed after its batch is decided. A log is never used again.
 */
export function scriptedTask(seed) {
  const random = seededRandom(seed, 'task');
  const filler = (line) => `${line}\n`.repeat(60 + Math.floor(random() * 60));
  const pathAt = (at) => (at % 2 === 0 ? `src/part${seed}x${at}.ts` : `logs/run${seed}x${at}.log`);
  return Array.from({ length: CALLS }, (_, at) => ({
    id: `call_${seed}_${at}`,
    path: pathAt(at),
    text:
      at % 2 === 0
        ? `import "${pathAt(at + 14)}";`.padEnd(40) + filler('let some = one;')
        : filler('all is well, and nothing to see'),
  }));
}

/**
 * Each request adds 20 tokens and a quarter of its output's characters. Except for every fifth seed,
 * the cache expires before requests 12 and 22.
 */
export function piMessages(task, seed = 0) {
  let [timestamp, cached, prompt] = [Date.UTC(2026, 5, 1 + seed), 0, 2000];
  return [
    { role: 'user', content: [{ type: 'text', text: PROMPT }] },
    ...task.flatMap(({ id, path, text }, at) => {
      const pauses = seed % 5 > 0 && [12, 22].includes(at);
      timestamp += pauses ? 600_000 : 1000;
      const cacheRead = pauses ? 0 : cached;
      const usage = { input: 0, output: 20, cacheRead, cacheWrite: prompt - cacheRead };
      [cached, prompt] = [prompt, prompt + 20 + text.length / 4];
      const content = [{ type: 'toolCall', id, name: 'read', arguments: { path } }];
      return [
        { role: 'assistant', content, model: 'claude-opus-4-6', usage, timestamp },
        {
          role: 'toolResult',
          toolCallId: id,
          toolName: 'read',
          content: [{ type: 'text', text }],
          isError: false,
        },
      ];
    }),
  ];
}

export const piSession = (seed) => [
  { type: 'session', version: 3, id: `session-${seed}`, cwd: 'project' },
  ...piMessages(scriptedTask(seed), seed).map((message, at) => ({
    ...{ type: 'message', id: `e${at}`, parentId: at === 0 ? null : `e${at - 1}` },
    message,
  })),
];

/** Loads the pi extension into a stand-in for pi, and returns a function that sends it an event. */
export function loadExtension(options) {
  const handlers = {};
  gateExtension(options)({ on: (name, handler) => (handlers[name] = handler) });
  return (name, event = {}, session = 's') =>
    handlers[name]?.(event, { sessionManager: { getSessionId: () => session } });
}
