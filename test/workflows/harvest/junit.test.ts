import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { harvestJunit } from '../../../src/workflows/harvest/junit/harvest-junit.js';
import { readReport } from '../../../src/workflows/harvest/junit/read-report.js';
import { prereg } from '../../helpers/cli.js';
import { folderWith } from '../../helpers/folder.js';

const FAIL = '<failure type="E" message="m">trace</failure>';
const FLAKE =
  '<flakyFailure type="E" message="m"><stackTrace>trace</stackTrace><system-out>x</system-out></flakyFailure>';
const report = (...cases) =>
  `<testsuite>${cases.map((inner) => `<testcase classname="S" name="t">${inner}</testcase>`).join('')}</testsuite>`;
const harvest = (base, change, reruns, options = {}) =>
  harvestJunit(
    folderWith({
      'one/base.xml': report(...base),
      'one/change.xml': report(...change),
      ...Object.fromEntries(reruns.map((inner, at) => [`one/reruns/${at}.xml`, report(inner)])),
    }),
    options,
  );

// The cases are the table in docs/guides/test-triage.md.
test.each([
  [[''], [FAIL], [FAIL], 'mine'],
  [[''], [FAIL.replaceAll('failure', 'error')], [FAIL], 'mine'],
  [[''], [`${FAIL}<rerunFailure message="later"/>`], [], 'mine'],
  [[FAIL], [FAIL], [FAIL], 'pre-existing'],
  [[FAIL], [FAIL], [FAIL, ''], 'flaky'],
  [[''], [FAIL], [FLAKE], 'flaky'],
  [[], [FLAKE], [], 'flaky'],
  [[''], [FLAKE + FLAKE + FAIL], [], 'mine'],
  [[FAIL], [FAIL], [], 'pre-existing'],
  [['<skipped/>'], [FAIL], [FAIL], 'mine'],
  // Gradle writes one testcase for each attempt.
  [[''], [FAIL, ''], [], 'flaky'],
  [[''], [FAIL, FAIL], [], 'mine'],
  [[FAIL, FAIL], [FAIL, FAIL], [], 'pre-existing'],
])(
  'labels case %#, with the same state whatever the label',
  async (base, change, reruns, label) => {
    const { rows } = await harvest(base, change, reruns);
    expect(rows.map((row) => [row.label, row.state])).toEqual([
      [label, { test: 'S::t', exception: 'E', message: 'm', stack: ['trace'] }],
    ]);
  },
);

test.each([
  [[''], [FAIL], [], 'it was not rerun'],
  [[''], [FAIL], ['<skipped/>'], 'it was not rerun'],
  [[], [FAIL], [FAIL], 'its result on the base is not known'],
  [[FLAKE], [FAIL], [FAIL], 'it both passed and failed on the base'],
  [[''], [FAIL], [FAIL], 'it had under 2 reruns', { minReruns: 2 }],
])('leaves case %# unlabelled', async (base, change, reruns, why, options = {}) => {
  const { rows, warnings } = await harvest(base, change, reruns, options);
  expect([rows.map(({ label }) => label), warnings.at(-1)]).toEqual([
    [null],
    `no label for 1 failure: ${why}`,
  ]);
});

test.each([
  [['', ''], [FAIL, ''], []],
  [[''], ['', FAIL], [FAIL]],
])('skips a name that two tests share, case %#', async (base, change, reruns) => {
  const { rows, skipped } = await harvest(base, change, reruns);
  expect([rows, skipped.toRecord()]).toEqual([[], { 'failure: several tests have its name': 1 }]);
});

const onHosts = (hosts) =>
  `<testsuites>${Object.entries(hosts)
    .map(([host, inner]) => report(inner).replace('<testsuite>', `<testsuite hostname="${host}">`))
    .join('')}</testsuites>`;

