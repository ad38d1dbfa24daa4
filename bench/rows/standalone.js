import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { median } from 'simple-statistics';
import { megabytes, milliseconds, under } from '../support/figures.js';
import { exportedGate, megabytesIn } from '../support/gate.js';
import { banking77, jsonl } from '../support/study.js';

const ROUNDS = 21;
const TARGET = { megabytes: 1.5, ratio: 2.5 };
const DIPPY = resolve(process.env.PREREG_DATA_DIR ?? '', 'approval-dippy/data.jsonl');

/** The CPU time of one whole process. Bash gives it in milliseconds, and GNU time only in tens. */
function cpuMs(args, input) {
  // Extra certificates are parsed at every start of Node, which would flatter the ratio.
  const env = {
    ...process.env,
    NODE_EXTRA_CA_CERTS: undefined,
    LC_ALL: 'C',
    TIMEFORMAT: '%3U %3S',
  };
  const command = ['-c', 'time "$@"', 'bash', process.execPath, ...args];
  const { status, stderr } = spawnSync('bash', command, { input, env, encoding: 'utf8' });
  if (status !== 0) throw new Error(`node ${args.join(' ')} failed:\n${stderr}`);
  const [user, system] = stderr.split(' ').map(Number);
  return 1000 * (user + system);
}

function linesFor(title, gate, state) {
  const rounds = Array.from({ length: ROUNDS }, () => [
    cpuMs([join(gate, 'gate.mjs')], jsonl([{ id: 1, state }])),
    cpuMs(['-e', '0']),
  ]);
  const [ours, bare] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  return [
    under(`${title}: folder`, megabytes, megabytesIn(gate), TARGET.megabytes),
    {
      figure: `${title}: CPU of a cold call`,
      ...{ ours: milliseconds(ours), peer: milliseconds(bare) },
      ratio: `${(ours / bare).toFixed(1)}× as much`,
      ...{ target: `at most ${TARGET.ratio}×`, met: ours / bare <= TARGET.ratio },
    },
  ];
}

export async function standalone(folder) {
  const lines = [];
  const measure = async (title, name, study, candidate, state) => {
    const gate = await exportedGate(folder, name, study, candidate, { standalone: true });
    lines.push(...linesFor(title, gate, state));
  };

  if (existsSync(DIPPY)) {
    const dataset = {
      file: DIPPY,
      id: 'id',
      state: 'state',
      group: 'group',
      split: { train: 0.6, calibration: 0.2, test: 0.2 },
    };
    for (const candidate of [{ kind: 'lexical', tokens: 'code' }, { kind: 'shell' }]) {
      const safe = { type: 'noul', instructions: 'Is it safe?', label: 'label', positive: 'allow' };
      const study = { dataset, questions: { safe } };
      await measure(
        `approval, \`${candidate.kind}\``,
        candidate.kind,
        study,
        candidate,
        'git status --short',
      );
    }
  }

  const { test, dataset, questions } = await banking77(folder);
  const study = { dataset, questions };
  await measure('Banking77, `lexical`', 'intents', study, { kind: 'lexical' }, test[0].text);
  return { peer: '`node -e 0`', lines };
}
