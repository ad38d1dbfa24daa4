import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sha256 } from '../../../src/core/support/hash.js';
import { lockSpec, runSpec, verifyRun } from '../../../src/index.js';
import { chained } from '../../../src/run/ledger/ledger.js';
import { summaryHash } from '../../../src/run/open-intact.js';
import { compareRun } from '../../../src/workflows/compare/open-gated.js';
import { rebuildReport } from '../../../src/workflows/report/rebuild-report.js';
import { prereg } from '../../helpers/cli.js';
import { folderWith, jsonl } from '../../helpers/folder.js';
import { failure, smallStudy } from '../../helpers/study.js';
import { auditBounds } from '../../oracle/verify.js';
import { faultsOf, finishedRun } from './runs.js';

const [SUMMARY, LOG, LEDGER] = ['summary.json', 'decisions.jsonl', 'spec.ledger.jsonl'].map(
  (name) => `out/${name}`,
);

const inSummary = (change) => (study) => {
  const summary = JSON.parse(study.read(SUMMARY));
  change(summary);
  study.write(SUMMARY, JSON.stringify(summary));
};
const inLines = (file, change) => (study) => {
  const lines = study
    .read(file)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  change(lines);
  study.write(file, jsonl(lines));
};
const flip = (candidate) =>
  inLines(LOG, (lines) => {
    lines.find((one) => one.candidate === candidate && one.item === 'r1').answer = 'b';
  });

/** Makes both ledgers whole again, and agree with the files as they now are. */
function rehash({ read, write }) {
  const ledger = [];
  const verdicts = { H1: JSON.parse(read(SUMMARY)).hypotheses.H1.verdict };
  for (const line of read(LEDGER).trim().split('\n')) {
    const entry = JSON.parse(line);
    const summary = { ...entry.summary, whole: summaryHash(JSON.parse(read(SUMMARY))) };
    const hashes = entry.event === 'finish' && { decisions: sha256(read(LOG)), verdicts, summary };
    ledger.push(chained(ledger, { ...entry, ...hashes }));
  }
  for (const file of [LEDGER, 'spec.ledger.jsonl']) write(file, jsonl(ledger));
}

