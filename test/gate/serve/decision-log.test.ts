import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { serveGate } from '../../../src/gate/serve/serve-gate.js';
import { lockSpec, runSpec } from '../../../src/index.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { BODY, CARD, FAILED, send, served, stubGate } from './helpers.js';

const linesOf = (path) => readFileSync(path, 'utf8').trimEnd().split('\n');

const SPEC = `prereg: 1
id: live
seed: 1
dataset: { test: log.jsonl, id: id, state: state }
questions:
  topic: { type: choice, instructions: Topic?, label: label, options: [card, loan] }
candidates:
  live: { kind: recorded, file: log.jsonl }
measures:
  right: { metric: accuracy, of: live }
  done: { metric: completion, of: live }
  acted: { metric: accuracy, of: live, where: { tier: act } }
  brier: { metric: brier, of: live }
hypotheses:
  H1: { claim: It works., go: right.lower > 0.9, kill: right.upper < 0.9 }
`;

test('a labelled log is both a dataset and recorded answers', async () => {
  const folder = folderWith({ 'spec.yaml': SPEC });
  const log = join(folder, 'log.jsonl');
  const gate = stubGate((state) => (state === 'slow' ? FAILED : CARD));
  const { send, close } = await served(gate, { log });
  const ids = [];
  for (const state of ['card lost', { text: 'new\ncard' }, 'a loan', 'slow'])
    ids.push((await send({ ...BODY, state })).headers['x-typesafe-request-id']);
  await send('{');
  await close();

  expect(statSync(log).mode & 0o777).toBe(0o600);
  const rows = linesOf(log).map((line) => JSON.parse(line));
  expect(rows.map(({ id }) => id)).toEqual(ids);
  expect(rows[1]).toMatchObject({ ...CARD, format: 1, state: { text: 'new\ncard' }, label: null });
  expect(rows[3]).toMatchObject({ answer: null, tier: 'escalate', error: 'timeout' });

  const labels = ['card', 'card', 'loan', 'card'];
  writeFileSync(log, jsonl(rows.map((row, at) => ({ ...row, label: labels[at] }))));
  const spec = join(folder, 'spec.yaml');
  await lockSpec(spec);
  const { summary } = await runSpec(spec, { out: join(folder, 'out') });
  // By hand: two right, one wrong, one failed. Brier is 0.02 when right and 1.62 when wrong.
  expect(summary.measures).toMatchObject({
    right: { estimate: 0.5, n: 4 },
    done: { estimate: 0.75 },
    acted: { estimate: expect.closeTo(2 / 3), n: 3 },
    brier: { estimate: expect.closeTo(1.66 / 3) },
  });
});

test('a log is continued, even after a torn line; another file is left alone', async () => {
  const folder = folderWith({ 'log.jsonl': '{"format":1,"id":"a', 'data.csv': 'id,text\n' });
  const log = join(folder, 'log.jsonl');
  await (await served(stubGate(), { log })).send();
  expect(JSON.parse(linesOf(log)[1]).answer).toBe('card');
  const opening = (name) => served(stubGate(), { log: join(folder, name) });
  await expect(opening('data.csv')).rejects.toThrow('is not a decision log');
  await expect(opening('absent/log.jsonl')).rejects.toThrow('cannot open the log');
});

test('with a deadline, a long text is logged in part, and a secret at the cut is still masked', async () => {
  const log = join(folderWith(), 'log.jsonl');
  const { send } = await served(stubGate(), { log, deadlineMs: 60_000 });
  const start = 'a '.repeat(16_379);
  const text = `${start}sk-${'A1'.repeat(20)}${' b'.repeat(50_000)}`;
  await send({ ...BODY, state: { text, plan: 'free' } });
  await send();
  expect(linesOf(log).map((line) => JSON.parse(line))).toMatchObject([
    { state: { text: `${start}[masked] b`, plan: 'free' }, state_cut: true },
    expect.not.objectContaining({ state_cut: true }),
  ]);
});

test('decisions follow a rotated log, and /health counts those that could not', async () => {
  const folder = join(folderWith({ 'logs/keep': '' }), 'logs');
  const log = join(folder, 'log.jsonl');
  const server = await serveGate(stubGate(), { port: 0, log, notify: () => {} });
  const decide = () => send(server.url, BODY);
  const lost = async () =>
    (await send(server.url, '', { method: 'GET', path: '/health' })).body.log_lines_lost;
  await decide();
  for (const rotate of [
    () => renameSync(log, `${log}.1`),
    () => rmSync(log),
    () => writeFileSync(log, ''),
    () => (renameSync(log, `${log}.2`), writeFileSync(log, '')),
  ]) {
    rotate();
    await decide();
    expect(linesOf(log).map((line) => JSON.parse(line).answer)).toEqual(['card']);
  }
  expect([linesOf(`${log}.1`).length, await lost()]).toEqual([1, 0]);

  rmSync(folder, { recursive: true });
  await decide();
  mkdirSync(folder);
  await decide();
  expect([linesOf(log).length, statSync(log).mode & 0o777, await lost()]).toEqual([1, 0o600, 1]);
  await expect(server.close()).rejects.toThrow('lacks 1 of the decisions');
});
