import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  compareRun,
  exportGate,
  loadGate,
  lockSpec,
  mergeRuns,
  planSpec,
  publishRun,
  rebuildReport,
  runSpec,
  verifyRun,
} from '../../src/index.js';
import { timestampLock } from '../../src/run/timestamps/timestamp-lock.js';
import { monitorGate } from '../../src/workflows/monitor/monitor-gate.js';
import { runShard, stopRun } from '../../src/workflows/run/run-spec.js';
import { testWith } from '../helpers/resources.js';
import { failure, smallStudy, SPEC } from '../helpers/study.js';
import { gatedRun } from '../workflows/export/gated-run.js';
import { authority, listening } from './timestamps/authority.js';
import fc from 'fast-check';

/** A study with a finished run, its bundle, two shards, and a run that was paused after 40 calls. */
async function storedStudy() {
  const study = smallStudy({ 'spec.yaml': `${SPEC}intervals: { resamples: 1000 }\n` });
  const at = (name) => join(study.folder, name);
  await lockSpec(study.spec);
  const stop = new AbortController();
  const progress = ({ task, done }) => task === 'words: deciding' && done === 10 && stop.abort();
  await failure(runSpec(study.spec, { out: at('paused'), signal: stop.signal, progress }));
  for (const index of [1, 2])
    await runShard(study.spec, { index, count: 2 }, { out: at(`s${index}`) });
  await runSpec(study.spec, study);
  await publishRun(study.out, { to: at('site'), withData: true });
  return { ...study, at };
}

/** The path of every value in a parsed file. */
const leaves = (value, path = []) =>
  typeof value === 'object' && value !== null
    ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]))
    : [path];

const SWAPS = { billing: 'login', login: 'billing', confirmatory: 'exploratory', GO: 'KILL' };
/** The end of a text in base64 may be padding, so a long text is changed before that. */
function withOneChange(text) {
  const at = Math.max(0, text.length - (text.length > 100 ? 8 : 1));
  return `${text.slice(0, at)}${text[at] === '1' ? 2 : 1}${text.slice(at + 1)}`;
}
const another = (value) =>
  typeof value === 'string'
    ? (SWAPS[value] ?? withOneChange(value))
    : typeof value === 'number'
      ? value + 1
      : !value;

/** No hash covers these. They say where files are, and a wrong one finds nothing. */
const LOCATIONS = ['spec_folder', 'spec_file', 'folder'];

/** Changes or deletes one value, and returns its key. */
function editOneValue(file, pick, remove, skipped = LOCATIONS) {
  const text = readFileSync(file, 'utf8');
  const isLines = !file.endsWith('.json');
  const parse = file.endsWith('.checksums') ? String : JSON.parse;
  const print = file.endsWith('.checksums') ? String : JSON.stringify;
  const root = isLines
    ? text
        .trim()
        .split('\n')
        .map((line) => parse(line))
    : JSON.parse(text);
  const paths = leaves(root).filter(
    (path) => !skipped.includes(path.at(-1)) && path[0] !== 'fingerprints',
  );
  const path = paths[pick % paths.length];
  const parent = path.slice(0, -1).reduce((inner, key) => inner[key], root);
  const key = path.at(-1);
  // The manifest of a bundle need not list every file.
  if (!remove || file.endsWith('bundle.json')) parent[key] = another(parent[key]);
  else if (Array.isArray(parent)) parent.splice(Number(key), 1);
  else delete parent[key];
  writeFileSync(file, isLines ? `${root.map((line) => print(line)).join('\n')}\n` : print(root));
  return path.join('.');
}

test('an edit of one stored value is caught by every command that relies on it', async () => {
  const { at, spec, out } = await storedStudy();
  const onFinished = {
    run: () => runSpec(spec, { out }),
    compare: () => compareRun(out),
    export: () => exportGate(out, { out: at('gate'), candidate: 'words' }),
    report: () => rebuildReport(out),
    plan: () => planSpec(spec, { pilot: out }),
    publish: () => publishRun(out, { to: at('other') }),
  };
  const onPaused = {
    resume: () => runSpec(spec, { out: at('paused') }),
    stop: () => stopRun(spec, 'Enough.', { out: at('paused') }),
  };
  const merge = { merge: () => mergeRuns([at('s1'), at('s2')], { out: at('merged') }) };
  const next = { run: () => runSpec(spec, { out: at('next') }) };
  const inRun = ['run.json', 'decisions.jsonl', 'spec.lock.json', 'spec.ledger.jsonl'];
  const targets = [
    ...inRun.map((name) => [`out/${name}`, onFinished]),
    ...inRun.map((name) => [`s2/${name}`, merge]),
    ...[...inRun, 'decisions.checksums'].map((name) => [`paused/${name}`, onPaused]),
    ['spec.ledger.jsonl', next],
    ...['bundle.json', 'summary.json', 'run.json'].map((name) => [
      `site/small/${name}`,
      { verify: () => verifyRun(at('site/small')) },
    ]),
  ];
  for (const [name, commands] of targets) {
    const before = readFileSync(at(name));
    const property = fc.asyncProperty(fc.nat(), fc.boolean(), async (pick, remove) => {
      writeFileSync(at(name), before);
      const key = editOneValue(at(name), pick, remove);
      for (const [command, call] of Object.entries(commands)) {
        const error = await call().then(
          () => undefined,
          (thrown) => thrown,
        );
        const isRefused = error?.exitCode === 3 || /Upgrade|is unfinished/.test(error?.message);
        expect(isRefused, `${command} after ${name} ${key}: ${error?.stack}`).toBe(true);
      }
      rmSync(at('next'), { recursive: true, force: true });
    });
    const numRuns = Number(process.env.PROPERTY_RUNS ?? (name.startsWith('out/') ? 4 : 3));
    await fc.assert(property, { numRuns, seed: 13, endOnFailure: true });
    writeFileSync(at(name), before);
  }
  // With every file restored, the same commands work.
  for (const call of [onFinished.compare, onPaused.resume, merge.merge]) await call();
}, 600_000);

