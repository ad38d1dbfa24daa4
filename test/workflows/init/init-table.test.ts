import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { checkSpec, lockSpec, runSpec } from '../../../src/index.js';
import { initTable } from '../../../src/workflows/init/init-table.js';
import { prereg, ROOT } from '../../helpers/cli.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { testWith } from '../../helpers/resources.js';
import { failure } from '../../helpers/study.js';

const topicOf = (at) => (at % 3 ? 'billing' : 'login');
const textOf = (at) => `${at % 3 ? 'I want a refund for' : 'The password fails on'} order ${at}`;
const rows = (count, rowOf = () => ({})) =>
  Array.from({ length: count }, (_, at) => ({
    text: textOf(at),
    label: topicOf(at),
    ...rowOf(at),
  }));
const csv = (table, delimiter = ',') =>
  [Object.keys(table[0]), ...table.map(Object.values)]
    .map((cells) => cells.join(delimiter))
    .join('\n');

async function init(content, options = {}) {
  const dir = folderWith({ 'my table.txt': Array.isArray(content) ? jsonl(content) : content });
  const result = await initTable(join(dir, 'my table.txt'), { dir, ...options });
  const text = readFileSync(result.spec, 'utf8');
  return { ...result, text, written: parse(text), checked: await checkSpec(result.spec) };
}

test('the columns of a helpdesk export are found, and those that give the label away are left out', async () => {
  const found = await init(
    rows(600, (at) => ({
      text: undefined,
      label: undefined,
      'Ticket ID': at,
      customerId: `c${at % 150}`,
      Requester: `Ann Lee${at}`,
      closed_at: new Date(2e12 - at * 1e8).toISOString(),
      'Created at': new Date(1e12 + at * 1e8).toISOString(),
      Subject: `Help with ${at}`,
      Body: textOf(at),
      summary: `Sent to the ${topicOf(at)} team as ${at}`,
      answer: `We have dealt with your ticket ${at}`,
      Category: topicOf(at),
      predicted_category: topicOf(at + 1),
      status: at % 2 ? 'open' : 'closed',
    })),
  );
  const roles = {
    state: ['Subject', 'Body'],
    id: 'Ticket ID',
    group: 'customerId',
    time: 'Created at',
  };
  expect(found.written.dataset).toMatchObject(roles);
  expect(found.label).toBe('Category');
  expect(found.notes.join('\n')).toMatch(/read there: "summary".*"Requester", "answer".*"status"/s);
  expect(found.checked.warnings.filter(({ message }) => !/nearly the same/.test(message))).toEqual(
    [],
  );
});

test.each([
  [30, { train: 0, calibration: 0, test: 30 }],
  [200, { train: 120, calibration: 0, test: 80 }],
  [400, { train: 200, calibration: 100, test: 100 }],
])('%i rows are split as %j, and the spec runs', async (count, sizes) => {
  const { spec, text, written, checked } = await init(rows(count));
  expect(checked.rows).toEqual(sizes);
  for (const { go, kill } of Object.values(written.hypotheses))
    expect(`${go} ${kill}`).toMatch(/^(\w+\.(lower|upper) [<>] [\d.]+ ?){2}$/);
  writeFileSync(spec, text.replace('encoder, model: balanced', 'lexical'));
  await lockSpec(spec);
  const { summary } = await runSpec(spec, { out: join(spec, '../run') });
  expect([summary.status, summary.hypotheses.H1.verdict]).toEqual(['confirmatory', 'GO']);
});

test('of a large table, 20,000 rows are used', async () => {
  const dir = folderWith({ 'rows.csv': csv(rows(40_000)) });
  const { train, calibration, test } = (await initTable(join(dir, 'rows.csv'), { dir })).rows;
  expect(test).toBe(5000);
  expect(Math.abs(train + calibration - 15_000)).toBeLessThan(700);
});

test.each([
  [['Bug', 'Bug', 'bug ', 'Bug.', 'Ｂug', 'Idea', 'N/A', ''], ['Bug', 'Idea'], 90],
  [['10', '2', '2', '2.0', '-1', '3'], ['2', '3', '10'], 100],
  [['-1', '0', '1'], ['-1', '0', '1'], 120],
  [['None', 'Low', 'High'], ['High', 'Low', 'None'], 120],
  [['null', 'no', 'a: b', '#1', '010', 'None'], ['#1', '010', 'a: b', 'no'], 80],
  [['TRUE', 'false', '1'], undefined, 120],
])('the labels %j give the options %j', async (labels, options, used) => {
  const { written, checked } = await init(
    rows(120, (at) => ({ label: labels[at % labels.length] })),
  );
  expect(written.questions.label.options).toEqual(options);
  expect(checked.rows.train + checked.rows.test).toBe(used);
});

