import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTemplate } from '../../src/candidates/chat/prompt.js';
import { decodeText, decodeWhole } from '../../src/data/decode-text.js';
import { harvestJunit } from '../../src/workflows/harvest/junit/harvest-junit.js';
import { harvestLog } from '../../src/workflows/harvest/log/harvest-log.js';
import { labelSpec } from '../../src/workflows/label/label-spec.js';
import { openStudy } from '../../src/workflows/study/open-study.js';
import { folderWith, jsonl } from '../helpers/folder.js';
import { failure, smallStudy, SPEC, ticketRows } from '../helpers/study.js';
import { readSheet, unlabelledStudy } from '../workflows/label/unlabelled-study.js';

const utf16 = (text) => Buffer.from(text, 'utf16le');
const latin1 = (text) => Buffer.from(text, 'latin1');
const hex = (text) => Buffer.from(text, 'hex');

/** The file is read whole, in one piece, and in pieces that end inside its characters. */
const readers = [
  async (bytes, decoding) => decodeWhole(bytes, 'f', decoding),
  ...[1, 3, 1000].map((size) => async (bytes, decoding) => {
    function* pieces() {
      yield bytes.subarray(0, 3 + size);
      for (let at = 3 + size; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
    }
    let text = '';
    for await (const piece of decodeText(pieces, 'f', decoding)) text += piece;
    return text;
  }),
];

// The bytes of the code pages are from Python's str.encode.
test.each([
  ['windows-1252', hex('8467726fdf932080'), '„groß“ €'],
  ['latin1', hex('9353cd94'), '“SÍ”'],
  ['windows-1251', hex('eff0e8e2e5f2'), 'привет'],
  ['windows-1250', hex('a3f3649f'), 'Łódź'],
  ['Shift_JIS', hex('93fa967b8cea'), '日本語'],
  ['utf-16le', utf16('only ASCII\r\n'), 'only ASCII\n'],
  ['utf-16be', utf16('a,é😀\r\nb\rc').swap16(), 'a,é😀\nb\nc'],
  ['windows-1252', Buffer.from('UTF-8 wins: é'), 'UTF-8 wins: é'],
  ['utf-16le', Buffer.from('UTF-8 wins: é'), 'UTF-8 wins: é'],
  ['utf-16be', utf16('\ufeffthe mark wins: é'), 'the mark wins: é'],
  [undefined, Buffer.from('\ufeff\ufffd'), '\ufffd'],
  [undefined, Buffer.from('log\npasted\0text\n'), 'log\npasted\0text\n'],
])('under %s, case %# is read', async (encoding, bytes, text) => {
  for (const read of readers) expect(await read(bytes, { encoding })).toBe(text);
});

test.each([
  [
    undefined,
    latin1('a\r\nb\r\ncaf\xe9\r\n'),
    /^f:3: .*not valid UTF-8\n.*--encoding windows-1252/,
  ],
  [undefined, Buffer.concat([Buffer.from('\ufffd\né\r'), hex('ff')]), /^f:3: .*not valid UTF-8/],
  [undefined, Buffer.from('abc\né').subarray(0, -1), /^f:2: .*not valid UTF-8/],
  [undefined, utf16('a,b\n'), /^f:1: .*UTF-16 with no byte-order mark\n.*--encoding utf-16le/],
  [undefined, utf16('é,b\n'), /^f:1: .*UTF-16 with no byte-order mark/],
  [undefined, Buffer.from('a\nb\0\0\n\n'), /^f:2: this line holds a NUL/],
  [undefined, Buffer.from('abc\nd\n\0e\n\n'), /^f:3: this line holds a NUL/],
  [undefined, utf16('\ufeffa\nb\n\udc00\n'), /^f:3: .*not valid UTF-16LE\n {2}Fix this line/],
  ['windows-1252', latin1('\xef\xbb\xbfa\n\xe9'), /^f:2: .*not valid UTF-8\n {2}Fix this line/],
  ['shift_jis', hex('93fa0a9320'), /^f:2: .*not valid SHIFT_JIS/],
  ['ansi', Buffer.from('a'), /"ansi" is not a known encoding/],
  ['iso-2022-jp', Buffer.from('a'), /not a known encoding/],
])('under %s, case %# is refused', async (encoding, bytes, message) => {
  for (const read of readers)
    await expect(read(bytes, { encoding, setting: '--encoding' })).rejects.toThrow(message);
});

test('`dataset.encoding` reads a Windows-1252 test file beside a UTF-8 train file', async () => {
  const study = smallStudy({
    'train.csv': `id,text,topic\na,café,login\n${ticketRows(30)}`,
    'test.csv': latin1(`id,text,topic\nb,5 \x80 pay\xe9,login\n${ticketRows(30, 100)}`),
  });
  const open = (encoding) => {
    study.write('spec.yaml', SPEC.replace('dataset:\n', `dataset:\n${encoding}\n`));
    return openStudy(study.spec, () => {});
  };
  expect((await failure(open(''))).message).toMatch(
    /^test\.csv:2: this line is not valid UTF-8\n.*`encoding: windows-1252` under `dataset:`/,
  );
  expect((await failure(open('  encoding: ansi'))).message).toMatch(
    /spec\.yaml:5: [^]*not a known encoding/,
  );
  const { items } = (await open('  encoding: windows-1252')).study;
  expect([items.train[0].state, items.test[0].state]).toEqual(['café', '5 € payé']);
});

test('`harvest log` reads decisions and outcomes in --encoding', async () => {
  const folder = folderWith({
    log: latin1(`${jsonl([{ format: 1, id: 'é', state: 'payé' }])}{"format":1,"id":"\xc3`),
    outcomes: latin1('id,label\né,yes\n'),
  });
  const harvest = (encoding) =>
    harvestLog(join(folder, 'log'), { outcomes: join(folder, 'outcomes'), encoding });
  await expect(harvest(undefined)).rejects.toThrow(/log:1: [^]*--encoding windows-1252/);
  const { rows, skipped } = await harvest('windows-1252');
  expect(rows).toMatchObject([{ id: 'é', state: 'payé', label: 'yes' }]);
  expect(skipped.toRecord()).toEqual({ 'line: not valid JSON': 1 });
});

test('`harvest junit` reads a report as it declares, or in --encoding', async () => {
  const xml = (declared) =>
    `<?xml version="1.0" encoding="${declared}"?>\n<testsuite><testcase name="t"><flakyFailure message="payé\0"/></testcase></testsuite>`;
  const message = async (content, encoding?) =>
    (await harvestJunit(folderWith({ 'one/change.xml': content }), { encoding })).rows[0].state
      .message;
  expect(await message(latin1(xml('ISO-8859-1')))).toBe('payé');
  expect(await message(utf16(`\ufeff${xml('UTF-16')}`).swap16())).toBe('payé');
  expect(await message(xml('UTF-16'))).toBe('payé');
  expect(await message(latin1(xml('UTF-8')), 'windows-1252')).toBe('payé');
  await expect(message(latin1(xml('UTF-8')))).rejects.toThrow(/xml:2: [^]*--encoding/);
});

test('`label --import` reads a sheet in --encoding', async () => {
  const study = unlabelledStudy();
  const sheet = join(study.folder, 'sheet.csv');
  await labelSpec(study.spec, { take: 4, sheet });
  writeFileSync(sheet, `id,label,note\n${readSheet(sheet)[0].id},login,vérifié\n`, 'latin1');
  await expect(labelSpec(study.spec, { import: sheet })).rejects.toThrow(/csv:2: [^]*--encoding/);
  expect((await labelSpec(study.spec, { import: sheet, encoding: 'cp1252' })).added).toBe(1);
});

test('a prompt file is UTF-8 or has a mark', () => {
  const folder = folderWith({ marked: utf16('\ufeffé\r\n'), other: latin1('a\né') });
  expect(readTemplate({ prompt_file: 'marked' }, folder)).toBe('é\n');
  expect(() => readTemplate({ prompt_file: 'other' }, folder)).toThrow(/^other:2: [^]*as UTF-8/);
});
