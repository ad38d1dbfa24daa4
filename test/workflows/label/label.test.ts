import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { labellerScreen } from '../../../src/cli/labeller/ask-in-terminal.js';
import { Labeller } from '../../../src/cli/labeller/labeller.js';
import { labelSpec } from '../../../src/workflows/label/label-spec.js';
import { openPool } from '../../../src/workflows/label/open-pool.js';
import { lockSpec } from '../../../src/workflows/lock/lock-spec.js';
import { publishRun } from '../../../src/workflows/publish/publish-run.js';
import { runSpec } from '../../../src/workflows/run/run-spec.js';
import { openStudy } from '../../../src/workflows/study/open-study.js';
import { verifyRun } from '../../../src/workflows/verify/verify-run.js';
import { jsonl } from '../../helpers/folder.js';
import { failure } from '../../helpers/study.js';
import { fillSheet, logRows, readSheet, truth, unlabelledStudy } from './unlabelled-study.js';

let sheets = 0;
async function take(study, options) {
  const sheet = join(study.folder, `sheet-${++sheets}.csv`);
  await labelSpec(study.spec, { ...options, sheet });
  return sheet;
}
async function labelSome(study, options, importing = {}) {
  const sheet = await take(study, options);
  const rows = fillSheet(sheet);
  await labelSpec(study.spec, { import: sheet, ...importing });
  return rows;
}
const open = (study) => openStudy(study.spec, () => {});
const ids = (rows) => rows.map(({ id }) => id).sort();
const inSplit = (rows, name) => rows.filter(({ split }) => split === name);

test('a sheet goes out and comes back, and the lock, report and bundle know its source', async () => {
  const study = unlabelledStudy({ dataset: { group: 'user' } });
  const before = study.read('rows.jsonl');
  const sheet = await take(study, { take: 24 });
  expect(Object.keys(readSheet(sheet)[0])).toEqual(['id', 'split', 'text', 'label']);
  const rows = fillSheet(sheet, ({ text }) => ({ label: ` ${truth(text).toUpperCase()}` }));
  expect((await labelSpec(study.spec, { import: sheet })).added).toBe(24);
  expect((await labelSpec(study.spec, { import: sheet })).added).toBe(0);
  expect(study.read('rows.jsonl')).toBe(before);
  const groups = (name) =>
    new Set(inSplit(rows, name).map(({ id }) => Math.floor(id.slice(1) / 3)));
  expect(groups('test').size).toBe(4);
  expect([...groups('train')].filter((group) => groups('test').has(group))).toEqual([]);

  await lockSpec(study.spec);
  const { splits, resolved } = JSON.parse(study.read('spec.lock.json'));
  expect(splits.test.ids.toSorted()).toEqual(ids(inSplit(rows, 'test')));
  expect(resolved.dataset.label_sources).toEqual([
    { split: 'train', source: 'sheet', selection: 'coverage', rows: 12 },
    { split: 'test', source: 'sheet', selection: 'random', rows: 12 },
  ]);
  await runSpec(study.spec, study);
  expect(study.read('out/report.md')).toContain('12 imported from a sheet, drawn at random');
  await publishRun(study.out, { to: join(study.folder, 'site'), withData: true });
  await verifyRun(join(study.folder, 'site', 'unlabelled'));

  study.edit('spec.labels.jsonl', '"label":"billing"', '"label":"login"');
  expect((await failure(runSpec(study.spec, study))).message).toMatch(
    /the row "r\d+" of the \w+ split changed/,
  );
});

test('training rows cover rare topics, and later ones are chosen by uncertainty', async () => {
  const study = unlabelledStudy({ rows: logRows(400) });
  // Ten random rows would hold both rare topics about one time in seven.
  const first = await labelSome(study, { take: 10, split: 'train' });
  expect(new Set(first.map(({ label }) => label)).size).toBe(3);
  await labelSome(study, { take: 40, split: 'train' });
  const last = await labelSome(study, { take: 5, split: 'train' });
  const picks = study.read('spec.labels.jsonl').match(/"selection":"uncertainty"/g);
  expect(picks).toHaveLength(last.length);
});

