import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const HOOK = new URL('log-modules.js', import.meta.url).href;

export const isRuntimeOrSdk = (name) =>
  /^(onnxruntime-|@huggingface\/|@typesafe-ai\/|openai$|sharp$)/.test(name);

/** The packages that Node loads when it is given these arguments. */
export function loadedPackages(args, cwd) {
  const log = join(mkdtempSync(join(cwd, 'modules-')), 'log.txt');
  const env = { ...process.env, MODULE_LOG: log };
  execFileSync(process.execPath, ['--import', HOOK, ...args], { cwd, env, stdio: 'pipe' });
  const found = readFileSync(log, 'utf8').matchAll(/.*\/node_modules\/((?:@[^/]+\/)?[^/]+)/g);
  return [...new Set(Array.from(found, ([, name]) => name))].sort();
}
