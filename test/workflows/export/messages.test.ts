import { join } from 'node:path';
import { expect, test } from 'vitest';
import { handleHookEvent } from '../../../src/gate/hooks/handle-event.js';
import { HARNESSES } from '../../../src/gate/hooks/harnesses.js';
import { installNotes } from '../../../src/gate/hooks/settings.js';
import { loadGate } from '../../../src/index.js';
import { prereg } from '../../helpers/cli.js';
import { gatedRun, OWN } from './gated-run.js';

const event = (command) => ({
  hook_event_name: 'PreToolUse',
  tool_name: 'Bash',
  tool_input: { command },
});

test("under folds, export says that the figures and the replay are not the gate's own", async () => {
  const none = { train: undefined, calibration: undefined, test: undefined };
  const dataset = { ...none, file: 'all.csv', folds: 3 };
  // Equal texts share a fold, so each row needs a text of its own.
  const rows = Array.from({ length: 300 }, (_, at) => {
    const topic = at % 2 ? 'card' : 'loan';
    return `r${at},${topic} ticket${at},${topic}\n`;
  });
  const files = { 'study/all.csv': `id,text,topic\n${rows.join('')}` };
  const { root } = await gatedRun({ kind: 'lexical' }, { dataset, files });
  const { stdout, stderr } = await prereg(root, 'export', 'run');
  expect(stdout).toContain("The folds' models, not this gate, acted on");
  expect(stdout).toContain('This gate was not replayed. A twin');
  expect(stderr).toContain('not certified for the final model');
});

test.each([
  [0.001, false],
  [0.1, true],
])('under max_harm %s, the stated shares are those of the hook', async (max_harm, qualifies) => {
  const point = { type: 'approval', shortcut: 'card' };
  const { root, testRows } = await gatedRun(OWN, { point, gate: { max_harm } });
  const { stdout } = await prereg(root, 'export', 'run', '--candidate', 'it', '--out', 'gate');
  expect(stdout).toMatch(/prereg hook claude-code gate .* --settings\n$/);
  const gate = await loadGate(join(root, 'gate'));
  for (const harness of Object.values(HARNESSES)) {
    const replies = await Promise.all(
      testRows().map(({ text }) => handleHookEvent(gate, event(text), { harness })),
    );
    const share = (replies.filter(Boolean).length * 2.5).toFixed(1);
    const notes = installNotes(gate, harness).join('\n');
    expect(notes).toContain(` ${share}% of the study's 40 test commands`);
    expect(notes.includes('did not qualify')).toBe(!qualifies);
    expect(notes.includes('no threshold is certified, so the hook')).toBe(!qualifies);
  }
  expect(gate.evidence.guarantee.holds).toBe(qualifies);
  await gate.close();
});
