// Expected values: YAML 1.2 and its merge key, worked by hand.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { milliseconds } from '../../src/core/support/duration.js';
import { readSpec } from '../../src/spec/read-spec.js';
import { resolveQuestion } from '../../src/spec/resolve-question.js';
import { folderWith } from '../helpers/folder.js';

const read = async (content) =>
  (await readSpec(join(folderWith({ 's.yaml': content }), 's.yaml'))).written;

const TEXT = 'title: "café\tau lait"\nseed: 0\n';
const utf16 = (text) => Buffer.from(text, 'utf16le');

test.each([
  ['a BOM', `\ufeff${TEXT}`],
  ['UTF-16', utf16(`\ufeff${TEXT}`)],
  ['big-endian UTF-16', utf16(`\ufeff${TEXT}`).swap16()],
  ['decomposed accents', TEXT.normalize('NFD')],
  ['CRLF', TEXT.replaceAll('\n', '\r\n')],
  ['CR', TEXT.replaceAll('\n', '\r')],
  ['a bare tab', TEXT.replaceAll('"', '')],
])('a spec may have %s', async (_, content) => {
  expect(await read(content)).toEqual({ title: 'café\tau lait', seed: 0 });
});

test('merged options keep their order, and a key of its own wins', async () => {
  const { questions } = await read(`questions:
  a: &a { type: choice, options: &some { 10: x, 2: y } }
  b: { <<: *a, options: { <<: [*some], 1: z, 2: 1.10 } }`);
  expect(resolveQuestion('b', questions.b)).toMatchObject({
    options: ['10', '2', '1'],
    descriptions: ['x', '1.10', 'z'],
  });
});

test('the schema decides what is text, not a name that the user chose', async () => {
  expect(
    await read(`
dataset: { time: 2024, test: 1.10, calibration: 0.10, where: { config: null } }
gate: { error_costs: { label: 5 }, verifier: null }
point: { shortcut: [null, 010], size: 1e3 }
probes: { p: { option: null } }
fields: { title: { max_chars: 200, combine: { max: 1.10 } } }
candidates:
  model: { train: true, config: { id: 010 }, labels: { A: 010 }, class_weight: { state: 2 } }
  many: { matrix: { model: [1.10], retries: { few: 1 } } }`),
  ).toEqual({
    dataset: { time: '2024', test: '1.10', calibration: 0.1, where: { config: 'null' } },
    gate: { error_costs: { label: 5 }, verifier: null },
    point: { shortcut: ['null', '010'], size: '1e3' },
    probes: { p: { option: 'null' } },
    fields: { title: { max_chars: 200, combine: { max: '1.10' } } },
    candidates: {
      model: { train: true, config: { id: 10 }, labels: { A: '010' }, class_weight: { state: 2 } },
      many: { matrix: { model: ['1.10'], retries: { few: 1 } } },
    },
  });
});

test.each(['50ms', '0.05s', '50 ms', '50\u00a0ms', '.05 s', '50000us'])('%s is 50 ms', (text) =>
  expect(milliseconds(text)).toBe(50),
);

const laughs = (wrap) =>
  Array.from({ length: 10 }, (_, at) =>
    at === 0 ? 'a0: &a0 { x: 1 }' : `a${at}: &a${at} ${wrap(Array(10).fill(`*a${at - 1}`))}`,
  ).join('\n');

test.each([
  [/over 1 MB/, `# ${'x'.repeat(1 << 20)}`],
  [/YAML tokens/, `a: [${'1,'.repeat(100_000)}]`],
  [/nested over 32/, `a: ${'['.repeat(50_000)}`],
  [/nested over 32/, `${'- '.repeat(50_000)}x`],
  [/nested over 32/, 'a: &a { <<: *a }'],
  [/expands to over/, laughs((aliases) => `[${aliases}]`)],
  [/expands to over/, laughs((aliases) => `{ <<: [${aliases}] }`)],
  [/characters/, `a: &a ${'x'.repeat(100_000)}\nb: [${'*a,'.repeat(100)}]`],
  [/:2: .*!urgent\n.*quotes/, 'seed: 1\ntitle: !urgent tickets'],
  [/:1: .*UTF-16 with no byte-order mark\n.*save the file as UTF-8/, utf16(TEXT)],
  [/:2: this line is not valid UTF-8/, Buffer.from('seed: 1\ntitle: café', 'latin1')],
  [/:2: "é" appears twice/, 'é: 1\ne\u0301: 2'],
])('%s', (message, content) => expect(read(content)).rejects.toThrow(message));

test('a question has at most 10,000 options', () => {
  const options = Array.from({ length: 10_001 }, (_, at) => `o${at}`);
  expect(() => resolveQuestion('q', { type: 'choice', options })).toThrow('over 10000 options');
});
