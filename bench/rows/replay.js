import { statSync } from 'node:fs';
import { readManifest } from '../../dist/data/resolve-dataset.js';
import { originalFiles } from '../../scripts/datasets/original-files.js';
import { megabytes, seconds } from '../support/figures.js';
import { PREREG } from '../support/study.js';
import { timed } from '../support/timed.js';

const MOST_SECONDS = 30;
const MOST_MEGABYTES = 500;
const MOST_TIMES = 12;

/** All the logs of entireio/cli, against every tenth of them by size. */
export async function replay(cwd) {
  const { dataset } = await readManifest('compaction-entire');
  const splits = [dataset.train, dataset.calibration, dataset.test];
  const files = [];
  for (const split of splits) files.push(...(await originalFiles(split)));
  files.sort((a, b) => statSync(a).size - statSync(b).size);
  const replayed = async (some) => ({
    ...(await timed(process.execPath, [PREREG, 'replay', ...some, '--json'], { cwd })),
    input: some.reduce((sum, file) => sum + statSync(file).size, 0) / 1e6,
  });
  const small = await replayed(files.filter((_, at) => at % 10 === 7));
  const large = await replayed(files);
  const times = large.cpuSeconds / small.cpuSeconds;
  return {
    peer: 'our own replay of a tenth of the logs',
    lines: [
      { figure: 'logs', ours: megabytes(large.input), peer: megabytes(small.input) },
      {
        figure: 'whole process',
        ours: seconds(large.seconds),
        peer: seconds(small.seconds),
        target: `under ${seconds(MOST_SECONDS)}`,
        met: large.seconds < MOST_SECONDS,
      },
      {
        figure: 'CPU time',
        ours: seconds(large.cpuSeconds),
        peer: seconds(small.cpuSeconds),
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
