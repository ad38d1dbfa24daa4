import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { amendSpec, compareRun, loadGate, runSpec, verifyRun } from '../../src/index.js';
import { METHODS } from '../../src/run/migrate.js';
import { readRun } from '../../src/run/open-run.js';
import { untouchedBetween } from '../../src/run/reuse-decisions.js';
import { publishRun } from '../../src/workflows/publish/publish-run.js';
import { rebuildReport } from '../../src/workflows/report/rebuild-report.js';
import { folderWith } from '../helpers/folder.js';
import { failure } from '../helpers/study.js';

// Each folder was written by the version that introduced its format. If a test fails, fix the code.
const EARLIER = ['format-1', 'format-2'];
const FORMATS = [...EARLIER, 'format-3'];

function released(format) {
  const folder = folderWith();
  cpSync(fileURLToPath(new URL(`fixtures/${format}`, import.meta.url)), folder, {
    recursive: true,
  });
  const stored = JSON.parse(readFileSync(join(folder, 'run/summary.json'), 'utf8'));
  return { at: (name) => join(folder, name), folder, stored };
}

test.each(FORMATS)('%s: its run and its published bundle verify', async (format) => {
  const { at, folder } = released(format);
  await expect(verifyRun(at('run'))).resolves.toBeDefined();
  await expect(verifyRun(at(`site/${format}`), { data: folder })).resolves.toBeDefined();
});

test.each(FORMATS)(
  '%s: its lock still runs, to the same estimates and verdicts',
  async (format) => {
    const { at, stored } = released(format);
    const { summary } = await runSpec(at('spec.yaml'), { out: at('again') });
    expect(summary.lock).toBe(stored.lock);
    for (const name of ['recorded_accuracy', 'recorded_ece']) {
      const { estimate, n } = stored.measures[name];
      expect(summary.measures[name]).toMatchObject({ estimate: expect.closeTo(estimate, 9), n });
    }
    expect(summary.recorded).toBeUndefined();
    expect(summary.hypotheses.H1.verdict).toBe(stored.hypotheses.H1.verdict);
    expect(summary.history.number).toBe(stored.history.number + 1);
  },
);

test.each(FORMATS)('%s: its spec means what it meant', async (format) => {
  const { at } = released(format);
  await expect(amendSpec(at('spec.yaml'), { reason: 'None.' })).rejects.toThrow('nothing to amend');
});

test.each(FORMATS)(
  '%s: its gate gives the answers and the threshold of its run',
  async (format) => {
    const { at, stored } = released(format);

    const lines = (name) =>
      readFileSync(at(name), 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
    const texts = new Map(lines('rows.jsonl').map(({ id, text }) => [id, text]));
    const decisions = lines('run/decisions.jsonl').filter(
      ({ candidate, arm, split }) => candidate === 'words' && arm === 'base' && split === 'test',
    );
    expect(decisions.length).toBe(stored.dataset.rows.test);
    const gate = loadGate(at('gate'));
    expect(gate.policy.act).toBe(stored.gate.candidates.words.threshold);
    let acted = 0;
    for (const { item, answer } of decisions) {
      const decided = await gate.decide(texts.get(item));
      expect(decided.answer).toBe(answer);
      if (decided.tier === 'act') acted++;
    }
    await gate.close();
    expect(acted / decisions.length).toBe(stored.gate.candidates.words.coverage.estimate);
  },
);

test.each(FORMATS)('%s: an edit of its run or its bundle is caught', async (format) => {
  const { at, folder, stored } = released(format);
  const verdict = `"verdict": "${stored.hypotheses.H1.verdict}"`;
  const { estimate } = stored.measures.recorded_ece;
  const inRun = [
    ['summary.json', verdict, '"verdict": "INVALID"'],
    ['summary.json', String(estimate), '0.001'],
    ['summary.json', stored.hypotheses.H1.claim, 'It is perfect.'],
    ['summary.json', '"number": ', '"number": 1'],
    ['run.json', '"cores": ', '"cores": 1'],
    ['spec.lock.json', '"resamples": ', '"resamples": 1'],
    ['spec.ledger.jsonl', '"at":"2', '"at":"1'],
    ['spec.yaml', 'lower >', 'upper >'],
  ];
  const edits = [
    ...inRun.map((edit) => ['run', ...edit]),
    ['run', 'decisions.jsonl', '"latency_ms":', '"latency_ms":1'],
    ...[...inRun, ['report.md', '#', '##'], ['report.html', '<h1', '<h2']].map((edit) => [
      `site/${format}`,
      ...edit,
    ]),
  ];
  for (const [run, name, from, to] of edits) {
    const file = at(`${run}/${name}`);
    const before = readFileSync(file, 'utf8');
    expect(before, name).toContain(from);
    writeFileSync(file, before.replaceAll(from, to));
    const { exitCode } = await failure(verifyRun(at(run), { data: folder }));
    expect(exitCode, `${run}/${name}: ${to}`).toBe(3);
    writeFileSync(file, before);
  }
});

test.each(EARLIER)('%s: later commands keep the recorded summary', async (format) => {
  const { at, folder, stored } = released(format);
  const { warnings } = await compareRun(at('run'));
  expect(warnings[0]).toMatch(/^An earlier version recorded this run/);
  expect(warnings[0]).toContain(stored.gate.recommendation);
  const read = (name) => readFileSync(at(name), 'utf8');
  const before = read('run/summary.json');
  const { summary } = await rebuildReport(at('run'));
  expect(read('run/summary.json')).toBe(before);
  expect(JSON.parse(read('run/summary.current.json'))).toEqual(JSON.parse(JSON.stringify(summary)));
  expect(summary.recorded.verdicts.H1).toBe(stored.hypotheses.H1.verdict);
  expect(read('run/report.md')).toContain('An earlier version recorded this run.');
  const { checked, notes } = await verifyRun(at('run'));
  expect(String(checked)).toMatch(/byte for byte: report\.md/);
  expect(String(notes)).toContain('no hash of its summary');

  // The site's index also lists the bundle that the earlier version published.
  const published = await publishRun(at('run'), { to: at('site'), name: 'again' });
  expect(JSON.parse(read('site/again/summary.json')).measures).toEqual(stored.measures);
  await verifyRun(published.folder, { data: folder });
  expect(read('site/README.md').match(/^## /gm)).toHaveLength(2);

  await rebuildReport(at(`site/${format}`), { data: folder });
  await verifyRun(at(`site/${format}`), { data: folder });
});

test('an amendment asks again what an earlier version trained, or scored as an outage', async () => {
  const { at } = released('format-1');
  const run = await readRun(at('run'));
  run.lock.resolved.candidates.jev = { kind: 'systemone', model: 'm-1' };
  const call = { item: run.lock.splits.test.ids[0], arm: 'base' };
  const decisions = [
    { ...call, candidate: 'words', answer: 'a' },
    { ...call, candidate: 'jev', answer: 'a' },
    { ...call, candidate: 'jev', failure: 'refusal' },
    { ...call, candidate: 'jev', failure: 'error' },
  ];
  expect(decisions.map(untouchedBetween(run, run.lock))).toEqual([false, true, true, false]);
  const current = { ...run, record: { ...run.record, methods: METHODS } };
  expect(decisions.map(untouchedBetween(current, run.lock))).toEqual([true, true, true, true]);
});