test('coverage picks one row from each clear cluster, and a later batch fills the gaps', async () => {
  const words = ['apple', 'brick', 'cloud', 'dwarf', 'fjord', 'glyph', 'mouse', 'night'];
  const rows = Array.from({ length: 320 }, (_, at) => ({ id: at, text: words[at % 8] }));
  const study = unlabelledStudy({ rows });
  const texts = async (count) =>
    readSheet(await take(study, { take: count, split: 'train' })).map(({ text }) => text);
  expect(new Set(await texts(5)).size).toBe(5);
  // The five rows that are still waiting come first.
  expect((await texts(8)).sort()).toEqual(words);
});

test('uncertainty picks the rows that mix two topics', async () => {
  const mixed = Array.from({ length: 20 }, (_, at) => ({
    id: `m${at}`,
    text: 'invoice refund locked reset',
  }));
  const clear = Array.from({ length: 400 }, (_, at) => ({
    id: at,
    text: at % 2 ? 'invoice refund charge' : 'password locked reset',
    label: at < 200 ? ['login', 'billing'][at % 2] : null,
  }));
  const study = unlabelledStudy({
    rows: [...mixed, ...clear],
    dataset: { split: { train: 0.9, test: 0.1 } },
  });
  const [first] = readSheet(await take(study, { take: 1, split: 'train' }));
  expect(first.text).toBe(mixed[0].text);
});

test('test rows are the same random sample in one batch or two, whatever the texts', async () => {
  const [one, two] = [
    unlabelledStudy(),
    unlabelledStudy({
      rows: logRows(120).map((row) => ({ ...row, text: 'invoice refund charge' })),
    }),
  ];
  const together = await labelSome(one, { take: 20, split: 'test' });
  const apart = [
    ...(await labelSome(two, { take: 8, split: 'test' })),
    ...(await labelSome(two, { take: 12, split: 'test' })),
  ];
  expect(ids(apart)).toEqual(ids(together));
});

test('a model labels only training rows, resumes after the cap, and stays out of test', async () => {
  const study = unlabelledStudy();
  const calls = join(study.folder, 'calls');
  vi.stubEnv('TEACHER_CALLS', calls);
  const byPerson = await labelSome(study, { take: 20 });
  const paused = await failure(labelSpec(study.spec, { by: 'teacher', maxCost: 0.01 }));
  expect(paused.exitCode).toBe(4);
  expect((await labelSpec(study.spec)).splits.train.model_labelled).toBe(10);
  const notes = [];
  const { splits } = await labelSpec(study.spec, {
    by: 'teacher',
    notify: (note) => notes.push(note),
  });
  expect(notes.join()).toContain('terms may forbid');
  expect(splits).toMatchObject({
    train: { labelled: 10, model_labelled: 50 },
    test: { labelled: 10, model_labelled: 0 },
  });
  expect(readFileSync(calls, 'utf8').trim().split('\n')).toHaveLength(50);

  study.edit('spec.yaml', '"seed":1', '"seed":2');
  study.write('rows.jsonl', jsonl(logRows(200).reverse()));
  const { items, spec } = (await open(study)).study;
  expect(ids(items.test)).toEqual(ids(inSplit(byPerson, 'test')));
  expect(spec.dataset.label_sources).toContainEqual({
    split: 'train',
    source: 'model',
    model: 'teacher',
    selection: 'remaining',
    rows: 50,
  });
  study.edit('spec.yaml', /"split":\{.*?\}/, '"folds":2');
  expect((await failure(open(study))).message).toMatch(
    /picked for the train split, but the spec now puts it in test/,
  );
});

test('test labels from a model, and drawn rows with no label, are warned about', async () => {
  const study = unlabelledStudy();
  await labelSome(study, { take: 8 }, { fromModel: 'big' });
  await take(study, { take: 3, split: 'test' });
  const text = (await open(study)).warnings.map(({ message }) => message).join();
  expect(text).toContain('big labelled 4 test rows');
  expect(text).toContain('no label for 3 rows drawn for test');
});