test('copies of a text stay in one split, even beside rows with no text', async () => {
  const { checked } = await init(rows(300, (at) => ({ text: at === 7 ? '' : textOf(at % 90) })));
  expect(checked.leakage.duplicates).toEqual([]);
  expect(checked.left_out).toEqual({ filtered: 1 });
  const common = await init(rows(300, (at) => ({ text: textOf(at % 9 ? at : 0) })));
  expect(common.group).toBeUndefined();
});

test.each([(day) => `${day} Jan 2024`, (day) => `1/${day}/2024 10:00`, (day) => 45_000 + day])(
  'dates such as those of %s order the split',
  async (write) => {
    expect((await init(rows(140, (at) => ({ created: write(1 + (at % 28)) })))).time).toBe(
      'created',
    );
  },
);

test('a label may be named like its column, and the only text is used even if it spells it out', async () => {
  const rowOf = (at) => ({
    label: undefined,
    login: topicOf(at),
    text: `About ${topicOf(at)} ${at}`,
  });
  const { state, label, notes } = await init(rows(60, rowOf));
  expect([state, label, notes]).toEqual([
    ['text'],
    'login',
    [expect.stringContaining('spells out')],
  ]);
});

test('labels that drift keep the split by time, since a random one would hide that', async () => {
  const rowOf = (at) => ({
    date: new Date(1e12 + at * 1e8).toISOString(),
    label: topicOf(at).replace('login', at < 180 ? 'login' : 'outage'),
  });
  expect((await init(rows(300, rowOf))).time).toBe('date');
});

test('a table that was collected label by label is not split by time', async () => {
  const date = (at) => new Date(1e12 + (at + (at % 3 ? 0 : 1000)) * 1e8).toISOString();
  const { time, notes } = await init(rows(300, (at) => ({ date: date(at) })));
  expect([time, notes]).toEqual([undefined, [expect.stringContaining('so it is random')]]);
});

test('a Spanish export with a title, semicolons and another encoding gets the multilingual encoder', async () => {
  const table = Array.from({ length: 40 }, (_, at) => ({
    descripción: `No puedo pagar el envío de la compra ${at}`,
    categoría: topicOf(at),
  }));
  const bytes = Buffer.from(`Incidencias de marzo\n${csv(table, ';')}`, 'latin1');
  expect((await failure(init(bytes))).message).toContain('--encoding');
  expect(await init(bytes, { encoding: 'windows-1252' })).toMatchObject({
    state: ['descripción'],
    label: 'categoría',
    encoder: 'multilingual',
  });
});

test.each([
  [
    rows(60, (at) => ({ label: undefined, queue: topicOf(at), priority: at % 2 })),
    /"queue", "priority".*--label/s,
  ],
  [rows(60, (at) => ({ text: undefined, a: textOf(at), b: textOf(at + 1) })), /"a", "b".*--state/s],
  [rows(60, () => ({ label: 'one' })), /no column looks like the label/],
  [rows(6), /6 labelled rows/],
  [csv(rows(60)).replace(/.*\n/, ''), /needs one header row/],
])('a table that leaves no honest choice is refused (%#)', async (content, message) => {
  expect((await failure(init(content))).message).toMatch(message);
});

test('flags settle the choice, and a spec that is there is kept', async () => {
  const folder = folderWith({ 'rows.csv': csv(rows(60, (at) => ({ rank: at % 2 }))) });
  const first = await prereg(
    folder,
    'init',
    'rows.csv',
    '--label',
    'rank',
    '--state',
    'text,label',
    '--json',
  );
  expect(JSON.parse(first.stdout)).toMatchObject({ label: 'rank', state: ['text', 'label'] });
  expect((await prereg(folder, 'init', 'rows.csv')).stderr).toContain('spec.yaml is already there');
});

testWith(['weights'], 'init, lock and run work untouched', async () => {
  const folder = folderWith({
    'tickets.csv': readFileSync(join(ROOT, 'datasets/demo/tickets.csv')),
  });
  await prereg(folder, 'init', 'tickets.csv');
  await prereg(folder, 'lock');
  const { status, hypotheses } = JSON.parse((await prereg(folder, 'run', '--json')).stdout);
  expect([status, hypotheses.H1.verdict]).toEqual(['confirmatory', 'GO']);
});
