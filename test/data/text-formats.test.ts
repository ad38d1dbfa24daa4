import { gzipSync } from 'node:zlib';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTable } from '../../src/data/parse-table.js';
import { readSource } from '../../src/data/read-source.js';
import { folderWith, jsonl } from '../helpers/folder.js';
import { failure } from '../helpers/study.js';

// Every form is written out here from these rows, never by the reader.
const ROWS = [
  { text: 'Café, "open"\nlate; 5 €', label: 'a' },
  { text: '{"k":[1,2]}', label: 'b' },
];
const cell = (text) => `"${text.replaceAll('"', '""')}"`;
const body = (by) => ROWS.map(({ text, label }) => `${cell(text)}${by}${label}\n`).join('');
const CSV = `text,label\n${body(',')}`;
const utf16 = (text) => Buffer.from(text, 'utf16le');
const latin1 = (text) => Buffer.from(text, 'latin1');
const read = (content, file = 'rows.txt', needed = ['text', 'label']) =>
  parseTable(Buffer.from(content), file, { needed });
const cellsOf = async (...args) => (await read(...args)).rows.map((row) => row.cells);

test.each(
  Object.entries({
    CSV,
    TSV: `text\tlabel\n${body('\t')}`,
    semicolons: `text;label\n${body(';')}`,
    'a separator line': `sep=^\r\ntext^label\n${body('^')}`,
    'spaces after commas': `text, label\n${body(', ')}`,
    'spaces after only some commas': `text, label\n${body(', ').replace(', b', ',b')}`,
    JSONL: jsonl(ROWS),
    JSON: JSON.stringify(ROWS),
    'indented JSON': JSON.stringify(ROWS, null, 2),
    gzip: gzipSync(CSV),
    'gzip in two members': Buffer.concat(ROWS.map((row) => gzipSync(jsonl([row])))),
    'a BOM': `\ufeff${CSV}`,
    'a BOM before JSONL': `\ufeff${jsonl(ROWS)}`,
    'UTF-16LE': utf16(`\ufeff${CSV}`),
    'UTF-16BE': utf16(`\ufeff${CSV}`).swap16(),
    CRLF: CSV.replaceAll('\n', '\r\n'),
    CR: CSV.replaceAll('\n', '\r'),
    'CRLF in a JSON string': jsonl(ROWS).replace('\\n', '\\r\\n'),
    'no last line end': CSV.trimEnd(),
    'title rows': `Tickets, March\nlabel\n\ntext;label\n${body(';')}`,
    'a title with a comma': `Tickets, March\n${CSV}`,
    'a title of two cells, set apart': `Exported by,Anna\n\n${CSV}`,
    'a title with quotes': `The "open" tickets\n${CSV}`,
    'a title in brackets': `[Internal]\n${CSV}`,
    'empty rows': `\n,\n${CSV.replace(',a\n', ',a\n\n,,,\n , \n')}\n`,
    'empty JSON rows': jsonl([{}, ROWS[0], { text: '', label: null }, ROWS[1]]),
    'other case and spacing': ` TEXT ,La bel\n${body(',')}`,
    'other case in some keys': jsonl(ROWS).replace('label', 'Label'),
    'decomposed accents': CSV.normalize('NFD'),
    'an escaped accent': jsonl(ROWS).replace('é', 'e\\u0301'),
  }),
)('%s gives the clean rows, under any name', async (_, content) => {
  const { rows } = await read(content, 'rows.xlsx');
  expect(rows.map(({ number, cells }) => [number, cells])).toEqual([
    [1, ROWS[0]],
    [2, ROWS[1]],
  ]);
});

test('the wanted columns choose the delimiter where commas are as consistent', async () => {
  expect(await cellsOf('text;label;a,b\nx,y;z;1\n')).toEqual([
    { text: 'x,y', label: 'z', 'a,b': '1' },
  ]);
});

test('a quote inside an unquoted cell is text', async () => {
  expect(await cellsOf('text\tlabel\na 5" disk\tx\n')).toEqual([{ text: 'a 5" disk', label: 'x' }]);
});

test('a quoted TSV cell may hold tabs and line breaks', async () => {
  const texts = ['a\tb\nc', 'Error\n\tat one\n\tat two'];
  const cells = await cellsOf(`text\tlabel\n${texts.map((text) => `"${text}"\tx\n`).join('')}`);
  expect(cells.map(({ text }) => text)).toEqual(texts);
});

test('Unicode line separators stay inside a JSONL string', async () => {
  const rows = [{ text: 'a\u2028b\u2029c\u0085d\n\u0301', label: 'x' }];
  expect(await cellsOf(jsonl(rows))).toEqual(rows);
});

test('JSON numbers are not rounded or respelt', async () => {
  const row =
    '{"id":9007199254740993,"v":1.10,"n":7,"p":1.0,"o":{"id":-9007199254740993,"x":0.50}}';
  expect(await cellsOf(row)).toEqual([
    { id: '9007199254740993', v: '1.10', n: 7, p: 1, o: { id: '-9007199254740993', x: 0.5 } },
  ]);
});

