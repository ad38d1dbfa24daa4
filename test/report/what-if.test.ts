import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { markdownReport } from '../../src/report/markdown.js';
import { block, gated, mixed } from '../analysis/gate/studies.js';
import { exploredStudy } from './explored-study.js';

const plain = (text) =>
  [text]
    .flat()
    .map((part) => part.text ?? part)
    .join('');

test.each([
  'gate: { latency: { p95: 100ms }, max_error: 0.05 }',
  'gate: { max_harm: 0.1 }\npoint: { type: test-triage, shortcut: no }',
  'gate: { max_stopped: 0.1 }\npoint: { type: approval, shortcut: yes }',
])('at every position of the controls, the headline agrees with the table: %s', async (more) => {
  const { out } = await exploredStudy({ calibration: 300, more });
  const page = readFileSync(join(out, 'report.html'), 'utf8');
  const { controls, scenarios, pool } = JSON.parse(/<script type[^>]*>([^<]*)/.exec(page)[1]);
  const leads = new Set();
  for (const [position, scenario] of Object.entries(scenarios)) {
    const [, limit, threshold] = position.split(',').map((step, at) => controls[at].steps[step]);
    const headline = plain(pool[scenario.answer]);
    const notes = scenario.notes.map((note) => pool[note]).join(' ');
    const [, lead, name] = /^(None|Use|Run) (\w+)/.exec(headline);
    const chosen = scenario.rows.map((row) => pool[row]).filter(([cell]) => cell.style);
    leads.add(lead);
    expect(
      chosen.map(([cell]) => cell.text),
      headline,
    ).toEqual(lead === 'None' ? [] : [name]);
    expect(/confidence, the chosen/.test(notes) && /void|nothing is/.test(notes)).toBe(false);
    if (lead === 'None') continue;
    expect(lead === 'Use', headline).toBe(threshold === 'automatic');
    const cells = chosen[0].map(plain);
    const [gain, price] = cells.slice(-2).map((cell) => cell.split(' ')[0]);
    for (const figure of [gain, price]) expect(headline).toContain(figure);
    expect(cells).not.toContain('no');
    const limited = more.includes('max_stopped') ? gain : price;
    expect(parseFloat(limited), headline).toBeLessThanOrEqual(parseFloat(limit));
  }
  expect([...leads].sort()).toEqual(['None', 'Run', 'Use']);
});

test('a chart does not call a rule met where the verdict could not use it', async () => {
  const text = markdownReport(
    await gated({
      gate: { max_error: 0.01 },
      calibration: mixed({ m: block(50, 0.9) }),
      test: mixed({ m: block(200, 0.9) }),
      measures: { acted: { metric: 'coverage', of: 'm' } },
      hypotheses: { H1: { claim: 'It acts.', go: 'acted.lower > 0.5', kill: 'acted.upper < 0.5' } },
    }),
  );
  expect(text).toMatch(/KILL · upper end \S+ 0\.5: not shown/);
  expect(text.split('\n---\n')[0]).toMatch(/AMBIGUOUS.*\n.*cannot be certified on 50 calibration/);
});
