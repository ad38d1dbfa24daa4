import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runSpec } from '../../../src/index.js';
import { harvestLog } from '../../../src/workflows/harvest/log/harvest-log.js';
import { writeHarvest } from '../../../src/workflows/harvest/write-harvest.js';
import { folderWith, jsonl } from '../../helpers/folder.js';

// Expected counts follow from the rows that are written here.
const decision = (id, more = {}) => ({
  id,
  state: { task: `task ${id}` },
  answer: 'cheap',
  tier: 'act',
  ...more,
});
const map = 'success=cheap,failure=strong';

function harvest(decisions, outcomes, options = {}) {
  const folder = folderWith({ 'log.jsonl': jsonl(decisions), 'ci.csv': `id,label\n${outcomes}` });
  return harvestLog(join(folder, 'log.jsonl'), { outcomes: join(folder, 'ci.csv'), ...options });
}

test('joins by key, and counts what it cannot join', async () => {
  const { rows, skipped, warnings } = await harvest(
    [decision(1), decision(1), decision(2), decision(3, { tier: 'ask' }), decision(4)],
    '1,success\n1,success\n2,success\n2,failure\n4,cancelled\n9,failure',
    { map },
  );
  expect(rows.map((row) => [row.id, row.label])).toEqual([['1', 'cheap']]);
  expect(skipped.toRecord()).toEqual({
    'decision: its outcomes conflict': 1,
    'decision: no outcome': 2,
    'decision: repeats another': 1,
    'outcome: not in --map': 1,
    'outcome: of no decision': 1,
    'outcome: repeats another': 1,
  });
  expect(warnings[0]).toMatch(/1 of 3 decisions in tier act, 0 of 1 .* biased sample/);
});

test.each([
  [[decision(1), decision(1, { answer: 'strong' })], { map }, 'the same id'],
  [[decision(1)], {}, 'none of the logged answers'],
  [[decision(1, { answer: 'Cheap' })], { map }, 'differ only in case'],
  [[decision(1)], { map: 'success' }, 'cannot read "success"'],
  [[decision(1)], { answer: 'anser' }, 'Did you mean "answer"'],
  [[decision(1, { question: 'a' }), decision(2, { question: 'b' })], {}, '--question'],
])('refuses case %#', (decisions, options, message) =>
  expect(harvest(decisions, '1,success', options)).rejects.toThrow(message),
);

test('a day in any spelling is kept, and a missing one is pointed out', async () => {
  const times = ['31.03.2024 14:05', '2024-03-31 14:05:00+00', 'soon'];
  const { rows, warnings } = await harvest(
    times.map((time, id) => decision(id, { time })),
    '0,success\n1,success\n2,failure',
    { map },
  );
  expect(rows.map((row) => row.created_at)).toEqual([times[0], times[1], undefined]);
  expect(warnings[1]).toContain('1 of 3 decisions have no time');
});

test('its spec scores the logged answers, with a missing one as a miss', async () => {
  const ids = Array.from({ length: 20 }, (_, at) => at);
  const harvested = await harvest(
    ids.map((id) => decision(id, { said: { route: id < 2 ? null : 'cheap' } })),
    ids.map((id) => `${id},${id < 15 ? 'success' : 'failure'}`).join('\n'),
    { map, answer: 'said.route' },
  );
  const out = folderWith();
  const { spec, problems } = await writeHarvest(harvested, out);
  expect(problems).toEqual([]);
  const { summary } = await runSpec(spec, { explore: true, on: 'test', out: join(out, 'run') });
  expect(summary.measures.logged_gain.estimate).toBeCloseTo(13 / 20 - 15 / 20);
});

test('a log of bare states gives unlabelled rows and a spec with splits', async () => {
  const folder = folderWith({ 'log.csv': 'text\nfirst\nsecond\n' });
  const harvested = await harvestLog(join(folder, 'log.csv'), { state: 'text', options: 'b,a' });
  expect(harvested.rows).toMatchObject([
    { id: '1', state: 'first', label: null },
    { id: '2', state: 'second', label: null },
  ]);
  const { counts, spec } = await writeHarvest(harvested, folderWith());
  expect(counts).toMatchObject({ labels: {}, unlabelled: 2 });
  expect(readFileSync(spec, 'utf8')).toMatch(/split: [^]*options: \["a", "b"\]/);
  expect(readFileSync(spec, 'utf8')).not.toContain('recorded');
});

test("a gate's log supplies its own outcomes, despite a broken line and a resumed session", async () => {
  const lines = [
    decision('a', { label: null, latency_ms: 1 }),
    decision('a', { label: null, latency_ms: 2 }),
    decision('b', { label: null }),
    { id: 'a', outcome: 'prompted' },
    { id: 'a', outcome: 'failed', label: 'strong' },
  ];
  const text = `${jsonl(lines.map((line) => ({ format: 1, ...line })))}\n{"format":1,"id":"c`;
  const file = join(folderWith({ 'log.jsonl': text }), 'log.jsonl');
  const { rows, skipped } = await harvestLog(file, { options: 'cheap,strong' });
  expect(rows.map((row) => [row.id, row.label])).toEqual([['a', 'strong']]);
  expect(skipped.toRecord()).toEqual({
    'decision: no outcome': 1,
    'decision: repeats another': 1,
    'line: not valid JSON': 1,
  });
  const all = await harvestLog(file, { options: 'cheap,strong', keepUnlabelled: true });
  expect(all.rows.map((row) => row.label)).toEqual(['strong', null]);
});

