import { spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Starts the built CLI. `done` gives its exit code and output. */
export function start(args: string[], { cwd, env = {}, bin = 'prereg' }) {
  const child = spawn(process.execPath, [`${ROOT}dist/cli/${bin}.js`, ...args], {
    cwd,
    env: { ...process.env, NO_COLOR: '1', ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
  const done = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
    child.on('close', (code) => resolve({ code, ...output })),
  );
  return { child, done };
}

export const prereg = (cwd: string, ...args: string[]) => start(args, { cwd }).done;
