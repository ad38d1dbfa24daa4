import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { median, quantile } from 'simple-statistics';
import { packagePath } from '../../dist/core/support/files.js';
import { PEER_ENVIRONMENT, python } from './peers.js';

/** The sides take turns this often, so that a change in the machine's speed affects all alike. */
const BLOCK = 50;

/**
 * Asks each side about the same rows, in alternating blocks. A side's `decide` maps states to
 * `[{ ms, answer }]`. Each is first warmed up on one block.
 */
export async function interleave(rows, sides) {
  const results = Object.fromEntries(Object.keys(sides).map((name) => [name, []]));
  const block = (start) => rows.slice(start, start + BLOCK).map(({ text }) => text);
  for (const side of Object.values(sides)) await side.decide(block(0));
  for (let start = 0; start < rows.length; start += BLOCK) {
    for (const [name, side] of Object.entries(sides))
      results[name].push(...(await side.decide(block(start))));
  }
  const figuresOf = (decisions) => ({
    decision_ms: median(decisions.map(({ ms }) => ms)),
    p95_ms: quantile(
      decisions.map(({ ms }) => ms),
      0.95,
    ),
    mean_ms: decisions.reduce((sum, { ms }) => sum + ms, 0) / rows.length,
    accuracy: decisions.filter(({ answer }, at) => answer === rows[at].label).length / rows.length,
  });
  return Object.fromEntries(Object.entries(results).map(([name, all]) => [name, figuresOf(all)]));
}

/** Makes a side's `decide` from an async function that answers one state. */
export const timing = (decide) => async (states) => {
  const decisions = [];
  for (const state of states) {
    const started = performance.now();
    const answer = await decide(state);
    decisions.push({ ms: performance.now() - started, answer });
  }
  return decisions;
};

/** Starts a script of bench/peers as a side. It times its own decisions, so the pipe is not counted. */
export async function pythonSide(script, args, cwd, threads = '1') {
  const child = spawn(python(), [packagePath('bench/peers', script), ...args], {
    cwd,
    env: {
      ...process.env,
      ...PEER_ENVIRONMENT,
      OMP_NUM_THREADS: threads,
      OPENBLAS_NUM_THREADS: threads,
    },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const reply = async () => {
    const { done, value } = await lines.next();
    if (done) throw new Error(`${script} ended early.`);
    return JSON.parse(value);
  };
  return {
    ...(await reply()),
    decide: (states) => (child.stdin.write(`${JSON.stringify(states)}\n`), reply()),
    close: () => child.stdin.end(),
  };
}
