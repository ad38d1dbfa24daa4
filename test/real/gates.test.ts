import { join } from 'node:path';
import { expect } from 'vitest';
import { runSpec } from '../../src/index.js';
import { prereg } from '../helpers/cli.js';
import { folderWith } from '../helpers/folder.js';
import { shipped, testWith } from '../helpers/resources.js';

// The study published p95 latencies of 744, 1,501 and 2,460 ms.
testWith(['data'], 'on the recorded study, 1 s admits only Jev, and 50 ms nobody', async () => {
  const out = folderWith();
  await runSpec(shipped('jev-replication'), { out, explore: true, on: 'test' });

  const second = await prereg(out, 'compare', '.', '--latency', 'p95=1s', '--json');
  expect(JSON.parse(second.stdout)).toMatchObject({
    recommended: 'jev',
    overridden: ['latency'],
    candidates: {
      jev: { within_budget: true, wait: { p95: { estimate: expect.closeTo(743.895, 2) } } },
      nano: { within_budget: false },
      terra: { within_budget: false },
    },
  });

  const instant = await prereg(out, 'compare', '.', '--latency', 'p95=50ms');
  expect(instant.code).toBe(0);
  expect(instant.stdout).toContain('None qualifies: no candidate is within the budget.');
});

const CLINC = `prereg: 1
id: shift
dataset: { use: clinc150 }
candidates: { floor: { kind: majority } }
gate: { max_error: 0.05 }
`;

// Its authors give 100 of 3,100 validation rows, and 1,000 of 5,500 test rows, as out of scope.
testWith(['data'], "CLINC150's out-of-scope share voids the guarantee", async () => {
  const folder = folderWith({ 'spec.yaml': CLINC });
  const options = { out: join(folder, 'out'), explore: true, on: 'test' };
  const { summary } = await runSpec(join(folder, 'spec.yaml'), options);
  expect(summary.gate.guarantee).toMatchObject({
    holds: false,
    notes: [expect.stringContaining('"oos" is 3.2% of calibration and 18.2% of test')],
  });
});
