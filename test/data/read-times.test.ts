// Expected values: the same moments in ISO 8601, read by Date.parse.
import { Settings } from 'luxon';
import { expect, onTestFinished, test } from 'vitest';
import { readTimes } from '../../src/data/read-times.js';

const read = (cells, order?) => {
  const rows = cells.map((at, row) => ({ line: row + 2, cells: { at } }));
  return readTimes({ file: 'f.csv', rows }, 'at', order);
};

// prettier-ignore
test.each([
  ['2024-03-31T00:00Z', [
    '2024-03-31', '2024/3/31', '2024.03.31', '31/03/2024', '3/31/2024', '31.3.2024', '31-03-2024',
    '3/31/24', '31 March 2024', 'March 31st, 2024', 'Sunday, Mar. 31, 2024', '31-MAR-2024',
    '3/31/2024 12:00 AM',
  ]],
  ['2024-03-31T14:05Z', [
    '2024-03-31T14:05:00.000000Z', '2024-03-31 14:05', '2024-03-31T16:05:00+02:00',
    '2024-03-31 19:35:00+0530', '2024-03-31 09:05:00-05', '2024-03-31 14:05:00 UTC',
    'Sun, 31 Mar 2024 14:05:00 GMT', 'Sun, 31 Mar 2024 10:05:00 EDT', '31 Mar 2024 15:05 +0100',
    'Sun Mar 31 16:05:00 2024 +0200', 'Sun Mar 31 14:05:00 UTC 2024', 'March 31, 2024 at 2:05 p.m.',
    'Sun Mar 31 2024 16:05:00 GMT+0200 (Central European Summer Time)', '31.03.2024, 14:05',
    1711893900, '1711893900000', '1711893900.0', '1711893900000000',
  ]],
  ['2024-03-31T14:05Z', ['31/Mar/24 2:05 PM', '31-Mar-24 14:05']],
])('%s is read in each spelling, in any zone and locale', async (iso, spellings) => {
  const { defaultZone, defaultLocale } = Settings;
  Object.assign(Settings, { defaultZone: 'Asia/Tehran', defaultLocale: 'fa-IR' });
  onTestFinished(() => void Object.assign(Settings, { defaultZone, defaultLocale }));
  for (const cell of spellings) expect([cell, ...(await read([cell]))]).toEqual([cell, Date.parse(iso)]);
});

test.each([
  [['01/02/2024', '13/02/2024'], undefined, '2024-02-01'],
  [['01/02/2024', '02/13/2024'], undefined, '2024-01-02'],
  [['01/02/2024'], 'dmy', '2024-02-01'],
  [['01/02/03'], 'mdy', '2003-01-02'],
  [['01/02/03'], 'ymd', '2001-02-03'],
  [[1706745600, '2024-03-01'], undefined, '2024-02-01'],
  [['01022024', '31012024'], undefined, '2024-02-01'],
])('the first of %j, in order %s, is %s', async (cells, order, iso) => {
  expect((await read(cells, order))[0]).toBe(Date.parse(iso));
});

test('plain numbers only sort', async () => expect(await read([3, '0,5'])).toEqual([3, 0.5]));

test.each([
  [
    ['01/01/2024', '01/02/2024'],
    /f.csv:3: .*"at" could be 2024-02-01 or 2024-01-02.*\n.*date_order/,
  ],
  [['13/01/2024', '01/13/2024'], /f.csv:3: .*\n.*Other rows have the order dmy/],
  [['1', '2', 'soon'], /^f.csv:4: "soon"/],
  ...[
    '2024-02-31',
    '31/02/2024',
    '29 Feb 2023',
    '2024-01-01 25:00',
    '2024-01-01 13:00 PM',
    '2024-01-01 10:00 IST',
    'March',
    '',
  ].map((cell) => [['2024-01-01', cell], /^f.csv:3: .* in column "at" is not a time/]),
])('%j is refused', (cells, message) => expect(read(cells)).rejects.toThrow(message));

test('months sort by year first', async () => {
  expect(await read(['03.2023', '4/2022', '2022-11'])).toEqual(
    ['2023-03-01', '2022-04-01', '2022-11-01'].map(Date.parse),
  );
});
