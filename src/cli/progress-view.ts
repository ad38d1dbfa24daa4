import { count, duration, oneLine } from '../core/support/format.js';
import type { Progress } from '../core/support/progress.js';
import { wrapLine } from '../report/terminal-text.js';

export interface ProgressStream {
  isTTY?: boolean;
  columns?: number;
  write(text: string): unknown;
}

export interface ProgressView {
  update: Progress;
  /** Prints a permanent line. */
  note: (sentence: string) => void;
  /** Clears the line. Call it before printing anything else; later updates are ignored. */
  close: () => void;
}

interface Task {
  name: string;
  done?: number;
  total?: number;
  startedAt: number;
  /** Work done before a run was resumed. It is excluded from the estimate of speed. */
  doneAtStart: number;
  shownAt: number;
}

const REDRAW_MS = 100;
const LOG_MS = 5000;
/** Wait this long before estimating the time left, because earlier estimates are noisy. */
const SETTLE_MS = 1000;
const BAR_CELLS = 20;
const CLEAR_LINE = '\r\x1b[2K';

/** Shows progress: one redrawn line on a terminal, and a few plain lines anywhere else. */
export function progressView(
  stream: ProgressStream,
  now: () => number = () => performance.now(),
): ProgressView {
  const tasks = new Map<string, Task>();
  let drawnAt = -Infinity;
  let onScreen: Task | undefined;
  let closed = false;

  const draw = (task: Task, time: number, changed: boolean): void => {
    if (!changed && time - drawnAt < REDRAW_MS) return;
    // Keep showing one task while it advances, so that interleaved tasks do not flicker.
    const busy = onScreen !== undefined && isRunning(onScreen) && time - drawnAt < SETTLE_MS;
    if (!changed && busy && onScreen !== task) return;
    [drawnAt, onScreen] = [time, task];
    const others = [...tasks.values()].filter((other) => other !== task && isRunning(other));
    // Text in the last column makes some terminals wrap, and then the line cannot be redrawn.
    stream.write(CLEAR_LINE + barLine(task, time, others.length, (stream.columns || 80) - 1));
  };

  const log = (task: Task, time: number, changed: boolean): void => {
    if (!changed && time - task.shownAt < LOG_MS) return;
    task.shownAt = time;
    stream.write(`${[oneLine(task.name), ...facts(task, time)].join('  ')}\n`);
  };

  return {
    note: (sentence) => void stream.write(`${stream.isTTY ? CLEAR_LINE : ''}${sentence}\n`),
    update({ task: name, done, total }) {
      if (closed) return;
      const time = now();
      const known = tasks.get(name);
      // A count that falls means that the same task has begun again.
      const fresh = known === undefined || (done !== undefined && done < (known.done ?? 0));
      const task: Task = fresh
        ? { name, startedAt: time, doneAtStart: done ?? 0, shownAt: time }
        : known;
      const wasFinished = isFinished(task);
      task.done = done ?? task.done;
      task.total = total ?? task.total;
      if (fresh) tasks.set(name, task);
      else if (wasFinished && isFinished(task)) return;
      (stream.isTTY ? draw : log)(task, time, fresh || isFinished(task));
    },
    close() {
      if (onScreen !== undefined && !closed) stream.write(CLEAR_LINE);
      closed = true;
    },
  };
}

function isFinished({ done = 0, total }: Task): boolean {
  return total !== undefined && done >= total;
}

function isRunning(task: Task): boolean {
  return task.total !== undefined && !isFinished(task);
}

function facts(task: Task, time: number): string[] {
  const { done = 0, total, startedAt, doneAtStart } = task;
  if (total === undefined) return task.done === undefined ? [] : [count(done)];
  const tally = `${count(done)}/${count(total)}`;
  const elapsed = time - startedAt;
  if (isFinished(task)) return [tally, elapsed > 0 ? `done in ${duration(elapsed)}` : 'done'];
  if (elapsed < SETTLE_MS || done <= doneAtStart) return [tally];
  const left = (elapsed / (done - doneAtStart)) * (total - done);
  return [tally, `${duration(Math.max(1000, left))} left`];
}

function barLine(task: Task, time: number, others: number, width: number): string {
  const parts = [...facts(task, time), ...(others > 0 ? [`(+${others} more)`] : [])];
  const name = oneLine(task.name);
  const cells = Math.min(BAR_CELLS, width - [name, ...parts].join('  ').length - 2);
  if (task.total && cells >= BAR_CELLS / 4) {
    const filled = Math.floor(Math.min(1, (task.done ?? 0) / task.total) * cells);
    parts.unshift('█'.repeat(filled) + '░'.repeat(cells - filled));
  }
  return wrapLine([name, ...parts].join('  '), width)[0]!;
}
