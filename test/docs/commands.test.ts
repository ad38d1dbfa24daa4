// Runs every shell command in the README and the guides, in the order of its page.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect, test, vi } from 'vitest';
import { piSession } from '../gate/adapters/scripted-task.js';
import { node, readLines } from '../gate/helpers.js';
import { ROOT } from '../helpers/cli.js';
import { folderWith, jsonl } from '../helpers/folder.js';
import { json, serve } from '../helpers/server.js';
import { ticketRows } from '../helpers/study.js';
import { typed } from '../report/typed-command.js';
import { ciHistory, junitReport } from '../workflows/harvest/ci-history.js';
import { fillSheet, logRows, TEACHER } from '../workflows/label/unlabelled-study.js';

/** These install the package or start this test. `.ci/run` runs both. */
const NOT_RUN = ['npm ci', 'npm test'];

const range = (count) => Array.from({ length: count }, (_, at) => at);

const commandsOf = (page) =>
  marked
    .lexer(readFileSync(join(ROOT, page), 'utf8'))
    .filter(({ type, lang }) => type === 'code' && lang === 'sh')
    .flatMap(({ text }) => text.split('\n'))
    .map((line) => line.replace(/\s+#.*/, '').replace(/^npm run prereg /, 'prereg '))
    .filter((command) => !NOT_RUN.includes(command));

/** Runs a command that must succeed, and returns its JSON output. */
async function run(folder, command) {
  vi.stubEnv('PREREG_CACHE_DIR', join(folder, 'cache'));
  const [program, ...args] = command.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
  expect(program, command).toBe('prereg');
  const stdout = await typed(folder, [program, ...args, '--json']);
  expect(process.exitCode, command).toBeFalsy();
  return JSON.parse(stdout);
}

/**
 * Runs a page's commands, and returns their outputs by subcommand. Before a command that contains
 * a key of `steps`, that step does what the page asks of its reader.
 */
async function follow(page, folder, steps = {}) {
  const outputs = {};
  for (const command of commandsOf(page)) {
    for (const [words, step] of Object.entries(steps)) if (command.includes(words)) await step();
    (outputs[command.split(' ')[1]] ??= []).push(await run(folder, command));
  }
  return outputs;
}

/** A second lexical model stands in for the encoder, which `lock` would download. */
function withoutDownload(folder) {
  const spec = join(folder, 'spec.yaml');
  writeFileSync(spec, readFileSync(spec, 'utf8').replace('encoder, model: balanced', 'lexical'));
}

const GUIDES = {
  'table-to-verdict.md': async (page) => {
    const folder = folderWith({ 'tickets.csv': `id,text,topic\n${ticketRows(150)}` });
    const outputs = await follow(page, folder, { lock: () => withoutDownload(folder) });
    expect(outputs.run[0].status).toBe('confirmatory');
    expect(outputs.run[0].hypotheses.H1.verdict).not.toBe('INVALID');
  },

  'try-prompts.md': async (page) => {
    // The mock is right only if it is told what the options mean. That shows the wiring, and no more.
    const server = await serve(
      json(({ text }) => {
        const answer = text.includes('Charges and') && text.includes('reset') ? 'login' : 'billing';
        const content = JSON.stringify({ topic: { answer, confidence: 0.9 } });
        return { choices: [{ message: { content }, finish_reason: 'stop' }] };
      }),
    );
    const blocks = readFileSync(join(ROOT, page), 'utf8').matchAll(/```yaml\n(.*?)```/gs);
    const [spec, rules] = [...blocks].map(([, text]) => text);
    const folder = folderWith({
      'tickets.csv': `id,text,topic\n${ticketRows(100)}`,
      'spec.yaml': spec.replace('kind: chat', `kind: chat\n    base_url: ${server.url}`),
    });
    const { run: runs } = await follow(page, folder, {
      plan: () => appendFileSync(join(folder, 'spec.yaml'), rules),
    });
    expect(runs.map(({ status, dataset }) => [status, dataset.rows.test])).toEqual([
      ['exploratory', 20],
      ['exploratory', 40],
      ['confirmatory', 60],
    ]);
    expect(runs[2].hypotheses.H1.verdict).toBe('GO');
    expect(runs[2].candidates['nano-terse'].questions.topic.accuracy.estimate).toBeCloseTo(2 / 3);
    expect(server.requests).toHaveLength(3 * 100);
  },

  'logs-to-gate.md': async (page) => {
    const sessions = range(50).map((seed) => [`logs/${seed}.jsonl`, jsonl(piSession(seed))]);
    const folder = folderWith(Object.fromEntries(sessions));
    const { run, replay } = await follow(page, folder);
    expect(run[0].hypotheses.H1.verdict).toBe('GO');
    expect(replay.map(({ recommended }) => recommended)).toEqual(['mask-cold', 'gate']);
  },

  'unlabelled-logs.md': async (page) => {
    // The three topics are equally common, so that the majority baseline is easy to beat.
    const rows = logRows(3000).filter((_, at) => [0, 1, 10].includes(at % 20));
    const folder = folderWith({ 'log.jsonl': jsonl(rows.map(({ text }) => ({ text }))) });
    const spec = join(folder, 'study/spec.yaml');
    const { run: summaries } = await follow(page, folder, {
      '--import': () => fillSheet(join(folder, 'sheet.csv')),
      '--by': () => {
        appendFileSync(join(folder, 'study/teacher.mjs'), TEACHER);
        const teacher = 'candidates:\n  teacher: { kind: module, path: teacher.mjs }\n';
        writeFileSync(spec, readFileSync(spec, 'utf8').replace('candidates:\n', teacher));
      },
    });
    expect(summaries.map(({ hypotheses }) => hypotheses.H1.verdict)).toEqual(['GO', 'GO']);
    expect(summaries.map(({ dataset }) => dataset.rows.train + dataset.rows.test)).toEqual([
      200, 350,
    ]);
    expect(summaries[1].dataset.label_sources).toContainEqual(
      expect.objectContaining({ model: 'teacher', rows: 150 }),
    );
  },

  'plug-in-and-monitor.md': async (page) => {
    // The commands are only text for the gate to classify.
    const commands = range(400).map((at) => `${at % 2 ? 'ls' : 'rm'} file${at}`);
    const isSafe = (command) => (command.startsWith('ls') ? 'yes' : 'no');
    const folder = folderWith({
      'rows.jsonl': jsonl(commands.map((state) => ({ state, label: isSafe(state) }))),
      'spec.yaml': `prereg: 1
id: approval
dataset: { file: rows.jsonl, state: state, split: { train: 0.2, calibration: 0.4, test: 0.4 } }
questions: { safe: { type: noul, instructions: Is it safe?, label: label } }
point: { type: approval, shortcut: yes }
candidates: { words: { kind: lexical } }
gate: { max_harm: 0.2 }`,
    });
    await run(folder, 'prereg lock');
    await run(folder, 'prereg run --out run');
    const [script, log] = [join(folder, 'gate/gate.mjs'), join(folder, 'gate.jsonl')];
    const outputs = await follow(page, folder, {
      '--sheet': () => {
        const lines = commands.map((state, at) => ({ id: `d${at}`, state }));
        expect(node([script, '--log', log], jsonl(lines)).code).toBe(0);
      },
      '--labels': () =>
        fillSheet(join(folder, 'audit.csv'), ({ state }) => ({ label: isSafe(state) })),
    });
    expect(JSON.stringify(outputs.hook[0])).toContain('gate.mjs');
    const [before, after] = outputs.monitor;
    expect(before.decisions).toBe(readLines(log).length);
    expect(before.audit.pending.length).toBeGreaterThan(0);
    expect([after.status, after.audit.labelled]).toEqual(['ok', before.audit.pending.length]);
  },

  'test-triage.md': async (page) => {
    const report = junitReport([['t1', 'connect ECONNRESET'], ['t2']]);
    const outputs = await follow(
      page,
      folderWith({ ...ciHistory(60).files, 'report.xml': report }),
    );
    expect(outputs.run[0].status).toBe('confirmatory');
    expect(outputs.decide.at(-1).counts).toEqual({ rerun: 1, investigate: 0 });
    expect(outputs.monitor[0].decisions).toBe(1);
  },

  'publish-a-study.md': async (page) => {
    const folder = folderWith();
    await run(folder, 'prereg init --dir study');
    await run(folder, 'prereg lock study/spec.yaml');
    const first = await run(folder, 'prereg run study/spec.yaml --out run');
    const outputs = await follow(page, folder);
    expect(outputs.run[0].measures.gain).toEqual(first.measures.gain);
    expect(outputs.diff[0].candidates.words.questions.topic.flipped).toBe(0);
  },
};

test.each(readdirSync(join(ROOT, 'docs/guides')))('the commands in %s work', (name) =>
  GUIDES[name](`docs/guides/${name}`),
);

test('the commands in the README work', async () => {
  const folder = folderWith({ 'tickets.csv': `id,text,topic\n${ticketRows(150)}` });
  const outputs = await follow('README.md', folder, { lock: () => withoutDownload(folder) });
  expect([outputs.demo[0].status, outputs.run[0].status]).toEqual(['confirmatory', 'confirmatory']);
});
