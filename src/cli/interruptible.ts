import { printNote } from './output.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
const UNFINISHED = 4;

/** The first Ctrl-C asks the work to wind down; the second leaves at once. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const stop = (): void => {
    if (controller.signal.aborted) process.exit(UNFINISHED);
    printNote('\nStopping once the calls in flight are recorded. Press Ctrl-C again to leave now.');
    controller.abort();
  };
  for (const name of SIGNALS) process.on(name, stop);
  try {
    return await work(controller.signal);
  } finally {
    for (const name of SIGNALS) process.off(name, stop);
  }
}
