import { cpSync, existsSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { checkSpec, runSpec } from '../../../src/index.js';
import { cut, html, json, reset, serve } from '../../helpers/server.js';
import { failure } from '../../helpers/study.js';
import { answers, numberOf, remote, remoteStudy } from '../../run/remote-study.js';

// Back-off is tested in make-call.test.ts. Here it would only add minutes of waiting.
vi.mock('../../../src/candidates/calling/pacer.js', () => ({
  Pacer: class {
    holdFor() {}
    timeRateLimited = () => 0;
    turn = async () => 0;
  },
}));
vi.mock('../../../src/candidates/calling/pause.js', async (original) => ({
  ...(await original()),
  pauseUntil: async () => {},
}));

const error = (status, message) => json({ error: { message } }, status);

const FAULTS = {
  outage: error(503, 'Unavailable.'),
  crash: error(500, 'Internal error.'),
  minuteLimit: error(429, 'Too many requests per minute.'),
  dailyLimit: error(429, 'Too many requests per day.'),
  spentCredit: error(400, 'Your credit balance is too low.'),
  unknownWords: error(400, 'Le forfait est épuisé.'),
  badKey: error(401, 'No.'),
  firewall: html(403),
  insideOk: error(200, 'The upstream failed.'),
  signInPage: html(),
  reset,
  cut,
};

const BLOCKED = 107;
const blocking = (step) => (response, request) =>
  (numberOf(request) === BLOCKED ? step : answers)(response, request);

const figuresOf = ({ measures, candidates }) => [measures, candidates.jev.questions.topic.failures];

/** In each event, some answers are followed by a burst of one fault, an interrupt or a kill. */
const events = fc.array(
  fc.record({
    answersFirst: fc.integer({ min: 0, max: 12 }),
    what: fc.constantFrom(...Object.keys(FAULTS), 'interrupt', 'kill'),
    length: fc.integer({ min: 1, max: 40 }),
  }),
  { minLength: 2, maxLength: 6 },
);

test('any sequence of provider faults, kills and resumes ends with the figures of a clean run', async () => {
  let script = [];
  const server = await serve((...both) => (script.shift() ?? blocking(html(403)))(...both));
  const newStudy = (concurrency) =>
    remoteStudy({ jev: remote(server.url, `price: { input: 1 }, concurrency: ${concurrency}`) });
  const clean = await newStudy(1);
  const expected = figuresOf((await runSpec(clean.spec, clean)).summary);
  expect(expected[1]).toEqual({ error: 1 });

  const property = fc.asyncProperty(events, fc.constantFrom(1, 4), async (drawn, concurrency) => {
    const study = await newStudy(concurrency);
    const snapshot = `${study.folder}-killed`;
    let interrupt = new AbortController();
    // A kill leaves the files as they were at that moment, so they are copied and later put back.
    const stopping = (what) => (response, request) => {
      if (what === 'kill' && !existsSync(snapshot))
        cpSync(study.folder, snapshot, { recursive: true, filter: isNoFolderLock });
      interrupt.abort();
      blocking(html(403))(response, request);
    };
    script = drawn.flatMap(({ answersFirst, what, length }) => [
      ...Array(answersFirst).fill(undefined),
      ...(what in FAULTS ? Array(length).fill(FAULTS[what]) : [stopping(what)]),
    ]);
    for (let resumes = 0; ; resumes++) {
      interrupt = new AbortController();
      const ended = await runSpec(study.spec, { out: study.out, signal: interrupt.signal }).catch(
        (error) => error,
      );
      if (existsSync(snapshot)) {
        rmSync(study.folder, { recursive: true });
        cpSync(snapshot, study.folder, { recursive: true });
        rmSync(snapshot, { recursive: true });
      } else if (ended.summary) return void expect(figuresOf(ended.summary)).toEqual(expected);
      else expect(ended, ended.message).toMatchObject({ exitCode: 4 });
      expect(resumes).toBeLessThan(250);
    }
  });
  await fc.assert(property, {
    numRuns: Number(process.env.PREREG_FAULT_RUNS ?? 8),
    seed: 1,
    endOnFailure: true,
  });
}, 600_000);

const isNoFolderLock = (path) => !/claim|\.pid|\.lock$/.test(path);

test.each([
  ['403', html(403)],
  ['500', FAULTS.crash],
  ['400', error(400, 'The item is over the context length.')],
])('one item that always gets a %s fails by name, and the run ends', async (status, step) => {
  const study = await remoteStudy({ jev: remote((await serve(blocking(step))).url) });
  const { summary } = await runSpec(study.spec, study);
  expect(study.decisions().filter(({ failure }) => failure)).toMatchObject([{ item: 'r107' }]);
  expect(summary.warnings.join()).toContain(`item "r107" failed (http ${status})`);
});

test('an item for which the server stays unavailable is named, and not scored', async () => {
  const study = await remoteStudy({ jev: remote((await serve(blocking(FAULTS.outage))).url) });
  expect((await failure(runSpec(study.spec, study))).message).toMatch(/"r107".*\n.*--keep-going/);
  expect(study.decisions()).toHaveLength(29);
});

test('a streak of errors pauses, even if each blames its item', async () => {
  const server = await serve(answers, answers, error(400, 'Over the context length.'));
  const study = await remoteStudy({ jev: remote(server.url, 'concurrency: 1') });
  expect((await failure(runSpec(study.spec, study))).message).toContain('8 calls in a row');
  expect(study.decisions()).toHaveLength(2);
});

test('check says when the estimate passes max_cost, and when a candidate has no price', async () => {
  const url = 'http://127.0.0.1:1';
  const candidates = { jev: remote(url, 'price: { input: 1000 }'), unpriced: remote(url) };
  const { warnings } = await checkSpec(
    (await remoteStudy(candidates, { top: 'max_cost: 0.01' })).spec,
  );
  const said = warnings.map(({ message }) => message).join('\n');
  expect(said).toMatch(/"unpriced" has no price[^]*is over the max_cost of \$0.01/);
});
