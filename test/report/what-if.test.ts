import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { markdownReport } from '../../src/report/markdown.js';
import { block, gated, mixed } from '../analysis/gate/studies.js';
import { times } from '../analysis/study.js';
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

/** 100 rows that may take the shortcut, and 100 that may not, of which `slipping` look safe. */
const failures = (slipping, safe = 100) => {
  const at = (count, risk, label) =>
    times(count, { answer: risk > 0.5 ? 'b' : 'a', probabilities: [1 - risk, risk], label });
  return [
    at(safe, 0.1, 'a'),
    at(100 - safe, 0.9, 'a'),
    at(slipping, 0.1, 'b'),
    at(100 - slipping, 0.9, 'b'),
  ].flat();
};

const triage = (slipping, gate = { max_harm: 0.1, reversible: true, verifier: 'A rerun.' }) =>
  gated({
    gate,
    calibration: { m: failures(0), rule: failures(0, 20) },
    test: { m: failures(slipping), rule: failures(0, 20) },
    spec: { point: { type: 'test-triage', shortcut: 'a' } },
    measures: { lead: { metric: 'shortcut_share', of: 'm', minus: 'rule' } },
    hypotheses: { H1: { claim: 'It leads.', go: 'lead.lower > 0', kill: 'lead.upper < 0' } },
  });

test("a point's first screen says whether to turn the gate on, and draws it on its own curve", async () => {
  const summary = await triage(2);
  const text = markdownReport(summary).split('\n---\n')[0].replaceAll('**', '');
  expect(text).toMatch(/Turn the gate on, with m: .* 51\.0% .* 2\.0% .*\n\n.* m is a /);
  expect(text).toContain('m stands at 51.0% for 2.0%');
  expect(text).toContain('The dashed line is the limit of 10.0%');
  expect(summary.point.candidates.m.gate_curve).toContainEqual({ x: 0.51, y: 0.02 });
  expect(summary.hypotheses.H1.verdict).toBe('GO');
});

test('a gate that broke its limit gets no GO for its lead over another', async () => {
  const summary = await triage(12);
  expect(summary.hypotheses.H1).toMatchObject({
    verdict: 'AMBIGUOUS',
    reason_code: 'over_limit',
    go: { held: true },
  });
  expect(markdownReport(summary).split('\n---\n')[0]).toContain('m broke its limit');
});

test('under an error limit alone, a gate that harms most rows does not qualify', async () => {
  const { gate } = await triage(95, { max_error: 0.5 });
  expect(gate.candidates.m.reason).toMatch(/^95\.0% of the rows that must not take the shortcut/);
});
