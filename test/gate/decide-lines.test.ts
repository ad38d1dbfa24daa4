import { once } from 'node:events';
import { expect, test } from 'vitest';
import { start } from '../helpers/cli.js';
import { FIXTURE_GATE, node, parseLines, PREREG } from './helpers.js';

const LINE = '{"id":"a","state":"my invoice"}\n';

test('a line that is too long or too deep escalates, and the next is answered', () => {
  const long = `{"state":"${'a'.repeat(17 * 2 ** 20)}"}\n`;
  const deep = `{"state":${'['.repeat(6000)}${']'.repeat(6000)}}\n`;
  const { code, stdout, stderr } = node([PREREG, 'decide', FIXTURE_GATE], long + deep + LINE);
  expect(parseLines(stdout)).toMatchObject([
    { tier: 'escalate', reason: expect.stringContaining('limit of 16 MB') },
    { tier: 'escalate', reason: expect.stringContaining('nested over 100') },
    { id: 'a', answer: 'billing' },
  ]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^error: line 1: /)]);
});

test('it ends quietly when its reader leaves, although its input stays open', async () => {
  const { child, done } = start(['decide', FIXTURE_GATE], { cwd: '.' });
  child.stdin.write(LINE);
  await once(child.stdout, 'data');
  await once(child.stdout.destroy(), 'close');
  child.stdin.write(LINE);
  expect(await done).toMatchObject({ code: 0, stderr: '' });
});
