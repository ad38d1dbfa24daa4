import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { loadGate } from '../../src/index.js';
import { CHROMIUM } from '../helpers/browser.js';
import { testWith } from '../helpers/resources.js';
import { GATE, gatedRun } from '../workflows/export/gated-run.js';

const GATES = {
  lexical: [{ kind: 'lexical', features: 'fields' }, { calibration: { method: 'temperature' } }],
  shell: [
    { kind: 'shell', safe: 'card' },
    { point: { type: 'approval', shortcut: 'card' }, gate: { max_harm: 0.2 } },
  ],
  cascade: [
    undefined,
    {
      candidates: { it: { kind: 'lexical' }, second: { kind: 'lexical', c: 0.1 } },
      gate: { ...GATE, fallback: 'second' },
    },
  ],
};

// This is a text, because vitest would rewrite the import of a function that runs in the page.
const IN_PAGE = `async ({ name, states }) => {
  const { loadGate } = await import('/' + name + '/portable.mjs');
  const stored = await (await fetch(name + '/gate.json')).json();
  const paths = Object.keys(stored.files).filter((path) => path.endsWith('learnt.bin')).sort().reverse();
  const learnt = await Promise.all(paths.map(async (path) => (await fetch(name + '/' + path)).arrayBuffer()));
  const gate = await loadGate(stored, ...learnt);
  const refusal = (promise) => promise.then(() => 'accepted', (error) => error.message);
  return {
    decisions: await Promise.all(states.map((state) => gate.decide(state))),
    refusals: [
      await refusal(loadGate({ ...stored, seed: 99 }, ...learnt)),
      await refusal(loadGate(stored, learnt[0].slice(0, -4), learnt[1] ?? [])),
      await refusal(loadGate(stored)),
      await refusal(gate.decide({ not: 'a text' })),
    ],
  };
}`;

const comparable = (decision) => ({ ...decision, latency_ms: 0 });
/** Two engines may round the last bit of Math.exp differently. */
const near = (value) =>
  JSON.parse(JSON.stringify(value), (_, one) =>
    typeof one === 'number' ? expect.closeTo(one, 9) : one,
  );

testWith(['browser'], 'portable.mjs decides in Chromium as the library does', async () => {
  const folders = {};
  const server = createServer(({ url }, response) => {
    const [, name, ...path] = url.split('/');
    response.setHeader('content-type', url.endsWith('.mjs') ? 'text/javascript' : 'text/html');
    response.end(folders[name] ? readFileSync(join(folders[name], ...path)) : '');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const browser = await chromium.launch({ executablePath: CHROMIUM });
  onTestFinished(() => browser.close().finally(() => server.close()));
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);

  for (const [name, [candidate, changes]] of Object.entries(GATES)) {
    const { out, exported, testRows } = await gatedRun(candidate, changes);
    await exported({ candidate: 'it', standalone: true, cascade: name === 'cascade' });
    folders[name] = out;
    expect(readFileSync(join(out, 'portable.mjs'), 'utf8')).not.toMatch(
      /\bimport\b|\brequire\(|\bprocess\./,
    );
    const states = [...testRows().map(({ text }) => text), 'Ｃard 卡 é', 'card > loan'];
    const gate = loadGate(out);
    const expected = await Promise.all(states.map((state) => gate.decide(state)));
    await gate.close();
    expect(new Set(expected.map(({ tier }) => tier)).size).toBeGreaterThan(1);

    const { decisions, refusals } = await page.evaluate(
      `(${IN_PAGE})(${JSON.stringify({ name, states })})`,
    );
    expect(decisions.map(comparable)).toEqual(near(expected.map(comparable)));
    expect(refusals).toEqual(
      ['gate.json has changed', 'learnt.bin has changed', 'needs the content', 'is not a text'].map(
        (words) => expect.stringContaining(words),
      ),
    );
  }
});
