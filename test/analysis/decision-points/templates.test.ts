import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkSpec, lockSpec, runSpec } from '../../../src/index.js';
import { initStudy } from '../../../src/workflows/init/init-study.js';
import { openStudy } from '../../../src/workflows/study/open-study.js';
import { folderWith } from '../../helpers/folder.js';
import { dataFile, testWith } from '../../helpers/resources.js';
import { failure } from '../../helpers/study.js';

const REAL = {
  compaction: 'compaction-swebench',
  rerank: 'rerank-swebench',
  'test-triage': 'triage-ci-veloren',
  routing: 'routing-mmlu',
  approval: 'approval-dippy',
  'issue-priority': 'priority-hadoop',
};

async function started(template, from = '', to = '') {
  const folder = folderWith();
  await initStudy(template, folder);
  const spec = join(folder, 'spec.yaml');
  const text = readFileSync(spec, 'utf8');
  expect(text).toContain(from);
  writeFileSync(spec, `${text.replace(from, to)}intervals: { resamples: 1000 }\n`);
  return { folder, spec };
}

const said = (problems) => problems.map(({ message }) => message).join('\n');

test.each(Object.keys(REAL))(
  '%s warns only of its few rows, and runs to a verdict',
  async (template) => {
    const { folder, spec } = await started(template);
    // The sample rows are too few for any limit. Only the rerank template has none.
    expect((await checkSpec(spec)).warnings.map(({ message }) => message)).toEqual(
      template === 'rerank'
        ? []
        : [expect.stringMatching(/^max_(harm|stopped) cannot be certified/)],
    );
    await lockSpec(spec);
    const { summary } = await runSpec(spec, { out: join(folder, 'out') });
    expect(summary.hypotheses.H1.verdict).not.toBe('INVALID');
    expect(summary.point.candidates.words.curve.length).toBeGreaterThan(0);
    const report = readFileSync(join(folder, 'out', 'report.md'), 'utf8');
    expect(report.includes('judges the text of a command')).toBe(template === 'approval');
  },
);

test.each([
  ['routing', 'state: state', 'state: [state, strong_correct]', /"strong_correct" is in the state/],
  ['routing', 'cheap: cheap_correct', 'cheap: group', /"group" is not yes\/no/],
  ['routing', 'kind: majority', 'kind: column, column: strong_correct, yes_when: low', /outcome/],
  ['compaction', 'size: output_chars', 'size: chars', /no column "chars"/],
  ['compaction', 'shortcut: no', 'shortcut: not_needed', /"not_needed" is not an answer/],
  ['compaction', 'field: steps_ago', 'field: tool', /"tool" holds .* not a number/],
  ['rerank', 'column: retrieval_rank', 'column: label', /"label" is a label/],
  ['rerank', 'group: group', '', /no groups to rank within/],
  ['approval', 'metric: risky_allowed', 'metric: needed_lost', /needs its decision point/],
])('%s: refuses "%s" changed to "%s"', async (template, from, to, message) => {
  const { spec } = await started(template, from, to);
  expect(said((await failure(checkSpec(spec))).problems)).toMatch(message);
});

test.each([
  ['approval', '  max_stopped:', '  reversible: true\n  max_stopped:', /cannot be undone/],
  ['routing', 'shortcut: yes', 'shortcut: no', /cheap model fails on every/],
])('%s: warns of "%s" changed to "%s"', async (template, from, to, message) => {
  const { spec } = await started(template, from, to);
  expect(said((await checkSpec(spec)).warnings)).toMatch(message);
});

testWith(['data'], 'each template reads its real set once the file is changed', async () => {
  const firstRow = (path) => JSON.parse(readFileSync(path, 'utf8').split('\n')[0]);
  const shape = (row) => [row, typeof row.state === 'string' ? {} : row.state].map(Object.keys);
  for (const [template, name] of Object.entries(REAL)) {
    const real = dataFile(`${name}/data.jsonl`);
    const { folder, spec } = await started(template, 'file: data.jsonl', `file: ${real}`);
    expect((await openStudy(spec, () => {})).study.items.test.length).toBeGreaterThan(100);
    expect(shape(firstRow(join(folder, 'data.jsonl')))).toEqual(shape(firstRow(real)));
  }
});

const gsm8k = (dataset) =>
  join(
    folderWith({
      'spec.yaml': `prereg: 1
id: gsm8k
dataset: { use: routing-gsm8k${dataset} }
point: { type: routing, shortcut: yes, cheap: mistralai/Mixtral-8x7B-Instruct-v0.1, strong: gpt-4-1106-preview }
candidates: { floor: { kind: majority } }
intervals: { resamples: 1000 }
`,
    }),
    'spec.yaml',
  );

test("routing-gsm8k keeps the models' responses out of the state", async () => {
  const error = await failure(checkSpec(gsm8k(', state: [prompt, gpt-4-1106-preview_response]')));
  expect(said(error.problems)).toMatch(/cannot be state/);
});

// Expected values: the set's SOURCE.md. Both right 747, only strong 383, only cheap 95, neither 94.
testWith(['data'], 'routing-gsm8k gives the counts of its source', async () => {
  const spec = gsm8k('');
  await lockSpec(spec);
  const { summary } = await runSpec(spec, { out: join(spec, '..', 'out') });
  expect(summary.dataset.rows.test).toBe(1319);
  expect(summary.point.references).toEqual({
    always_cheap: { strong_share: 0, task_success: (747 + 95) / 1319 },
    always_strong: { strong_share: 1, task_success: (747 + 383) / 1319 },
    oracle: { strong_share: 383 / 1319, task_success: (1319 - 94) / 1319 },
  });
});