test('a faulty sheet adds nothing, and an existing sheet is not replaced', async () => {
  const study = unlabelledStudy();
  const sheet = await take(study, { take: 6 });
  const [log, rows] = [study.read('spec.labels.jsonl'), readSheet(sheet)];
  const faults = [{ label: 'biling' }, { id: 'r999' }, { text: rows[0].text }];
  fillSheet(sheet, (_, at) => ({ label: 'login', ...faults[at] }));
  const { message } = await failure(labelSpec(study.spec, { import: sheet }));
  expect(message).toMatch(
    /:2: the label "biling"[^]*:3: .* no row with the id "r999"[^]*:4: .* but the text of row/,
  );
  expect(study.read('spec.labels.jsonl')).toBe(log);
  expect((await failure(labelSpec(study.spec, { take: 1, sheet }))).message).toMatch(
    /already exists/,
  );
});

test('formulas stay text, and ids survive a spreadsheet', async () => {
  const rows = ['007', '-1', '=A1', '08'].map((id) => ({ id, text: `=HYPERLINK("${id}")` }));
  const study = unlabelledStudy({ rows });
  const sheet = await take(study, { take: 4 });
  expect(readSheet(sheet).every(({ text }) => text.startsWith("'="))).toBe(true);
  fillSheet(sheet, ({ id }) => ({ id: id.replace(/^0+/, ''), label: 'login' }));
  await labelSpec(study.spec, { import: sheet });
  const { train, test: tested } = (await open(study)).study.items;
  expect(ids([...train, ...tested])).toEqual(ids(rows));
});

test('without ids, appended rows keep the labels and moved rows are refused', async () => {
  const study = unlabelledStudy({ dataset: { id: undefined } });
  await labelSome(study, { take: 10 });
  study.write('rows.jsonl', jsonl(logRows(150)));
  const { items } = (await open(study)).study;
  expect(items.test.map(({ labels }) => labels.topic)).toEqual(
    items.test.map(({ state }) => truth(state)),
  );
  expect(items.test).toHaveLength(5);
  study.write('rows.jsonl', jsonl(logRows(150).slice(1)));
  expect((await failure(open(study))).message).toMatch(
    /no longer the row that spec.labels.jsonl labelled/,
  );
});

test('a label is bound to its text, and a changed row is labelled again', async () => {
  const study = unlabelledStudy();
  const sheet = await take(study, { take: 6 });
  const [first] = fillSheet(sheet);
  await labelSpec(study.spec, { import: sheet });
  for (const file of [sheet, join(study.folder, 'spec.labels.jsonl')])
    expect(statSync(file).mode & 0o777).toBe(0o600);
  const rewrite = (text) =>
    study.write(
      'rows.jsonl',
      jsonl(logRows(120).map((row) => ({ ...row, more: 1, ...(row.id === first.id && { text }) }))),
    );
  const labelOfFirst = async () =>
    Object.values((await open(study)).study.items)
      .flat()
      .find(({ id }) => id === first.id).labels.topic;
  rewrite(` ${first.text}\n`);
  expect(await labelOfFirst()).toBe(first.label);

  rewrite('where is my parcel');
  expect((await failure(open(study))).message).toContain(`"${first.id}" had another text`);
  expect((await failure(labelSpec(study.spec, { import: sheet }))).message).toContain(
    'not the text that this row has now',
  );
  const again = await take(study, {});
  expect(fillSheet(again, () => ({ label: 'shipping' }))).toMatchObject([{ id: first.id }]);
  await labelSpec(study.spec, { import: again });
  expect(await labelOfFirst()).toBe('shipping');
});

/** Plays keys, and returns the rows and the screen before each key. A word in braces is a named key. */
async function press(study, options, keys) {
  const session = { screens: [], rows: [] };
  const ask = async (pool, rows) => {
    const labeller = new Labeller(pool, (session.rows = rows));
    for (const [sequence, name] of keys.matchAll(/\{(\w+)\}|./g)) {
      session.screens.push(labellerScreen(labeller, { width: 40, height: 20, colour: false }));
      labeller.press(name ? { name, sequence: '\x1b' } : { sequence });
    }
  };
  await labelSpec(study.spec, { ...options, ask });
  return session;
}
const labelsOf = async (study, rows) => {
  const { train, test: tested } = (await open(study)).study.items;
  return rows.map(
    ({ item }) => [...train, ...tested].find(({ id }) => id === item.id)?.labels.topic,
  );
};

