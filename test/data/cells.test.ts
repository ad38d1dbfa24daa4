// Expected values: those of the same study with clean files, or worked by hand.
import { expect, test } from 'vitest';
import { checkSpec, lockSpec, runSpec, verifyRun } from '../../src/index.js';
import { openStudy } from '../../src/workflows/study/open-study.js';
import { failure, smallStudy } from '../helpers/study.js';

const csv = (...rows) => `${rows.join('\n')}\n`;
const ROWS = csv('id,g,label', '1,x,yes', '2,y,no', '3,z,yes');
const ANSWERS = csv('id,answer', '1,yes', '2,no', '3,no');

const studyOf = ({
  rows = ROWS,
  answers = ANSWERS,
  question = 'type: noul',
  dataset = 'test: rows.csv',
  candidate = 'kind: recorded, file: answers.csv',
  more = '',
}) =>
  smallStudy({
    'spec.yaml': `prereg: 1
id: cells
dataset: { ${dataset}, id: id, group: g }
questions: { q: { instructions: Which?, label: label, ${question} } }
candidates: { it: { ${candidate} } }
intervals: { resamples: 1000 }
${more}`,
    'rows.csv': rows,
    'answers.csv': answers,
  });

async function run(settings) {
  const study = studyOf(settings);
  await lockSpec(study.spec);
  const { summary } = await runSpec(study.spec, study);
  await verifyRun(study.out);
  return {
    summary,
    decisions: study
      .read('out/decisions.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  };
}

test('recorded numbers may have decimal commas, percentages and thousands', async () => {
  const answers = csv(
    'id,probabilities,confidence,latency_ms,cost_usd,error',
    '1,"0,875","57,7%","1.234,5","0,001",NA',
    '2,"{""yes"":""25%"",""no"":0.75}",100%,1.000,NaN,False',
  );
  expect((await run({ answers })).decisions.slice(0, 2)).toMatchObject([
    { probabilities: [0.125, 0.875], confidence: 0.577, latency_ms: 1234.5, cost_usd: 0.001 },
    { probabilities: [0.75, 0.25], confidence: 1, latency_ms: 1000 },
  ]);
});

test('a column candidate and a size are judged by their whole column', async () => {
  const { summary, decisions } = await run({
    rows: csv('id,g,label,N', '1,x,yes,1.000', '2,y,no,"249,5"', '3,z,yes,"750,5"'),
    candidate: 'kind: column, column: n, yes_when: high',
    more: 'point: { type: compaction, shortcut: no, size: n }',
  });
  expect(decisions.map(({ probabilities }) => probabilities[1])).toEqual([5 / 6, 1 / 6, 3 / 6]);
  expect(summary.point.candidates.it.figures.tokens_saved.estimate).toBeCloseTo(249.5 / 2000, 12);
});

test('`where` takes booleans and integers as pandas writes them', async () => {
  const { summary } = await run({
    rows: csv(
      'id,g,label,made,year',
      '1,x,yes,True,2023.0',
      '2,y,no,False,2023.0',
      '3,z,yes,False,2024.0',
    ),
    dataset: 'test: rows.csv, where: { made: { not: true } }',
    more: 'measures: { old: { metric: accuracy, of: it, where: { year: 2023 } } }',
  });
  expect(summary.dataset.rows.test).toBe(2);
  expect(summary.measures.old).toMatchObject({ estimate: 1, n: 1 });
});

test('groups and answers that pandas wrote as floats are the integers', async () => {
  const settings = {
    rows: csv('id,g,label', '1,7.0,1', '2,8.0,2'),
    answers: csv('id,answer', '1,1.0', '2,'),
    question: 'type: score, levels: [1, 2]',
  };
  expect((await run(settings)).decisions.find(({ item }) => item === '1').answer).toBe('1');
  const { study } = await openStudy(studyOf(settings).spec, () => {});
  expect(study.items.test.map(({ group }) => group)).toEqual(['7', '8']);
});

test('a recorded failure keeps the time that it took', async () => {
  const answers = csv('id,answer,error,latency_s', '1,,timeout,30', '2,maybe,,2', '3,,,1');
  const waits = (await run({ answers })).decisions.map(({ item, wait_ms }) => [item, wait_ms]);
  expect(Object.fromEntries(waits)).toEqual({ 1: 30_000, 2: 2000, 3: 1000 });
});

test('a module is found where the disk keeps its accents decomposed', async () => {
  const study = studyOf({
    dataset: 'test: rows.csv, state: g',
    candidate: 'kind: module, path: règles.mjs',
  });
  study.write('règles.mjs'.normalize('NFD'), 'export default () => ({ q: true });');
  const { summary } = await runSpec(study.spec, { out: study.out, explore: true, on: 'test' });
  expect(summary.candidates.it.questions.q.accuracy.estimate).toBe(2 / 3);
});

test('a noul takes each spelling of yes and no', async () => {
  const words = ['TRUE', 'false', 'Yes', 'NO', '1', '0', '1.0', '0.00', ' y', '"0,0"'];
  const rows = csv('id,g,label', ...words.map((word, id) => `${id},g,${word}`));
  const { study } = await openStudy(studyOf({ rows }).spec, () => {});
  expect(study.items.test.map(({ labels }) => labels.q).join('')).toBe('yesno'.repeat(5));
});

const labelled = (...labels) =>
  csv('id,g,label', ...labels.map((label, at) => `${at + 1},g,${label}`));

// prettier-ignore
test.each([
  [{ rows: `${ROWS} 1,x,no\n` }, /rows.csv:5: the id "1" in column "id" is also at rows.csv:2/],
  [{ rows: `${ROWS}4,,no\n` }, /rows.csv:5: the group in column "g" is empty/],
  [{ rows: `${ROWS}4,x,maybe\n` }, /rows.csv:5: the label "maybe" in column "label"/],
  [{ rows: labelled('bug', 'Bug '), question: 'type: choice, options: [bug, ask]' }, /rows.csv:3: .*\n.*"bug"\? They differ only in case/],
  [{ rows: labelled('log in', 'ask', 'Login'), question: 'type: choice' }, /rows.csv:4: column "label" holds "Login" and, at rows.csv:2, "log in"/],
  [{ rows: labelled('1', '0', '1.0'), question: 'type: noul, positive: 1' }, /rows.csv:4: .*mean the same/],
  [{ rows: labelled(...Array(10_001).keys()), question: 'type: choice' }, /rows.csv:10002: .*over 10000 different labels/],
  [{ rows: labelled('yes', 'no'), dataset: 'file: rows.csv, split: { train: 0.5, test: 0.5 }' }, /spec.yaml:3: the \w+ split is empty/],
  [{ dataset: 'test: rows.csv, date_order: dmy' }, /`date_order` is about `time`/],
  [{ answers: csv('id,answer,confidence', '1,yes,120%') }, /answers.csv:2: .*"confidence" holds 120%/],
  [{ answers: csv('id,answer,latency_ms', '1,yes,"1,234"') }, /answers.csv:2: .*"latency_ms" .*could be 1234 or 1.234/],
  [{ answers: csv('id,answer,confidence,latency_ms', '1,yes,"0,9",1.234') }, /could be 1.234 or 1234/],
  [{ rows: csv('id,g,label,n', '1,x,yes,"1,234"'), candidate: 'kind: column, column: n, yes_when: high' }, /rows.csv:2: .*column "n" .*could be/],
])('refusal %#', async (settings, message) => {
  const error = await failure(checkSpec(studyOf(settings).spec));
  expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});

// prettier-ignore
test.each([
  [{ rows: `${ROWS}4,X,no\n` }, 'the groups "x" and "X" differ only in case'],
  [{ answers: csv('id,answer', '1,Yes'), question: 'type: choice' }, 'the answer "Yes" differs from "yes"'],
  [{ answers: csv('id,answer', '1,no '), question: 'type: choice, options: [yes, no]' }, 'the answer "no " differs'],
  [{ answers: csv('id,answer', '1,maybe') }, 'the answer "maybe" is no option of "q"'],
  [{ answers: csv('id,question,answer', '1,q,yes', '2,Q,no') }, 'the question "Q" differs from "q"'],
  [{ dataset: 'test: rows.csv, where: { g: { not: w } }' }, 'no row has "w" in column "g"'],
  [{ candidate: 'kind: recorded, file: answers.csv, where: { id: { not: 4 } }' }, 'no row has "4"'],
  [{ rows: csv('id,g,label,s', "1,x,yes,{'a': 1}"), dataset: 'test: rows.csv, state: s' }, 'a Python dict'],
])('lookalike %# is pointed out', async (settings, message) => {
  const { warnings } = await openStudy(studyOf(settings).spec, () => {});
  expect(warnings.map((warning) => warning.message).join()).toContain(message);
});

test('own code keeps yes and no where the label false means yes', async () => {
  const study = studyOf({
    rows: labelled('false', 'false', 'true'),
    question: 'type: noul, positive: false',
    dataset: 'test: rows.csv, state: g',
    candidate: 'kind: module, path: yes.mjs',
  });
  study.write('yes.mjs', 'export default () => ({ q: true });');
  const { summary } = await runSpec(study.spec, { out: study.out, explore: true, on: 'test' });
  expect(summary.candidates.it.questions.q.accuracy.estimate).toBe(2 / 3);
});
