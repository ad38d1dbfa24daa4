import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { megabytes, seconds } from '../support/figures.js';
import { generateRun } from '../support/generate-run.js';
import { PREREG } from '../support/study.js';
import { timed } from '../support/timed.js';

const MOST_TIMES = 12;
const MOST_MEGABYTES = 1500;

export async function million(folder) {
  const report = async (decisions) => {
    const cwd = join(folder, `${decisions}`);
    mkdirSync(cwd);
    return timed(process.execPath, [PREREG, 'report', await generateRun(cwd, decisions)], { cwd });
  };
  const small = await report(100_000);
  const large = await report(1_000_000);
  const times = large.seconds / small.seconds;
  return {
    peer: 'our own 100,000 decisions',
    lines: [
      {
        figure: 'whole process',
        ours: seconds(large.seconds),
        peer: seconds(small.seconds),
        ratio: `${times.toFixed(1)}× as long`,
        target: `at most ${MOST_TIMES}×`,
        met: times <= MOST_TIMES,
      },
      {
        figure: 'peak memory',
        ours: megabytes(large.megabytes),
        peer: megabytes(small.megabytes),
        target: `under ${megabytes(MOST_MEGABYTES)}`,
        met: large.megabytes < MOST_MEGABYTES,
      },
    ],
  };
}
