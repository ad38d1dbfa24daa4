// This definition and its entry in the list are all the code that the point has.
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { loadGate } from '../../src/gate/load-gate.js';
import { checkSpec } from '../../src/workflows/check/check-spec.js';
import { exportGate } from '../../src/workflows/export/export-gate.js';
import { lockSpec } from '../../src/workflows/lock/lock-spec.js';
import { runSpec } from '../../src/workflows/run/run-spec.js';
import { verifyRun } from '../../src/workflows/verify/verify-run.js';
import { jsonl } from '../helpers/folder.js';
import { failure, smallStudy } from '../helpers/study.js';

vi.mock('../../src/points/points.js', async (original) => {
  const { z } = await import('zod');
  const { cellProblems, definePoint, questionKey, shortcutKey } =
    await import('../../src/points/point.js');
  const skipReview = definePoint({
    schema: z.strictObject({
      type: z.literal('review'),
      question: questionKey,
      shortcut: shortcutKey('a change is merged unread'),
      lines: z.string(),
    }),
    title: 'Code review',
    columns: ['lines'],
    shortcut: {
      row: 'A change',
      taken: 'Merged unread',
      saving: {
        metric: 'shortcut_share',
        title: 'Merged unread',
        says: (share) => `merges ${share} unread`,
      },
      harm: {
        metric: 'bugs_merged',
        title: 'Bugs merged',
        says: (share) => `, with ${share} of the bugs`,
      },
    },
    metrics: {
      large_unread: {
        name: 'share of large changes merged unread',
        build: ({ items, taken }, { lines }) => ({
          hits: taken.map((one, row) => one & Number(Number(items[row].cells[lines]) > 50)),
        }),
      },
    },
    figures: () => ({ shortcut_share: { title: 'Unread' }, bugs_merged: { title: 'Bugs merged' } }),
    problems: ({ lines }, { test }) => cellProblems(['lines', lines], test, 'a number', () => true),
    cautions: () => ['Nobody reads what is merged.'],
  });
  return { POINTS: [...(await original()).POINTS, skipReview] };
});

test('a decision point that is one file is checked, measured, reported, verified and exported', async () => {
  // In each split, one of every four changes is a bug. The rule misses the bug in test row 0 alone.
  const rows = (split, count) =>
    jsonl(
      Array.from({ length: count }, (_, at) => ({
        id: `${split}${at}`,
        text: `${at % 4 === 0 && !(split === 't' && at === 0) ? 'bug' : 'fine'} ${at}`,
        ok: at % 4 !== 0,
        Lines: at,
      })),
    );
  const study = smallStudy({
    'c.jsonl': rows('c', 200),
    't.jsonl': rows('t', 100),
    'rule.js': `export default (text) => ({ answers: { ok: { probabilities: text.startsWith('bug') ? { no: 0.9, yes: 0.1 } : { no: 0.1, yes: 0.9 } } } });`,
    'spec.yaml': `prereg: 1
id: review
dataset: { calibration: c.jsonl, test: t.jsonl, id: id, state: text }
questions: { ok: { type: noul, instructions: Is it fine?, label: ok } }
candidates: { rule: { kind: module, path: rule.js } }
point: { type: review, shortcut: yes, lines: size }
gate: { max_harm: 0.1, reversible: true, verifier: The tests. }
measures:
  bugs: { metric: bugs_merged, of: rule }
  large: { metric: large_unread, of: rule }
`,
  });
  expect((await failure(checkSpec(study.spec))).message).toContain('there is no column "size"');
  study.edit('spec.yaml', 'lines: size', 'lines: lines');
  await lockSpec(study.spec);
  const { measures, gate } = (await runSpec(study.spec, study)).summary;
  expect(measures.bugs).toMatchObject({ estimate: 1 / 25, n: 25 });
  // Rows 51 to 99 are large, and 12 of those 49 are bugs.
  expect(measures.large.estimate).toBe(0.37);
  expect(gate.recommendation).toContain('merges 76.0% unread, with 4.0% of the bugs');
  expect(study.read('out/report.md')).toMatch(/## Code review[^]*Nobody reads what is merged/);
  expect((await verifyRun(study.out)).recomputed).toContain('gate.candidates.rule.harm.estimate');

  const { folder } = await exportGate(study.out, { out: join(study.folder, 'gate') });
  const exported = loadGate(folder);
  expect((await exported.decide('fine')).shortcut).toBe(true);
  expect((await exported.decide('bug')).shortcut).toBe(false);
  await exported.close();
});
