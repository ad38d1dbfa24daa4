import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lockSpec } from '../../src/index.js';
import { start } from '../helpers/cli.js';
import { smallStudy, SPEC } from '../helpers/study.js';

// BROKEN stands for a model that changed behind the same name. DIE ends the process at one row.
const ROUTER = `let calls = 0;
export default (text) => {
  if (process.env.DIE && ++calls === 20) process.exit(9);
  return { topic: !process.env.BROKEN && text.includes('password') ? 'login' : 'billing' };
};`;

async function study() {
  const { folder, spec } = smallStudy({
    'spec.yaml': SPEC.replace('kind: lexical', 'kind: module, path: router.mjs'),
    'router.mjs': ROUTER,
  });
  await lockSpec(spec);
  return {
    prereg: (command, env = {}) => start(command.split(' '), { cwd: folder, env }).done,
    folders: () => readdirSync(join(folder, 'results')).map((name) => `results/${name}`),
  };
}

test('without --out, a run resumes or starts anew, and never returns a finished one', async () => {
  const { prereg, folders } = await study();
  expect((await prereg('run --require go')).code).toBe(0);
  expect((await prereg('run', { BROKEN: '1', DIE: '1' })).code).toBe(9);
  expect((await prereg('run --require go', { BROKEN: '1' })).code).toBe(5);
  const [first] = folders();
  expect(folders()).toEqual([first, `${first}-2`]);
  expect((await prereg('run --stop --reason late')).stderr).toContain(`${first}-2 is already`);
});

test('shards start anew too, and old ones are not merged into a new run', async () => {
  const { prereg, folders } = await study();
  await prereg('run --shard 1/1');
  const [shard] = folders();
  expect((await prereg(`merge ${shard} --require go`)).code).toBe(0);
  await prereg('run --shard 1/1', { BROKEN: '1' });
  expect((await prereg(`merge ${shard} --require go`)).code).toBe(2);
  expect((await prereg(`merge ${shard}-2 --require go`)).code).toBe(5);
});
