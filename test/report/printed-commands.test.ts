import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { lockSpec, publishRun, rebuildReport, runSpec, verifyRun } from '../../src/index.js';
import { prereg } from '../helpers/cli.js';
import { folderWith } from '../helpers/folder.js';
import { smallStudy, SPEC } from '../helpers/study.js';
import { tree } from '../workflows/publish/published.js';
import { typed } from './typed-command.js';

/** The commands that the page prints, and the first that its gate explorer shows. */
function commandsIn(folder) {
  const page = readFileSync(join(folder, 'report.html'), 'utf8');
  const printed = [...page.matchAll(/<pre><code>(prereg [^<]*)/g)].flatMap(([, text]) =>
    text.split('\n'),
  );
  const explored = [...page.matchAll(/"command":"([^"]*)"/g)].map(([, text]) => text);
  for (const command of printed)
    expect(readFileSync(join(folder, 'report.md'), 'utf8')).toContain(command);
  return [...printed, ...explored.slice(-1)];
}

/** Follows every link and types every command, then checks that the folder is unchanged and verifies. */
async function useAsPrinted(folder, data = undefined) {
  const before = tree(folder);
  for (const [, href] of before['report.html'].matchAll(/<a href="([^#"]+)"/g))
    expect(existsSync(join(folder, href)), href).toBe(true);
  const commands = commandsIn(folder);
  for (const command of commands) {
    const words = command.split(' ').map((word) => (word === 'DATA' ? data : word));
    // `run` starts a worker from dist/, so it needs a process of its own.
    if (words[1] !== 'run') await typed(folder, words);
    else expect(await prereg(folder, ...words.slice(1))).toMatchObject({ code: 0 });
  }
  // The demo keeps its spec in study/, whose ledger rightly lists the new run.
  const own = (files) => ({ ...files, 'study/demo.ledger.jsonl': undefined });
  expect(own(tree(folder))).toEqual(own(before));
  if (commands.length > 0) {
    const { checked } = await verifyRun(folder, { data });
    expect(checked.join('\n')).toMatch(/byte for byte: report.md, report.html/);
  }
  return commands.map((command) => command.split(' ')[1]).join(' ');
}

const ALL = 'verify inspect report run compare';

test("the demo prints at most 45 lines, and its report's commands work in its folder", async () => {
  const folder = folderWith();
  const { stdout, stderr } = await prereg(folder, 'demo');
  expect((stdout + stderr).trimEnd().split('\n').length).toBeLessThanOrEqual(45);
  expect(await useAsPrinted(join(folder, 'prereg-demo'))).toBe(ALL);
  await verifyRun(join(folder, 'prereg-demo-rerun'));
});

async function published(options, spec = SPEC, files = {}) {
  const study = smallStudy({ 'spec.yaml': `${spec}intervals: { resamples: 1000 }\n`, ...files });
  await lockSpec(study.spec);
  await runSpec(study.spec, { out: study.out });
  return {
    study,
    ...(await publishRun(study.out, { to: join(folderWith(), 'site'), ...options })),
  };
}

test('they work in a default bundle, for a reader who has only the data', async () => {
  const { study, folder } = await published({});
  const data = folderWith({
    'train.csv': study.read('train.csv'),
    'test.csv': study.read('test.csv'),
  });
  rmSync(study.folder, { recursive: true });
  expect(await useAsPrinted(folder, data)).toBe(`report ${ALL}`);
  expect(tree(join(folder, '../../with-texts'))['report.html']).toContain('"texts":');
  expect(tree(folder)['report.md']).toContain('`prereg compare . --data DATA`');
});

test('they work in a bundle with data, with nothing else', async () => {
  const { study, folder } = await published({ withData: true });
  rmSync(study.folder, { recursive: true });
  expect(await useAsPrinted(folder)).toBe(ALL);
});

test('no command is printed where it cannot work', async () => {
  const spec = SPEC.replace('{ kind: lexical }', '{ kind: module, path: own.mjs }');
  const { study, folder } = await published({ withData: true }, spec, {
    'own.mjs': "export default () => ({ topic: 'billing' });",
  });
  expect(commandsIn(folder).join()).not.toContain('prereg run');
  expect(tree(folder)['report.md']).toContain('the files of words were not published');
  expect(commandsIn(study.out).join()).toContain('prereg run');

  const summaryOnly = await publishRun(study.out, {
    to: join(study.folder, 'site'),
    summaryOnly: true,
  });
  expect(await useAsPrinted(summaryOnly.folder)).toBe('');
  const copy = await rebuildReport(study.out, { out: join(study.folder, 'copy') });
  expect(commandsIn(copy.folder)).toEqual([expect.stringMatching(/^prereg compare RUN /)]);
});
