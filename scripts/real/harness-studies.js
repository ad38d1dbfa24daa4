// Locks and runs each template on its real sets, and prints the table of docs/studies.md.
// Usage: node scripts/real/harness-studies.js DATA_DIR WORK_DIR [SET…], with DATA_DIR/SET/data.jsonl
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse, stringify } from 'yaml';
import { lockSpec, runSpec } from '../../dist/index.js';

/** Test failures, where the template has whole jobs: no dates, no log, and other labels. */
function forDefects4j(spec) {
  delete spec.fields;
  spec.dataset = { ...spec.dataset, time: undefined, split: undefined, folds: 5 };
  Object.assign(spec.questions.flaky, {
    instructions: 'Did this test fail for a reason that has nothing to do with the bug?',
    positive: 'unrelated',
    criteria: {
      yes: 'The environment, the order of tests, timing, or a test that is simply broken.',
      no: 'The code under test gives a wrong result.',
    },
  });
}

const SETS = {
  'rerank-swebench': ['rerank'],
  'compaction-swebench': ['compaction'],
  'triage-ci-veloren': ['test-triage'],
  'triage-tests-defects4j': ['test-triage', forDefects4j],
  'routing-swebench': ['routing'],
  'routing-gsm8k': ['routing'],
  'routing-mmlu': ['routing'],
  'approval-dippy': ['approval'],
  'priority-hadoop': ['issue-priority'],
};

function specFor(set) {
  const [template, adapt] = SETS[set];
  const text = readFileSync(
    new URL(`../../templates/${template}/spec.yaml`, import.meta.url),
    'utf8',
  );
  const spec = parse(text.replace(/^ {2}# (encoder|similar):/gm, '  $1:'));
  adapt?.(spec);
  const metric = template === 'issue-priority' ? 'macro_f1' : 'auroc_label';
  for (const of of Object.keys(spec.candidates)) spec.measures[`table_${of}`] = { metric, of };
  // Long fields are slow at full precision, which only the reranking study can afford.
  const light = template === 'rerank' ? {} : { dtype: 'q8', max_tokens: 128 };
  for (const name of ['encoder', 'similar'])
    Object.assign(spec.candidates[name], { threads: 1, ...light });
  return { ...spec, id: set };
}

const [data, work, ...named] = process.argv.slice(2);
for (const set of named.length > 0 ? named : Object.keys(SETS)) {
  const folder = join(work, set);
  const spec = join(folder, 'spec.yaml');
  if (!existsSync(spec)) {
    mkdirSync(folder, { recursive: true });
    symlinkSync(resolve(data, set, 'data.jsonl'), join(folder, 'data.jsonl'));
    writeFileSync(spec, stringify(specFor(set), { aliasDuplicateObjects: false }));
  }
  const { digest } = await lockSpec(spec);
  const { summary } = await runSpec(spec, { out: join(folder, 'run') });
  const cell = (name) => {
    const { estimate, lower, upper } = summary.measures[`table_${name}`] ?? {};
    if (estimate === undefined) return '';
    return `${estimate.toFixed(2)}${lower === null ? '' : ` (${lower.toFixed(2)}–${upper.toFixed(2)})`}`;
  };
  const column = Object.keys(summary.candidates).find(
    (name) => summary.candidates[name].kind === 'column',
  );
  const verdicts = Object.values(summary.hypotheses).map(({ verdict }) => verdict);
  const cells = ['floor', column, 'words', 'encoder', 'similar'].map(cell);
  console.log(
    `| ${[set, summary.dataset.rows.test, ...cells, verdicts.join(', '), digest.slice(0, 8)].join(' | ')} |`,
  );
}
