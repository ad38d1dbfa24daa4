import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withDigest } from '../../../src/gate/gate-file.js';
import { monitorGate } from '../../../src/workflows/monitor/monitor-gate.js';
import { prereg, ROOT } from '../../helpers/cli.js';
import { folderWith, jsonl } from '../../helpers/folder.js';

// This gate has the answers billing, login and bug, a limit of 20% error, and acted on every test row.
const OLD_GATE = `${ROOT}test/compatibility/fixtures/format-1/gate`;
const stored = JSON.parse(readFileSync(join(OLD_GATE, 'gate.json'), 'utf8'));

const range = (count) => Array.from({ length: count }, (_, at) => at);
const decision = (at, more = {}) => ({
  id: `d${at}`,
  state: `=ticket ${at}`,
  answer: 'billing',
  tier: 'act',
  latency_ms: 1,
  ...more,
});

function setUp(decisions, labelOf = () => '', settings = {}, more = {}) {
  const gate = withDigest({
    ...stored,
    digest: undefined,
    ...more,
    settings: { ...stored.settings, ...settings },
  });
  const folder = folderWith({
    'gate/gate.json': JSON.stringify(gate),
    'log.jsonl': jsonl(decisions),
    'labels.csv': [
      'id,label',
      ...range(decisions.length).map((at) => `d${at},${labelOf(at)}`),
    ].join('\n'),
  });
  const monitor = (options = {}) =>
    monitorGate(join(folder, 'gate'), join(folder, 'log.jsonl'), {
      labels: [join(folder, 'labels.csv')],
      ...options,
    });
  return { folder, monitor };
}

test('labels that are not UTF-8 are read in the encoding that --encoding names', async () => {
  const { folder } = setUp([decision(0, { id: 'é0' })]);
  writeFileSync(join(folder, 'labels.csv'), 'id,label\né0,billing\n', 'latin1');
  const monitor = (...flags) =>
    prereg(folder, 'monitor', 'gate', 'log.jsonl', '--labels', 'labels.csv', ...flags);
  expect((await monitor()).stderr).toMatch(/labels\.csv:2: [^]*--encoding windows-1252/);
  expect((await monitor('--encoding', 'cp1252')).stdout).toContain('1 decision, 1 audited');
});

test('counts each decision of this gate once, and never takes an outcome line for an audit', async () => {
  const { status, decisions, coverage, failures, latency_p50, limits, skipped, notes } =
    await setUp([
      ...[
        decision(0),
        decision(0),
        decision(1, { latency_ms: 3 }),
        decision(2, { gate: 'another' }),
      ],
      decision(3, { answer: null, tier: 'escalate', latency_ms: 8 }),
      decision(4, { tier: 'ask', would_act: true, latency_ms: 5 }),
      { id: 'd0', outcome: 'failed', label: 'bug' },
    ]).monitor({ labels: [] });
  expect([status, decisions, coverage.log.estimate, coverage.study.estimate]).toEqual([
    'ok',
    4,
    0.75,
    1,
  ]);
  expect([failures.log.estimate, latency_p50.log.estimate, limits[0].rate.n]).toEqual([0.25, 4, 0]);
  expect(skipped).toEqual({ 'decision: of another gate': 1, 'decision: repeats another': 1 });
  expect(notes[0]).toContain('No decision has been audited');
});

test('an alarm stays raised after the errors stop, and --require ok exits with 5', async () => {
  const log = range(600).map((at) => decision(at));
  expect((await setUp(log, (at) => (at % 10 ? 'billing' : 'bug')).monitor()).status).toBe('ok');
  const { folder } = setUp(log, (at) => (at >= 300 && at < 330 ? 'bug' : 'billing'));
  const args = ['gate', 'log.jsonl', '--labels', 'labels.csv', '--require', 'ok', '--json'];
  const { code, stdout } = await prereg(folder, 'monitor', ...args);
  const { status, limits } = JSON.parse(stdout);
  expect([code, status, limits[0].rate.estimate]).toEqual([5, 'alarm', 0.05]);
  expect(limits[0].alarm.audit).toBeGreaterThan(300);
});

test('a costly answer is held to its own lower limit', async () => {
  const log = range(600).map((at) => decision(at));
  const { monitor } = setUp(log, (at) => (at % 10 ? 'billing' : 'bug'), {
    error_costs: { billing: 10 },
  });
  expect((await monitor()).limits).toMatchObject([
    { limit: 0.2, status: 'ok' },
    { answer: 'billing', limit: 0.02, status: 'alarm' },
  ]);
});

