import { expect, test } from 'vitest';
import { runSpec, verifyRun } from '../../src/index.js';
import { stopRun } from '../../src/workflows/run/run-spec.js';
import { prereg } from '../helpers/cli.js';
import { json, serve } from '../helpers/server.js';
import { failure } from '../helpers/study.js';
import { answers, remote, remoteStudy } from './remote-study.js';

async function pausedAfter(calls) {
  const server = await serve(...Array(calls).fill(answers), json({}, 402));
  const study = await remoteStudy({
    jev: remote(server.url, 'concurrency: 1'),
    words: '{ kind: lexical }',
  });
  await failure(runSpec(study.spec, study));
  return { ...study, server };
}

test('a stopped run is reported on the items that every candidate reached, for good', async () => {
  const { folder, spec, out, server, read } = await pausedAfter(12);
  expect((await prereg(folder, 'run', '--out', 'out', '--stop')).code).toBe(2);
  const stop = ['--stop', '--reason', 'No credit.', '--json'];
  const summary = JSON.parse((await prereg(folder, 'run', '--out', 'out', ...stop)).stdout);
  expect(summary).toMatchObject({
    status: 'stopped',
    stopped: { reason: 'No credit.', planned: 30 },
  });
  expect(summary.candidates.words.questions.topic.accuracy.n).toBe(12);
  expect(read('out/report.md')).toContain('12 of 30 test items');
  expect(await runSpec(spec, { out })).toMatchObject({ reused: true, summary });
  expect(server.requests).toHaveLength(13);
  expect((await failure(stopRun(spec, 'Again.', { out }))).message).toContain('already finished');
});

test('a run that reached nothing stays open', async () => {
  const { spec, out, read } = await pausedAfter(0);
  expect((await failure(stopRun(spec, 'No credit.', { out }))).message).toContain(
    'nothing to report',
  );
  expect(read('out/run.json')).not.toContain('finished_at');
});

test('failures that are held back do not vanish from a stopped run', async () => {
  // From the fifth call on, every other item fails, and none has been scored as a failure yet.
  const fails = json({ error: 'cannot read this item' }, 418);
  const flawed = Array.from({ length: 16 }, (_, at) => (at % 2 === 0 ? fails : answers));
  const server = await serve(...Array(4).fill(answers), ...flawed, json({}, 402));
  const study = await remoteStudy({ jev: remote(server.url, 'concurrency: 1') });
  await failure(runSpec(study.spec, study));
  expect(study.decisions()).toHaveLength(12);
  const { summary, warnings } = await stopRun(study.spec, 'No credit.', study);
  expect(summary.measures.accuracy.n).toBe(4);
  expect(warnings.map(({ message }) => message).join()).toContain('leaves out 8 answered');
  await verifyRun(study.out);
});
