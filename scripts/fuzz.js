// Runs the properties of test/properties at length: npm run fuzz -- [SECONDS] [SEED]
// They run in a worker, since only another thread can notice an endless loop.
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import fc from 'fast-check';
import { createJiti } from 'jiti';

const BATCH = 100;
const HANG_MS = 20_000;

if (isMainThread) {
  const [seconds = 90, seed = Date.now() % 1e9] = process.argv.slice(2).map(Number);
  if (!(seconds > 0) || !Number.isInteger(seed)) fail('usage: npm run fuzz -- [SECONDS] [SEED]');
  console.log(`${seconds} CPU-seconds, from seed ${seed}`);
  let watchdog;
  new Worker(new URL(import.meta.url), { workerData: { seconds, seed } })
    .on('message', (batch) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => fail(`A hang in ${batch}`), HANG_MS);
    })
    .on('error', fail)
    .on('exit', () => clearTimeout(watchdog));
} else {
  const jiti = createJiti(import.meta.url);
  const { PROPERTIES } = await jiti.import('../test/properties/targets.ts');
  for (const [name, property] of PROPERTIES) {
    const until = cpuSeconds() + workerData.seconds / PROPERTIES.length;
    let batches = 0;
    do {
      const seed = workerData.seed + batches++;
      parentPort.postMessage(`"${name}", seed ${seed}`);
      await fc.assert(property, { seed, numRuns: BATCH });
    } while (cpuSeconds() < until);
    console.log(`${String(batches * BATCH).padStart(9)} cases  ${name}`);
  }
}

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

function fail(cause) {
  console.error(cause);
  process.exit(1);
}
