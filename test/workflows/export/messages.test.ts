import { expect, test } from 'vitest';
import { prereg } from '../../helpers/cli.js';
import { FOLDS, gatedRun, OWN } from './gated-run.js';

test("under folds, export says that the figures and the replay are not the gate's own", async () => {
  const { root } = await gatedRun({ kind: 'lexical' }, FOLDS);
  const { stdout } = await prereg(root, 'export', 'run', '--uncertified');
  expect(stdout).toContain("The folds' models, not this gate, acted on");
  expect(stdout).toContain('This gate was not replayed. A twin');
  expect(stdout).toContain('It is uncertified');
});

test('export says how to try an approval gate as a hook', async () => {
  const point = { type: 'approval', shortcut: 'card' };
  const { root } = await gatedRun(OWN, { point, gate: { max_harm: 0.1 } });
  const { stdout } = await prereg(root, 'export', 'run', '--candidate', 'it', '--out', 'gate');
  expect(stdout).toMatch(/prereg hook claude-code gate .* --settings\n$/);
});
