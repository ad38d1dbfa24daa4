import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const GNU_TIME = process.platform === 'darwin' ? 'gtime' : 'time';

/** Runs a whole process in `cwd`, and gives its output, wall time and peak resident memory. */
export async function timed(command, args, { cwd, env = {}, codes = [0] }) {
  const usage = join(cwd, 'usage.txt');
  const started = performance.now();
  const child = spawn(GNU_TIME, ['--quiet', '-f', '%M %U %S', '-o', usage, command, ...args], {
    cwd,
    env: { ...process.env, NO_COLOR: '1', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close').catch((cause) => {
      throw new Error(`The benchmarks need GNU time, as "${GNU_TIME}".`, { cause });
    }),
  ]);
  const seconds = (performance.now() - started) / 1000;
  if (!codes.includes(code)) {
    const said = `${stdout.slice(-2000)}${stderr.slice(-2000)}`;
    throw new Error(`${command} ${args.join(' ')} ended with ${code}:\n${said}`);
  }
  const [kibibytes, user, system] = readFileSync(usage, 'utf8').split(' ').map(Number);
  return { stdout, seconds, cpuSeconds: user + system, megabytes: (kibibytes * 1024) / 1e6 };
}

/** The run whose time is the median of an odd number of them. */
export async function medianRun(count, measure) {
  const runs = [];
  for (let round = 0; round < count; round++) runs.push(await measure(round));
  return runs.sort((a, b) => a.seconds - b.seconds)[count >> 1];
}
