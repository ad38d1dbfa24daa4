import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { InputError, IntegrityError, loadGate } from '../../../src/index.js';
import { prereg } from '../../helpers/cli.js';
import { GATE, gatedRun, MODULE, OWN } from './gated-run.js';

const SURE = 'card '.repeat(6);

async function gateOf(candidate, changes) {
  const made = await gatedRun(candidate, changes);
  return { ...made, result: await made.exported(), gate: loadGate(made.out) };
}

test('failures escalate, and other questions and states are refused', async () => {
  const { gate } = await gateOf({ ...OWN, timeout: '300ms', retries: 0 });
  const decisions = await Promise.all(
    ['throw', 'hang', 'other', 'none', SURE].map((state) => gate.decide(state)),
  );
  expect(
    decisions.map(({ tier, answer, reason }) => [tier, answer, reason?.split(':')[0]]),
  ).toEqual([
    ['escalate', null, 'error'],
    ['escalate', null, 'timeout'],
    ['escalate', null, 'invalid'],
    ['escalate', null, 'missing'],
    ['act', 'card', undefined],
  ]);

  const stop = new AbortController();
  const waiting = ['hang', SURE].map((state) => gate.decide(state, { signal: stop.signal }));
  setImmediate(() => stop.abort());
  for (const { reason } of await Promise.all(waiting)) expect(reason).toMatch(/stopped waiting/);

  expect((await gate.decide(SURE, { question: gate.question })).tier).toBe('act');
  for (const question of [
    'urgent',
    { type: 'score' },
    { instructions: 'Is it urgent?' },
    { options: ['loan', 'card'] },
    { options: ['card'] },
    { options: ['card', 'loan', 'other'] },
    { descriptions: ['A lost card', null] },
  ])
    await expect(gate.decide(SURE, { question })).rejects.toThrow(InputError);
  for (const state of [{ text: SURE }, 7, null, undefined])
    await expect(gate.decide(state)).rejects.toThrow(InputError);

  await gate.close();
  expect(await gate.decide(SURE)).toMatchObject({ tier: 'escalate', reason: 'the gate is closed' });
});

test('fields reach the candidate as a row gave them, and no more calls overlap than in the run', async () => {
  const watching = MODULE.replace(
    '{\n',
    `{ if (globalThis.busy || JSON.stringify(state).search(/^{"text":".*","plan":"\\d"}$/)) return {};
    globalThis.busy = true; await new Promise(setImmediate); globalThis.busy = false;`,
  );
  const { gate } = await gateOf(OWN, {
    dataset: { state: ['text', 'plan'] },
    files: { 'study/own.mjs': watching },
  });
  const decisions = await Promise.all([1, 2, 3].map((plan) => gate.decide({ plan, text: SURE })));
  expect(decisions.map(({ tier }) => tier)).toEqual(['act', 'act', 'act']);
  for (const state of [SURE, { text: SURE }, { text: SURE, plan: 1, more: 1 }, [SURE]])
    await expect(gate.decide(state)).rejects.toThrow(InputError);
});

test.each([
  [{ max_error: 0.15 }, /not declared reversible/],
  [{ max_error: 0.15, reversible: true }, /no verifier/],
  [{ ...GATE, max_error: undefined }, /no limit is set/],
])('%j has no act tier', async (settings, why) => {
  const { gate, result } = await gateOf(OWN, { gate: settings });
  expect(result.never_acts).toMatch(why);
  expect(await gate.decide(SURE)).toMatchObject({ tier: 'ask', reason: result.never_acts });
});

test('a changed gate does not load', async () => {
  const { out } = await gateOf(OWN);
  const file = join(out, 'gate.json');
  const text = readFileSync(file, 'utf8');
  for (const [edited, error] of [
    [text.replace(/"act": [\d.]+/, '"act": 0.01'), IntegrityError],
    [text.slice(0, 100), IntegrityError],
    [text.replace('"format": 3', '"format": 4'), /Upgrade/],
  ]) {
    writeFileSync(file, edited);
    expect(() => loadGate(out)).toThrow(error);
  }
  writeFileSync(file, text);
  expect(() => loadGate(dirname(out))).toThrow(InputError);
  expect((await loadGate(file).decide(SURE)).tier).toBe('act');

  appendFileSync(join(out, 'candidate/own.mjs'), '\n');
  rmSync(join(out, 'spec.lock.json'));
  await expect(loadGate(out).ready()).rejects.toThrow(/lock.json is missing.*own.mjs has changed/s);
  expect(await loadGate(out).decide(SURE)).toMatchObject({ tier: 'escalate', answer: null });
});

test('export leaves nothing behind where the candidate is not the one that ran', async () => {
  const moody = MODULE.replace(
    '{\n',
    "{ if (process.env.GATE_TEST_MOOD) return { topic: 'card' };",
  );
  const { root, out, exported } = await gatedRun(OWN, { files: { 'study/own.mjs': moody } });
  vi.stubEnv('GATE_TEST_MOOD', '1');
  await expect(exported()).rejects.toThrow(/does not repeat the run/);
  writeFileSync(join(root, 'study/own.mjs'), MODULE);
  await expect(exported()).rejects.toThrow(IntegrityError);
  await expect(exported({ candidate: 'nobody' })).rejects.toThrow(/not one of/);
  expect(readdirSync(dirname(out))).toEqual([]);
});

test('a recorded candidate, and a file of keys, are not exported', async () => {
  const recorded = await gatedRun(
    { kind: 'recorded', file: 'answers.csv' },
    {
      files: { 'study/answers.csv': 'id,answer\ntest0,card\n' },
      dataset: { calibration: undefined },
    },
  );
  await expect(recorded.exported({ candidate: 'it' })).rejects.toThrow(/is recorded/);
  const keyed = await gatedRun({ ...OWN, sources: ['.env'] }, { files: { 'study/.env': 'A=b' } });
  await expect(keyed.exported()).rejects.toThrow(/may hold keys/);
});

test('the command exports one that does not qualify only by name, and replaces nothing', async () => {
  const { root, exported } = await gatedRun({ kind: 'majority' });
  const none = await prereg(root, 'export', 'run');
  expect(none).toMatchObject({ code: 2, stderr: expect.stringMatching(/qualifies/) });
  const named = await prereg(root, 'export', 'run', '--candidate', 'it');
  expect(named).toMatchObject({ code: 0, stderr: expect.stringMatching(/it does not qualify/) });
  expect(named.stdout).toMatch(/no act tier/);
  const out = join(root, 'gates/small');
  expect((await loadGate(out).decide(SURE)).tier).not.toBe('act');
  await expect(exported({ out, candidate: 'it' })).rejects.toThrow(/already exists/);
});

test('the command says how to let a gate act that is not declared reversible', async () => {
  const { root } = await gatedRun(OWN, { gate: { max_error: 0.15 } });
  const { stdout } = await prereg(root, 'export', 'run');
  expect(stdout).toMatch(/no act tier[^]*`reversible: true`.*prereg amend/);
});
