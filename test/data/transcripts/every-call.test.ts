import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { harvestTrace } from '../../../src/workflows/harvest/trace/harvest-trace.js';
import { folderWith } from '../../helpers/folder.js';
import { readAll } from './helpers.js';
import { WRITERS } from './write-logs.js';

const IDS = {
  random: (at) => `call_${at}Kq8vTe4LxN`,
  constant: () => 'Qm4vTe8LxN0pWc7RbYh2KdSa9ZuGfJo',
  counter: (_, place) => `call_${place}`,
};
const count = (min) => fc.integer({ min, max: 5000 });
const reply = fc.record({
  usage: fc.record({ input: count(1), cached: count(0), output: count(2) }),
  commands: fc.array(fc.constantFrom('ls', 'npm test', `echo "a" 'b'`), { maxLength: 3 }),
  isCutShort: fc.boolean(),
});
/** Commands recur, ids may too, and the last call of a reply may have no output. */
const session = fc
  .tuple(
    fc.array(fc.array(reply, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 3 }),
    fc.constantFrom(...Object.values(IDS)),
  )
  .map(([turns, idOf]) => {
    let at = 0;
    return turns.map((replies) =>
      replies.map(({ usage, commands, isCutShort }) => ({
        usage,
        calls: commands.map((command, place) => ({
          id: idOf(++at, place),
          command,
          output: isCutShort && place === commands.length - 1 ? undefined : `out ${at}`,
        })),
      })),
    );
  })
  .filter((turns) => turns.flat().some(({ calls }) => calls.length > 0));
const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);

describe.each(Object.entries(WRITERS))('%s', (name, write) => {
  test('each call is a row or is counted as skipped, and each request is billed once', () =>
    fc.assert(
      fc.asyncProperty(session, async (turns) => {
        const [replies, text] = [turns.flat(), write(turns)];
        const calls = replies.flatMap((one) => one.calls);
        const folder = folderWith({ 'log.jsonl': text, 'copy/log.jsonl': text });

        const { read, events, requests } = await readAll(folder);
        expect(read).toMatchObject({
          tool_calls: calls.length,
          formats: { [name.split(',')[0]]: 2 },
        });
        const billed = replies.map(({ usage }) => usage);
        if (!name.includes('swe'))
          expect(
            requests.map(({ usage }) => ({
              input: usage.input,
              cached: usage.cache_read,
              output: usage.output,
            })),
          ).toEqual(billed);
        const outputs = calls
          .filter(({ output }) => output)
          .map(({ command, output }) => [command, output]);
        const paired = events.flatMap(({ type, id, text }, at) => {
          if (type !== 'output' || text === '') return [];
          const { args } = events
            .slice(0, at)
            .findLast((one) => one.type === 'call' && one.id === id);
          return [[args.command ?? args.cmd, text]];
        });
        expect(paired).toEqual(outputs);

        const commands = await harvestTrace([folder], { point: 'approval' });
        expect(commands.rows.map(({ state }) => state)).toEqual(
          calls.map(({ command }) => command),
        );
        expect(new Set(commands.rows.map(({ id }) => id)).size).toBe(calls.length);
        const { rows, skipped } = await harvestTrace([folder], { batch: 2, keep: 0 });
        const reasons = Object.entries(skipped.toRecord()).filter(([why]) =>
          /^(call|output):/.test(why),
        );
        expect(rows.length + sum(reasons.map(([, count]) => count))).toBe(calls.length);
      }),
      { seed: 26, numRuns: 20 },
    ));

  test('a value of the wrong type, wherever it is, is no crash', () => {
    const usage = { input: 1, cached: 1, output: 2 };
    const text = write([[{ usage, calls: [{ id: 'a', command: 'ls', output: 'out' }] }]]);
    const places = [...text.matchAll(/(?<="\w+": ?)(?:"(?:[^"\\]|\\.)*"|\d+)/g)];
    const wrong = ['null', '[null]', '{"toString":1}', '-1e99'];
    const logs = places.flatMap(({ 0: value, index }) =>
      wrong.map((one) => text.slice(0, index) + one + text.slice(index + value.length)),
    );
    const folder = folderWith(Object.fromEntries(logs.map((log, at) => [`${at}.jsonl`, log])));
    return readAll(folder).then(({ read, unread }) =>
      expect(read.files + unread.length).toBe(logs.length),
    );
  });
});