test('an edit of any one value of a gate is caught', async () => {
  const { out, exported } = await gatedRun({ kind: 'lexical' });
  await exported({ candidate: 'it' });
  const log = join(out, '../log.jsonl');
  writeFileSync(log, '');
  const start = async () => loadGate(out).ready();
  for (const [name, calls] of [
    ['gate.json', [start, () => monitorGate(out, log)]],
    ['spec.lock.json', [start]],
  ]) {
    const file = join(out, name);
    const before = readFileSync(file, 'utf8');
    // One hash covers the whole lock, so a few of its many values are enough.
    const picks = name === 'gate.json' ? leaves(JSON.parse(before)).keys() : [0, 20, 400];
    for (const pick of picks) {
      for (const remove of [false, true]) {
        const key = editOneValue(file, pick, remove, []);
        for (const call of calls) {
          const { exitCode, message } = await failure(call());
          expect(exitCode === 3 || /Upgrade/.test(message), `${name} ${key}`).toBe(true);
        }
        writeFileSync(file, before);
      }
    }
  }
  await start();
  const model = readFileSync(join(out, 'learnt.bin'));
  model[model.length >> 1] ^= 1;
  writeFileSync(join(out, 'learnt.bin'), model);
  expect((await failure(start())).exitCode).toBe(3);
});

testWith(['openssl'], 'after an edit of timestamps.json, no run counts as dated', async () => {
  const { spec, folder, read, write } = smallStudy({
    'spec.yaml': `${SPEC}intervals: { resamples: 1000 }\n`,
  });
  const tsa = authority();
  await timestampLock(spec, (await lockSpec(spec)).digest, new URL(await listening(tsa.reply)));
  const runAndVerify = async (name) => {
    await runSpec(spec, { out: join(folder, name) });
    return verifyRun(join(folder, name), { tsaCa: tsa.root });
  };
  const before = read('spec.timestamps.json');
  for (const pick of leaves(JSON.parse(before)).keys()) {
    for (const remove of [false, true]) {
      const key = editOneValue(join(folder, 'spec.timestamps.json'), pick, remove);
      const { exitCode, message } = await failure(runAndVerify(`out-${pick}-${remove}`));
      expect(exitCode === 3 || /Upgrade/.test(message), key).toBe(true);
      write('spec.timestamps.json', before);
    }
  }
  await runAndVerify('out');
});

test('lines that are deleted from a paused run are noticed, and a crash is told apart', async () => {
  const { at, spec, read, write, edit } = await storedStudy();
  const resume = () => runSpec(spec, { out: at('paused') });
  const log = read('paused/decisions.jsonl');
  write('paused/decisions.jsonl', log.replace(/.*\n/, ''));
  expect((await failure(resume())).message).toContain('jsonl:1: this decision was edited, or one');
  write('paused/decisions.jsonl', log.replace(/(.*\n){2}$/, ''));
  expect((await failure(resume())).message).toContain('lost 2 decisions since the run paused');
  write('paused/decisions.jsonl', log.slice(0, -20));
  expect(String((await resume()).summary.warnings)).toContain(
    'The end of the log lacked 1 decision',
  );

  edit('out/run.json', /.*"finished_at".*\n/, '');
  expect((await failure(runSpec(spec, { out: at('out') }))).exitCode).toBe(3);
});

test('a checkout with CRLF line ends is not an edit', async () => {
  const study = await storedStudy();
  for (const name of readdirSync(study.folder, { recursive: true, encoding: 'utf8' }))
    if (statSync(study.at(name)).isFile() && !name.endsWith('.gz'))
      study.write(name, study.read(name).replaceAll('\n', '\r\n'));
  await verifyRun(study.at('site/small'));
  await publishRun(study.out, { to: study.at('site'), withData: true });
  await mergeRuns([study.at('s1'), study.at('s2')], { out: study.at('merged') });
  await verifyRun((await runSpec(study.spec, { out: study.at('paused') })).folder);
});
