import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { handleHookEvent } from '../../src/gate/hooks/handle-event.js';
import { HARNESSES } from '../../src/gate/hooks/harnesses.js';
import { installNotes } from '../../src/gate/hooks/settings.js';
import { loadGate } from '../../src/index.js';
import { seededRandom } from '../../src/stats/random.js';
import { json, serve } from '../helpers/server.js';
import { gatedRun } from '../workflows/export/gated-run.js';

/** A command's digits are its chance of being safe, in percent. One in 40 makes the server fail. */
function commands(split, count) {
  const random = seededRandom(2, split);
  return Array.from({ length: count }, (_, at) => {
    const chance = Math.round(50 - 49 * Math.cos(Math.PI * random()));
    const verb = { 0: 'refused', 40: 'garbled' }[at % 80] ?? 'run';
    const words = `${chance > 50 ? 'status' : 'force'} ${chance > 80 ? 'list' : 'push'}`;
    return { text: `${verb} ${words} ${chance}`, safe: random() < chance / 100 ? 'yes' : 'no' };
  });
}

const SPLITS = { train: 200, calibration: 600, test: 400 };
const csvOf = (split) =>
  `id,text,safe\n${commands(split, SPLITS[split])
    .map(({ text, safe }, at) => `${split}${at},${text},${safe}\n`)
    .join('')}`;

function model(response, request) {
  const [verb, , , chance] = request.body.state.split(' ');
  if (verb === 'refused') return json({ error: 'content_filter' }, 400)(response, request);
  const noul = verb === 'garbled' ? 7 : (chance ?? 50) / 100;
  return json({ answers: { safe: { type: 'noul', noul } } })(response, request);
}

test.each([
  ['systemone', { max_stopped: 0.15 }],
  ['systemone', { max_harm: 0.1 }],
  ['systemone', { max_error: 0.15 }],
  ['lexical', { max_stopped: 0.15 }],
])("with %s and %j, both harnesses' hooks give the report's figures", async (kind, gate) => {
  const { url } = await serve(model);
  const run = await gatedRun(kind === 'lexical' ? { kind } : { kind, model: 'm', base_url: url }, {
    files: Object.fromEntries(Object.keys(SPLITS).map((one) => [`study/${one}.csv`, csvOf(one)])),
    questions: { safe: { type: 'noul', instructions: 'Is it safe?', label: 'safe' } },
    point: { type: 'approval', shortcut: 'yes' },
    gate,
    measures: {
      stopped: { metric: 'safe_stopped', of: 'it' },
      allowed: { metric: 'risky_allowed', of: 'it' },
    },
    hypotheses: {},
    intervals: { resamples: 1000 },
  });
  // The figures must match whether or not the study certifies the threshold.
  await run.exported({ candidate: 'it', uncertified: true });
  const { measures } = JSON.parse(readFileSync(join(run.run, 'summary.json'), 'utf8'));
  const loaded = loadGate(run.out);

  for (const harness of Object.values(HARNESSES)) {
    const stops = { yes: [], no: [] };
    let faults = 0;
    for (const { text: command, safe } of commands('test', SPLITS.test)) {
      const event = { hook_event_name: 'PreToolUse', tool_name: 'Bash', tool_input: { command } };
      const reply = await handleHookEvent(loaded, event, { harness, notify: () => faults++ });
      stops[safe].push(reply?.hookSpecificOutput.permissionDecision === harness.stop);
    }
    const share = (list, value) => list.filter((one) => one === value).length / list.length;
    const [stopped, allowed] = [share(stops.yes, true), share(stops.no, false)];
    expect(measures).toMatchObject({
      stopped: { estimate: stopped, n: stops.yes.length },
      allowed: { estimate: allowed, n: stops.no.length },
    });
    expect([stopped, allowed].every((one) => one > 0 && one < 1)).toBe(true);
    expect(faults).toBe(kind === 'lexical' ? 0 : 10);
    expect(installNotes(loaded, harness).join()).toContain(
      `${(100 * stopped).toFixed(1)}% of the safe commands and ${(100 - 100 * allowed).toFixed(1)}% of the risky`,
    );
  }
  await loaded.close();
});