test('keys label, skip and undo, and a session resumes after a kill in mid-line', async () => {
  const study = unlabelledStudy();
  const { rows } = await press(study, { take: 6 }, '1{return}x92u3s2');
  appendFileSync(join(study.folder, 'spec.labels.jsonl'), '{"format":1,"event":"la');
  expect(await labelsOf(study, rows)).toEqual([
    'billing',
    'shipping',
    undefined,
    'login',
    undefined,
    undefined,
  ]);
  const resumed = await press(study, { skipped: true }, '112');
  expect(resumed.rows.map(({ logId }) => logId)).toEqual([2, 4, 5].map((at) => rows[at].logId));
  expect(await labelsOf(study, rows)).toEqual([
    'billing',
    'shipping',
    'billing',
    'login',
    'billing',
    'login',
  ]);
});

test('many options are searched, and the screen fits and holds no escape sequence', async () => {
  const options = [...Array(30).keys()]
    .map((n) => `topic_${n}`)
    .concat('card_swallowed', 'swallowed');
  const rows = logRows(10).map((row) => ({ ...row, text: `\x1b[2J${'word '.repeat(200)}` }));
  const study = unlabelledStudy({ rows, question: { options } });
  const session = await press(
    study,
    { take: 3 },
    'swal card{return}swallowed{return}zz{return}{escape}ic 2{down}{return}',
  );
  expect(await labelsOf(study, session.rows)).toEqual(['card_swallowed', 'swallowed', 'topic_12']);
  for (const lines of session.screens) {
    expect(lines.length).toBeLessThanOrEqual(20);
    expect(lines.filter((line) => line.length > 40 || line.includes('\x1b'))).toEqual([]);
  }
});

test('y and n keep their meaning where `positive` is the word no', async () => {
  const study = unlabelledStudy({ question: { type: 'noul', options: undefined, positive: 'no' } });
  const { rows } = await press(study, { take: 2 }, 'yn');
  expect(await labelsOf(study, rows)).toEqual(['yes', 'no']);
});

test('new labels move no row, also where two questions share the label column', async () => {
  const rows = logRows(120).map((row, at) => ({ ...row, label: at % 4 ? null : truth(row.text) }));
  const study = unlabelledStudy({ rows });
  const spec = JSON.parse(study.read('spec.yaml'));
  spec.questions.login = { type: 'noul', instructions: '?', label: 'label', positive: 'login' };
  study.write('spec.yaml', JSON.stringify(spec));
  const splits = async () =>
    [...(await openPool(study.spec, () => {})).rows.values()].map(({ split }) => split);
  const before = await splits();
  await labelSome(study, { take: 15, split: 'test' });
  expect(await splits()).toEqual(before);
});

test("a sheet's yes and no answer the question, even if the column's word for yes is no", async () => {
  const study = unlabelledStudy({
    question: { type: 'noul', options: undefined, label: 'passed', positive: 'no' },
  });
  const sheet = await take(study, { take: 6 });
  const typed = ['no', 'No', 'yes'];
  const rows = fillSheet(sheet, (_, at) => ({ passed: typed[at % 3] }));
  await labelSpec(study.spec, { import: sheet });
  const pool = await openPool(study.spec, () => {});
  expect(rows.map(({ id }) => pool.rows.get(id).item.labels.topic)).toEqual(
    rows.map(({ passed }) => passed.toLowerCase()),
  );
});

test("a model's sheet does not replace a label that a person gave", async () => {
  const study = unlabelledStudy();
  const sheet = await take(study, { take: 4 });
  fillSheet(sheet, (_, at) => ({ label: at < 2 ? 'login' : '' }));
  await labelSpec(study.spec, { import: sheet });
  const rows = fillSheet(sheet, (_, at) => ({ label: at === 0 ? 'login' : 'shipping' }));
  const { added, warnings } = await labelSpec(study.spec, { import: sheet, fromModel: 'big' });
  const { log } = await openPool(study.spec, () => {});
  expect(rows.map(({ id }) => log.get(id).labels.get('topic'))).toMatchObject([
    { label: 'login', source: 'sheet' },
    { label: 'login', source: 'sheet' },
    { label: 'shipping', source: 'model' },
    { label: 'shipping', source: 'model' },
  ]);
  expect(added).toBe(2);
  expect(warnings[0].message).toContain("a person's label in 1 row");
});
