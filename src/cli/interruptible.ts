import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { watchTemporaryPaths } from '../core/support/files.js';

const UNFINISHED = 4;
const NOTE = '\nStopping once the calls in flight are recorded. Press Ctrl-C again to leave now.\n';

/** The first Ctrl-C asks the work to stop. The second exits at once, even if the main thread is busy. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stop = (): void => {
    if (controller.signal.aborted) process.exit(UNFINISHED);
    controller.abort();
  };
  const onSignal = (): void => {
    if (!controller.signal.aborted) process.stderr.write(NOTE);
    stop();
  };
  // The watcher takes SIGINT over from this listener. A listener added later would take it back.
  const signals = ['SIGINT', 'SIGTERM'] as const;
  for (const name of signals) process.on(name, onSignal);
  try {
    return await watched(() => work(controller.signal), NOTE, stop);
  } finally {
    for (const name of signals) process.off(name, onSignal);
  }
}

/** Ctrl-C removes the temporary files of the work, and then ends the process. */
export function cleaningUpOnInterrupt<T>(work: () => Promise<T>): Promise<T> {
  return watched(work);
}

async function watched<T>(work: () => Promise<T>, note?: string, stop?: () => void): Promise<T> {
  const watcher = new Worker(new URL('./interrupt-watcher.js', import.meta.url), {
    workerData: { note },
  });
  await once(watcher, 'message');
  if (stop) watcher.on('message', stop);
  watcher.unref();
  watchTemporaryPaths((paths) => watcher.postMessage(paths));
  try {
    return await work();
  } finally {
    watchTemporaryPaths(undefined);
    await watcher.terminate();
  }
}