test.each([
  [
    { chromium: '', firefox: FAIL, webkit: '' },
    { chromium: FAIL, firefox: FAIL, webkit: FAIL },
    [{ chromium: FAIL, firefox: FAIL }, { webkit: '' }],
    ['[chromium] S::t mine', '[firefox] S::t pre-existing', '[webkit] S::t flaky'],
  ],
  [{ chromium: '', firefox: FAIL }, { chromium: FAIL }, [{ chromium: FAIL }], ['S::t mine']],
  [{ machine1: FAIL }, { machine2: FAIL }, [{ machine2: FAIL }, { machine3: '' }], ['S::t flaky']],
])('tells browser projects from machines, case %#', async (base, change, reruns, expected) => {
  const folder = folderWith({
    'one/base.xml': onHosts(base),
    'one/change.xml': onHosts(change),
    ...Object.fromEntries(reruns.map((hosts, at) => [`one/reruns/${at}.xml`, onHosts(hosts)])),
  });
  const { rows } = await harvestJunit(folder);
  expect(rows.map(({ state, label }) => `${state.test} ${label}`)).toEqual(expected);
  expect(new Set(rows.map(({ id }) => id)).size).toBe(rows.length);
});

test('a new test that keeps failing is mine, and a change with a broken report is left out', async () => {
  const deep = `${'<testsuite>'.repeat(6000)}${'</testsuite>'.repeat(6000)}`;
  const folder = folderWith({
    'new/base.xml': report('').replace('name="t"', 'name="old"'),
    'new/change.xml': report(FAIL, FAIL),
    'deep/base.xml': deep,
    'deep/change.xml': report(FAIL, FAIL),
  });
  const { rows, skipped, unread } = await harvestJunit(folder);
  expect(rows).toMatchObject([{ group: 'new', label: 'mine' }]);
  expect(skipped.toRecord()).toEqual({ 'change: a report cannot be read': 1 });
  expect(unread).toMatchObject([
    { file: join(folder, 'deep/base.xml'), message: expect.stringContaining('nested deeper') },
  ]);
});

const TEARDOWN = '<error message="failed on teardown with x"/>';

test.each([
  ['pytest', [''], ['', '', FAIL], 'mine'],
  ['pytest', ['', FAIL], ['', FAIL], 'pre-existing'],
  ['pytest', [''], ['', ''], 'failure: it passed a retry, and its failure has no text'],
  ['pytest', [''], [FAIL, TEARDOWN], null],
  ['vitest tests', [''], [FAIL, ''], 'failure: several tests have its name'],
])('reads repeated names as %s means them, case %#', async (name, base, change, expected) => {
  const named = (cases) => report(...cases).replace('<testsuite>', `<testsuite name="${name}">`);
  const folder = folderWith({ 'one/base.xml': named(base), 'one/change.xml': named(change) });
  const { rows, skipped } = await harvestJunit(folder);
  expect([...rows.map((row) => row.label), ...Object.keys(skipped.toRecord())]).toEqual([expected]);
});

// Written by the runners in scripts/real/junit.sh. Each states its own totals.
test.each(['vitest', 'pytest'])('reads a real report of %s', (runner) => {
  const xml = readFileSync(new URL(`fixtures/${runner}.xml`, import.meta.url), 'utf8');
  const stated = (name) => Number(new RegExp(` ${name}="(\\d+)"`).exec(xml)[1]);
  const cases = readReport(xml, runner);
  expect(cases).toHaveLength(stated('tests'));
  expect(cases.filter((one) => one.first?.trace)).toHaveLength(stated('failures'));
  expect(cases[0].time).toMatch(/Z$/);
});

test('expands no entity, and takes colour codes', () => {
  const xml = `<!DOCTYPE t [<!ENTITY a "aa">]>${report('<failure>&a;</failure>')}`;
  expect(() => readReport(xml, 'r.xml')).toThrow('not valid XML');
  expect(readReport(report('<failure>\x1b[31mred</failure>'), '')[0].first.trace).toBe('red');
});

test('refuses an incomplete report, and accepts a namespace prefix with no declaration', () => {
  expect(() => readReport(report(FAIL).replace('</testsuite>', ''), '')).toThrow('not valid XML');
  expect(readReport(report(`<ci:link xsi:nil="true"/>${FAIL}`), '')[0].failures).toBe(1);
});

test('refuses a report as its own rerun, and writes nothing without a row', async () => {
  const folder = folderWith({ 'b.xml': report(''), 'c.xml': report('') });
  const [base, change] = [[join(folder, 'b.xml')], [join(folder, 'c.xml')]];
  await expect(harvestJunit(undefined, { base, change, reruns: change })).rejects.toThrow('both');
  const ran = await prereg(folder, 'harvest', 'junit', '--base', 'b.xml', '--change', 'c.xml');
  expect([ran.code, ran.stderr]).toEqual([2, expect.stringContaining('nothing was written')]);
});