test("with several state columns, an outcome line of a gate's log is no decision", async () => {
  const lines = [
    { id: 'a', state: { task: 'fix', tool: 'read', other: 1 }, answer: 'no' },
    { id: 'a', outcome: 'needed', label: 'yes' },
  ];
  const log = join(folderWith({ 'log.jsonl': jsonl(lines) }), 'log.jsonl');
  const { rows } = await harvestLog(log, { state: 'state.task,state.tool' });
  expect(rows).toMatchObject([
    { id: 'a', state: { 'state.task': 'fix', 'state.tool': 'read' }, label: 'yes' },
  ]);
});

test('a long integer key inside a cell of JSON keeps every digit', async () => {
  // Both keys round to the same double.
  const folder = folderWith({
    'log.csv':
      'id,state,meta\na,one,"{""run"":1234567890123456701}"\nb,two,"{""run"":1234567890123456702}"\n',
    'ci.csv': 'run,label\n1234567890123456701,yes\n1234567890123456702,no\n',
  });
  const options = { outcomes: join(folder, 'ci.csv'), key: 'meta.run', outcomeKey: 'run' };
  const { rows } = await harvestLog(join(folder, 'log.csv'), options);
  expect(rows.map(({ group, label }) => [group, label])).toEqual([
    ['1234567890123456701', 'yes'],
    ['1234567890123456702', 'no'],
  ]);
});

test('a success labels only the answer that was acted on', async () => {
  const decisions = [
    ...[decision(1), decision(2), decision(3, { answer: 'strong' })],
    ...[decision(4, { answer: 'strong' }), decision(5, { tier: 'escalate' })],
  ];
  const labels = async (options, [good, bad] = ['success', 'failure']) => {
    const outcomes = `1,${good}\n2,${bad}\n3,${good}\n4,${bad}\n5,${good}`;
    const { rows, warnings } = await harvest(decisions, outcomes, options);
    return [rows.map(({ label }) => label), warnings.join().match(/left \d+ decisions/)?.[0]];
  };
  const partial = [['cheap', 'strong', null, 'strong', null], 'left 2 decisions'];
  expect(await labels({ map })).toEqual(partial);
  expect(await labels({ map: 'pass=cheap,fail=strong' }, ['pass', 'fail'])).toEqual(partial);
  const whole = [['cheap', 'strong', 'cheap', 'strong', 'cheap'], undefined];
  expect(await labels({ map, anyAnswer: true })).toEqual(whole);
  expect(await labels({ map: 'easy=cheap,hard=strong' }, ['easy', 'hard'])).toEqual(whole);
});

test('an outcome finds its key after a spreadsheet has dropped the zeros', async () => {
  const { rows } = await harvest([decision('007'), decision('010')], '7,cheap\n10,strong');
  expect(rows.map(({ id, label }) => `${id} ${label}`)).toEqual(['007 cheap', '010 strong']);
});

test('columns named answer and question may be about something else', async () => {
  const prose =
    'Janet sells sixteen minus three minus four eggs a day, and earns two dollars for each.';
  const rows = (answer) => [1, 2].map((id) => decision(id, { answer, question: prose + id }));
  const { answers, question, warnings } = await harvest(rows(prose), '1,easy\n2,hard');
  expect([answers, question.options]).toEqual([undefined, ['easy', 'hard']]);
  expect(warnings.join()).toContain('"answer" holds long texts');

  const short = rows(prose.slice(0, 60));
  await expect(harvest(short, '1,easy')).rejects.toThrow(/\("Janet sells sixteen minu…"\)/);
  expect((await harvest(short, '1,easy', { ignoreAnswer: true })).rows).toHaveLength(1);
});

test("a gate's log is read whatever its line ends", async () => {
  const text = jsonl([1, 2].map((id) => ({ format: 1, ...decision(id) })));
  const file = join(folderWith({ log: text.replaceAll('\n', '\r') }), 'log');
  expect((await harvestLog(file)).rows).toHaveLength(2);
});

test('a line over a limit is counted, and the rest of the log is read', async () => {
  const deep = `{"id":"x","state":${'['.repeat(6000)}${']'.repeat(6000)}}\n`;
  const long = `{"id":"y","state":"${'a'.repeat(17 * 2 ** 20)}"}\n`;
  const file = join(folderWith({ log: deep + long + jsonl([decision(1)]) }), 'log');
  const { rows, skipped } = await harvestLog(file);
  expect([rows.length, skipped.toRecord()]).toEqual([
    1,
    { 'line: nested deeper than the limit of 100 levels': 1, 'line: over the limit of 16 MB': 1 },
  ]);
});
