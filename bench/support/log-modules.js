// For `node --import`: appends the URL of each module that is loaded to the file MODULE_LOG.
import { appendFileSync } from 'node:fs';
import { createRequire, register } from 'node:module';
import { pathToFileURL } from 'node:url';
import { isMainThread } from 'node:worker_threads';

const log = (url) => appendFileSync(process.env.MODULE_LOG, `${url}\n`);

export function load(url, context, next) {
  log(url);
  return next(url, context);
}

if (isMainThread) {
  register(import.meta.url);
  // The hook does not see `require`.
  process.on('exit', () => {
    for (const path of Object.keys(createRequire(import.meta.url).cache)) log(pathToFileURL(path));
  });
}