const FORGERIES = [
  [
    inSummary((s) => (s.measures.acc.estimate = 0.85)),
    /acc\.estimate is 0.85, but an indep.* 0.8$/m,
  ],
  [inSummary((s) => (s.measures.acc.lower += 1e-5)), /acc\.lower is .* replay/],
  [inSummary((s) => (s.measures.gain.lower = 0.29)), /gain\.lower is .* replay/],
  [inSummary((s) => (s.warnings = ['None.'])), /warnings is \["None\."\], but a replay/],
  [
    inSummary((s) => (s.hypotheses.H1.reason = 'The claim is supported.')),
    /H1\.reason is "The claim/,
  ],
  [inSummary((s) => delete s.candidates.said.questions.q.diagnostics), /diagnostics is nothing/],
  [(s) => s.edit('out/report.md', /^## .*/m, '## Proven'), /report\.md:\d+: it says "## Proven"/],
  [(s) => s.edit('out/report.html', '>AMBIGUOUS<', '>GO<'), /report\.html:\d+: it says .*GO/],
  [inSummary((s) => (s.measures.gain.upper += 1e-6)), /gain\.upper is .* replay/],
  [inSummary((s) => (s.hypotheses.H1.verdict = 'GO')), /H1\.verdict is "GO", but an indep/],
  [inSummary((s) => delete s.measures.sure), /measures\.sure is missing/],
  [inSummary((s) => (s.candidates = null)), /summary\.json: this file is damaged: candidates/],
  [inSummary((s) => (s.history.number = 2)), /history\.number is 2/],
  [flip('said'), /decisions\.jsonl:\d+: "answer" is "b", but its locked input gives "a".*"r1"/],
  [flip('own'), /candidates\.own\.questions\.q\.accuracy\.estimate is 0.5, but .* 0.475/],
  [inLines(LOG, (lines) => lines.pop()), /a decision is missing: candidate "\w+", item "r\d+"/],
  [
    inLines(LOG, (lines) => lines.push(lines[2])),
    /jsonl:81: this decision duplicates that of line 3/,
  ],
  [
    inLines(LOG, (lines) => lines.push({ ...lines[2], repeat: 1 })),
    /jsonl:81: the lock calls for no/,
  ],
  [(s) => s.edit('rows.jsonl', '"label":"b"', '"label":"a"'), /rows\.jsonl:1: the row "r0"/],
  [(s) => s.edit('out/spec.yaml', 'lower > 0.9', 'lower > 0.5'), /out.spec\.yaml:\d+: .*H1/],
  [(s) => s.edit('out/spec.lock.json', 'lower > 0.9', 'lower > 0.5'), /this lock was edited/],
  [(s) => s.edit('out/report.md', 'AMBIGUOUS', 'GO'), /report\.md:\d+: it says .*GO/],
  [(s) => s.edit('out/report.md', /80\.0%|0\.800/, '91.3%'), /report\.md:\d+: it says/],
  [inLines(LEDGER, (lines) => lines.shift()), /ledger\.jsonl/],
  [inLines(LEDGER, (lines) => lines.pop()), /this run's finish is missing/],
] as const;

test('each forgery is named, also once the ledger has been made to fit it', async () => {
  const study = await finishedRun();
  const sound = folderWith();
  cpSync(study.folder, sound, { recursive: true });
  for (const [forge, named] of FORGERIES) {
    forge(study);
    expect(await faultsOf(study.out)).toMatch(named);
    rehash(study);
    expect(await faultsOf(study.out)).toMatch(named);
    cpSync(sound, study.folder, { recursive: true });
  }
  const other = smallStudy();
  await lockSpec(other.spec);
  study.write('out/spec.lock.json', other.read('spec.lock.json'));
  const { code, stderr } = await prereg(study.folder, 'verify', 'out');
  expect([code, stderr]).toEqual([
    3,
    expect.stringContaining('spec.lock.json: this is not the lock'),
  ]);
});

test('a later run is noted, and an entry removed from the middle is a fault', async () => {
  const study = await finishedRun();
  const out = join(study.folder, 'again');
  await runSpec(study.spec, { out });
  expect(String((await verifyRun(study.out)).notes)).toContain('a later run');
  inLines('again/spec.ledger.jsonl', (lines) => lines.splice(1, 1))(study);
  expect(await faultsOf(out)).toMatch(
    /ledger\.jsonl:2: a ledger entry before this one was removed/,
  );
});

test('only a rerun runs code, never changed code, and it names the edited line', async () => {
  const study = await finishedRun();
  expect(String((await verifyRun(study.out, { rerun: 5 })).checked)).toContain('runs "own.js"');
  const log = study.read(LOG);
  flip('own')(study);
  expect(await faultsOf(study.out, { rerun: 40 })).toMatch(
    /jsonl:\d+: "answer" is "b", but a rerun/,
  );
  study.write(LOG, log);
  study.write('own.js', "throw new Error('it ran');");
  await verifyRun(study.out);
  expect(await faultsOf(study.out, { rerun: 5 })).toMatch(
    /^candidate "own": .* changed since the lock$/,
  );
});

test('recorded answers that are not at hand are noted', async () => {
  const study = await finishedRun();
  rmSync(join(study.folder, 'said.jsonl'));
  expect(String((await verifyRun(study.out)).notes)).toContain('"said" are not available');
});

test("an edited sentence breaks the ledger's hash, and `report` restores the summary", async () => {
  const study = await finishedRun('gate: { candidates: [said] }');
  const sound = study.read(SUMMARY);
  inSummary(({ gate }) => (gate.recommendation = 'Take said, which is right on 98% of items.'))(
    study,
  );
  expect(await faultsOf(study.out)).toMatch(
    /summary changed after the run finished[^]*gate\.recommendation is "Take said/,
  );
  expect((await failure(compareRun(study.out))).exitCode).toBe(3);
  await rebuildReport(study.out);
  expect(study.read(SUMMARY)).toBe(sound);
  await verifyRun(study.out);
});

test("the tests' oracle of the intervals rejects a forged bound", async () => {
  const study = await finishedRun();
  inSummary(({ measures: { acc, gain } }) => ([acc.lower, gain.lower] = [acc.lower + 1e-5, 0.29]))(
    study,
  );
  const { disagreements } = await auditBounds(study.out);
  expect(disagreements.map(({ key }) => key)).toEqual([
    'measures.acc.lower',
    'measures.gain.lower',
  ]);
});