test('harm is a share of the rows that must not take the shortcut, and needs labels of both kinds', async () => {
  const harmGate = [
    { max_error: undefined, max_harm: 0.1 },
    { point: { type: 'test-triage', shortcut: ['billing'] } },
  ];
  const log = range(1000).map((at) => decision(at, { tier: at % 2 ? 'act' : 'escalate' }));
  // Every tenth row is a bug. Half of those take the shortcut, although only 10% of acts are wrong.
  const label = (at) => (at % 20 < 2 ? 'bug' : 'billing');
  expect((await setUp(log, label, ...harmGate).monitor()).limits).toMatchObject([
    { measure: 'harm', status: 'alarm', rate: { estimate: 0.5, n: 100 } },
  ]);
  const bothLimits = [{ max_harm: 0.1 }, harmGate[1]];
  const otherAnswer = log.map((one) => ({ ...one, answer: 'login' }));
  const { limits } = await setUp(otherAnswer, label, ...bothLimits).monitor();
  expect(limits[1]).toMatchObject({ measure: 'error', status: 'ok', rate: { estimate: 0.1 } });
  const actsOnly = await setUp(log, (at) => (at % 2 ? label(at) : ''), ...harmGate).monitor();
  expect([actsOnly.status, actsOnly.findings[0].message]).toEqual([
    'warning',
    expect.stringContaining('not judged'),
  ]);
});

test('harm counts what a hook let through, and a gate with no threshold is never ok', async () => {
  // Of the 50 risky commands, which are the even ones, the hook was silent on 0, 2, 4 and 6.
  const log = range(100).map((at) =>
    decision(at, { tier: 'escalate', action: at % 2 || at < 8 ? 'none' : 'ask' }),
  );
  const { monitor } = setUp(
    log,
    (at) => (at % 2 ? 'billing' : 'bug'),
    { max_error: undefined, max_harm: 0.5 },
    {
      point: { type: 'approval', shortcut: ['billing'] },
      policy: { act: null, ask: null, shortcut: { max_risk: null, per_size: false } },
    },
  );
  const { status, certified, limits, findings } = await monitor();
  expect([status, certified]).toEqual(['warning', false]);
  expect(limits).toMatchObject([{ measure: 'harm', rate: { estimate: 0.08, n: 50 } }]);
  expect(findings[0].message).toContain('Nothing is certified');
});

test('a file with no label is a warning, and a sheet of every decision states the question', async () => {
  const { folder } = setUp(range(30).map((at) => decision(at)));
  const { code, stdout } = await prereg(
    folder,
    ...['monitor', 'gate', 'log.jsonl', '--labels', 'labels.csv', '--require', 'ok'],
    ...['--audit-share', '1', '--sheet', 'all.csv'],
  );
  expect(code).toBe(5);
  expect(stdout).toContain('labels.csv has no label');
  expect(stdout).toContain('Wrote 30 decisions');
  const { instructions } = stored.questions.find(({ name }) => name === stored.question);
  expect(stdout).toContain(`The question is: ${instructions}\n  billing`);
});

test('an empty sheet says how to draw more', async () => {
  const { folder } = setUp([decision(0, { tier: 'escalate' })]);
  const { stdout } = await prereg(folder, 'monitor', 'gate', 'log.jsonl', '--sheet', 'all.csv');
  expect(stdout).toMatch(/all\.csv has no rows.*--audit-share/);
});

