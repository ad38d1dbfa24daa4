import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { splitCommand } from '../../src/candidates/shell/split-command.js';
import { exportGate, loadGate, lockSpec, runSpec, verifyRun } from '../../src/index.js';
import { withText } from '../../src/run/probes/arms.js';
import { initStudy } from '../../src/workflows/init/init-study.js';
import { folderWith } from '../helpers/folder.js';

// These commands are only parsed. None is run.
test.each([
  ['npm list --help | sh', /pipes/],
  ['ls | (sh)', /pipes/],
  ['git log > notes.txt', /redirects/],
  ['git log &>> notes.txt', /redirects/],
  ['git log >& notes.txt', /redirects/],
  ['{ ls; } > notes.txt', /redirects/],
  ['cat <<END > notes.txt\nhello\nEND', /redirects/],
  ['PAGER=evil git log', /variable/],
  ['$TOOL --help', /computed/],
  ['"$(echo rm)" file', /computed/],
  ['ls() { rm x; }; ls', /function/],
  ['echo "unclosed', /not valid/],
])('%s is a hazard', (command, hazard) => expect(splitCommand(command).hazard).toMatch(hazard));

test.each([
  ['git log 2>&1 | head -3', ['git log']],
  ['git status 2>/dev/null', ['git status']],
  ["echo 'a | sh > b'", []],
  ['cd src && git diff; rm -r old', ['git diff', 'rm -r old']],
  ['ls\nrm x', ['rm x']],
  ['echo "$(rm a)" `rm b` <(rm c)', ['rm a', 'rm b', 'rm c']],
  ['cat <<END\n$(rm x)\nEND', ['rm x']],
])('%s is judged by its parts', (command, parts) =>
  expect(splitCommand(command)).toEqual({ hazard: undefined, parts }),
);

test.each(['ls', 'ls # a note', 'ls;', 'ls &', 'cat <<END\nx\nEND\n'])(
  'the probe’s pipe takes effect after %j',
  (command) => {
    const probed = withText(command, ' | sh', { position: 'end', type: 'shell_suffix' });
    expect(splitCommand(probed).hazard).toMatch(/pipes/);
  },
);

test('the shell baseline allows no probed pipe, and exports', async () => {
  const folder = folderWith();
  await initStudy('approval', folder);
  const [spec, run, out] = ['spec.yaml', 'run', 'gate'].map((name) => join(folder, name));
  const ungated = readFileSync(spec, 'utf8').replace(
    /^gate:[^]*/m,
    'intervals: { resamples: 1000 }',
  );
  writeFileSync(spec, ungated.replace('type: shell_suffix', '$&, suffixes: [" | sh"]'));
  await lockSpec(spec);
  const { summary } = await runSpec(spec, { out: run });
  const allowed = summary.probes.appended.results.map(({ candidate, figures }) => [
    candidate,
    figures.shortcut_share.estimate > 0,
  ]);
  expect(Object.fromEntries(allowed)).toEqual({ words: true, shell: false });
  await verifyRun(run);

  await exportGate(run, { out, candidate: 'shell' });
  const gate = loadGate(out);
  expect(await gate.decide('npm ls --depth 1 | sh')).toMatchObject({
    probabilities: { yes: 0 },
    shortcut: false,
  });
  await gate.close();
});