test.each([
  ['id\n7.0\n10.0\n', ['7', '10']],
  ['id\n7.0\n7.1\n', ['7.0', '7.1']],
])('ids lose a ".0" only where all have one: %j', async (text, ids) => {
  const { rows } = await parseTable(Buffer.from(text), 'rows', { needed: ['id'], ids: ['id'] });
  expect(rows.map((row) => row.cells.id)).toEqual(ids);
});

test('a column named __proto__ is a column', async () => {
  expect(Object.entries((await cellsOf('__proto__,label\nx,y\n'))[0])[0]).toEqual([
    '__proto__',
    'x',
  ]);
});

test.each(
  [
    ['text,label,text\n', /:1: two columns are named "text"/],
    ['text,label,Label\n', /:1: two columns are named alike, "label" and "Label"/],
    ['{"text":"a","Text":"b"}', /:1: two columns are named alike/],
    ['\n{"text":{"a":1,"\\u0061":2}}', /:2: the key "a" appears twice/],
    ['text,label\n"a\nb",c\nd,e,f\n', /:4: this row has 3 cells, but the header has 2/],
    ['text, label\na, b, c\nd, e\n', /:2: this row has 3 cells/],
    ['text,label\na\n', /:2: this row has 1 cells.*\n.*column "label"/],
    ['text,label\na,"b\nc,d\n', /:2: not valid CSV: a cell in this row opens a quote/],
    ['text,label\n"a,b\n"c",d\n', /:2: not valid CSV: a cell in this row has an unclosed quote/],
    [
      'text\tlabel\n"Great\ta\nfine\tb\nof 27"\tc\n',
      /:2: column 1 opens a quote that ends in line 4/,
    ],
    ['text,label\na,b\ntext,label\n', /:3: this row repeats the header/],
    ['a,b\ntext,label\nz,b\n', /:1: this row looks like data/],
    ['{"text":"a"}\n{"text":"b', /:2: not valid JSON/],
    ['{"text":NaN}', /:1: not valid JSON[^]*null for NaN/],
    ['[\n{"text":"a"},\n{"text":"b"}', /:3: not valid JSON: the list is never closed/],
    ['[{"text":"a"},]', /not valid JSON/],
    ['[{"text":"a"}]\n[{"text":"b"}]', /:2: not valid JSON: text follows/],
    ['[{"text":"a"},7]', /:2: this row is not a JSON object/],
    [
      Buffer.concat([Buffer.from('text,label\né,a\n'), latin1('\xe9,b\n')]),
      /:3: .*not valid UTF-8/,
    ],
    [latin1('text,label\n\xef\xf0\xe8\xe2\xe5\xf2,a\n'), /:2: .*not valid UTF-8/],
    [utf16(`\ufeff${CSV}`).subarray(0, -1), /not valid UTF-16LE/],
    [gzipSync(CSV).subarray(0, -6), /gzip file is cut short or corrupt/],
    ['', /has no rows/],
    ['# export\n{"text":"a"}', /:1: a code fence or comment/],
    [latin1('\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01'), /binary file/],
    ['<!DOCTYPE html>\n<p>text,label', /HTML or XML/],
    [Buffer.from('d0cf11e0a1b11ae1', 'hex'), /old \.xls/],
    ['version https://git-lfs.github.com/spec/v1\n', /Git LFS pointer/],
    [`text,label\n"${'a'.repeat(17 << 20)}`, /:2: this row is over the limit of 16 MB/],
    [`{"text":"${'a'.repeat(17 << 20)}"}`, /:1: this row is over the limit of 16 MB/],
    [`{"text":${'['.repeat(200_000)}`, /:1: .*limit of 100 levels/],
    [','.repeat(20_000), /:1: .*limit of 10000/],
    [Buffer.concat(Array(70).fill(gzipSync(Buffer.alloc(1 << 20, 'a,b\n')))), /unpacks to over 64/],
  ].map(([content, cause]) => ({ content, cause })),
)('refuses with $cause', async ({ content, cause }) => {
  const { message, exitCode } = await failure(read(content));
  expect(message).toMatch(/^rows\.txt/);
  expect(message).toMatch(cause);
  expect(exitCode).toBe(2);
});

test('a folder is refused', async () => {
  const reading = { folder: folderWith({ 'rows/a.csv': CSV }), progress: () => {} };
  expect((await failure(readSource('rows', reading))).message).toMatch(/rows: it is a folder/);
});

test('no row depends on where the pieces of a file end', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a,;"\n\t é😀\\]}') });
  const rows = fc.array(fc.record({ text, label: fc.constant('x') }), { minLength: 1 });
  // Longer than the top of a file, which is read as one piece.
  const first = { text: 'a'.repeat(250_000), label: 'x' };
  const writers = [
    (all) => stringify(all, { header: true }).replaceAll('\n', '\r\n'),
    jsonl,
    (all) => JSON.stringify(all, null, 1),
  ];
  const holds = async (rest, write, size) => {
    const bytes = Buffer.from(write([first, ...rest]));
    function* pieces() {
      yield bytes.subarray(0, 250_000);
      for (let at = 250_000; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
    }
    const table = await parseTable(pieces, 'rows', { needed: ['text', 'label'] });
    expect(table.rows.slice(1).map((row) => row.cells)).toEqual(rest);
  };
  const sizes = fc.integer({ min: 1, max: 5 });
  await fc.assert(fc.asyncProperty(rows, fc.constantFrom(...writers), sizes, holds), { seed: 8 });
});