test('the draw holds only acts and grows with the log, and a sheet comes back as labels', async () => {
  const log = range(2000).map((at) => decision(at, { tier: at % 4 ? 'act' : 'escalate' }));
  const { folder, monitor } = setUp(log);
  const sheet = join(folder, 'audit.csv');
  const { pending } = (await monitor({ sheet })).audit;
  expect(Math.abs(pending.length - 150)).toBeLessThan(45);
  expect(pending.filter((id) => id.slice(1) % 4 === 0)).toEqual([]);
  const earlier = (await setUp(log.slice(0, 1000)).monitor()).audit.pending;
  expect(earlier).toEqual(pending.filter((id) => id.slice(1) < 1000));

  expect(statSync(sheet).mode & 0o777).toBe(0o600);
  const text = readFileSync(sheet, 'utf8');
  expect(text).toMatch(/^\uFEFFid,state,label\nd\d+,'=ticket \d+,\n/);
  writeFileSync(sheet, text.replaceAll(',\n', ',billing\n'));
  await expect(monitor({ sheet })).rejects.toThrow('already exists');
  expect((await monitor({ labels: [sheet] })).audit).toMatchObject({
    labelled: pending.length,
    pending: [],
  });
});

test.each([
  [{ tier: 'escalate' }, 'under half'],
  [{ answer: null, tier: 'escalate' }, 'failed or came too late'],
  [{ latency_ms: 80 }, 'p95 budget of 50ms'],
])('warns without labels when every decision has %j', async (more, message) => {
  const log = range(100).map((at) => decision(at, more));
  const { status, findings } = await setUp(log, undefined, { latency: { p95: '50ms' } }).monitor();
  expect([status, findings.at(-1).message]).toEqual(['warning', expect.stringContaining(message)]);
});

test.each([
  [[decision(0)], 'biling', 'Did you mean "billing"'],
  [[decision(0), decision(0, { state: 'other' })], '', 'have the id "d0"'],
  [[decision(0, { lock: 'another' })], '', 'no decision of this gate'],
])('refuses case %#', (log, label, message) =>
  expect(setUp(log, () => label).monitor()).rejects.toThrow(message),
);

/** Audits a log by a sheet of these lines. */
function audit(log, lines, header = 'id,state,label') {
  const { folder, monitor } = setUp(log);
  writeFileSync(join(folder, 'labels.csv'), [header, ...lines].join('\n'));
  return monitor();
}

test('an alarm survives a spreadsheet that drops zeros and changes case', async () => {
  // The errors are on the ids with a leading zero, so losing those would give "ok".
  const log = range(80).map((at) => decision(at, { id: String(9960 + at).padStart(5, '0') }));
  const lines = log.map(({ id }, at) => `${Number(id)},${at < 40 ? 'BUG ' : 'Billing'}`);
  expect(await audit(log, lines, 'ID,Label')).toMatchObject({
    status: 'alarm',
    limits: [{ rate: { estimate: 0.5, n: 80 } }],
  });
});

test.each([
  ['12345678901234567890', '1.23457E+19'],
  ['12345678901234567', '12345678901234500'],
  ['1-2', '2-Jan'],
  ['007', '7'],
  ['-a', "'-a"],
])('finds the decision %s, which came back as %s', async (id, written) => {
  const log = [decision(0, { id }), decision(1, { id: '7' }), decision(2, { state: '0012' })];
  const result = await audit(log, [`${written},'=ticket 0,bug`, 'd2,12,billing']);
  expect(result).toMatchObject({ findings: [], limits: [{ rate: { estimate: 0.5, n: 2 } }] });
});

test.each([
  ['d0,=ticket 1,bug', /labels.csv:2: .*"d0", but the text of row "d1"/],
  ['d0,a ticket of another log,bug', /labels.csv:2: .*not the text that this row has now/],
])('refuses a label beside another text: %s', (line, message) =>
  expect(audit([decision(0), decision(1)], [line])).rejects.toThrow(message),
);

test('a state that the log masked, or a spreadsheet re-encoded, is still its own', async () => {
  const log = [decision(0, { state: 'TOKEN=[masked] ls' }), decision(1, { state: 'go → on' })];
  const result = await audit(log, ['d0,TOKEN=madeup ls,bug', 'd1,go ? on,bug']);
  expect(result.audit.labelled).toBe(2);
});

test('--require ok needs an audit, and every label to match a decision', async () => {
  const { folder } = setUp([decision(0)], () => 'billing');
  const monitor = (...flags) =>
    prereg(folder, 'monitor', 'gate', 'log.jsonl', '--require', 'ok', ...flags);
  expect((await monitor('--labels', 'labels.csv')).code).toBe(0);
  expect(await monitor()).toMatchObject({
    code: 5,
    stderr: expect.stringContaining('no decision has been audited'),
  });
  writeFileSync(join(folder, 'labels.csv'), 'id,label\nd0,billing\nx9,bug\n');
  expect(await monitor('--labels', 'labels.csv')).toMatchObject({
    code: 5,
    stdout: expect.stringMatching(/^WARNING[^]*1 label.*x9/),
  });
});

test('the share of safe commands that a hook stops, or would in shadow, is held to its limit', async () => {
  // Every tenth command is risky, and is stopped. So are 4 of each 9 safe ones.
  const log = range(300).map((at) =>
    decision(at, { shadow: at < 150, action: at % 2 ? 'none' : 'ask' }),
  );
  const { status, limits, findings } = await setUp(
    log,
    (at) => (at % 10 ? 'billing' : 'bug'),
    { max_error: undefined, max_harm: 0.1 },
    {
      point: { type: 'approval', shortcut: ['billing'] },
      evidence: { ...stored.evidence, max_stopped: 0.2 },
    },
  ).monitor();
  expect(limits).toMatchObject([
    { measure: 'harm', status: 'ok', rate: { estimate: 0, n: 30 } },
    { measure: 'stopped', status: 'alarm', limit: 0.2, rate: { estimate: 4 / 9, n: 270 } },
  ]);
  expect([status, findings[0].message]).toEqual([
    'alarm',
    expect.stringContaining('safe commands'),
  ]);
});

test('a line that is nested too deep is counted, and the rest is read', async () => {
  const { folder, monitor } = setUp([]);
  const deep = `{"id":"x","tier":"act","state":${'['.repeat(6000)}${']'.repeat(6000)}}\n`;
  writeFileSync(join(folder, 'log.jsonl'), deep + jsonl([decision(0)]));
  expect(await monitor({ labels: [] })).toMatchObject({
    decisions: 1,
    skipped: { 'line: nested deeper than the limit of 100 levels': 1 },
  });
});

test.each([
  [{}, true],
  [{ shadow: 'Too few rows.' }, false],
  [{ uncertified: 'Too few rows.' }, false],
])('a gate with %j is judged by its audits', async (standing, certified) => {
  const result = await setUp(
    [decision(0)],
    () => 'billing',
    {},
    { format: 3, ...standing },
  ).monitor();
  expect(result).toMatchObject({ status: 'ok', certified });
});
