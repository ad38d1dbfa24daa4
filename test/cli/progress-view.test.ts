import { expect, test } from 'vitest';
import { progressView } from '../../src/cli/progress-view.js';

function watched(settings = {}) {
  const written = [];
  let clock = 0;
  const view = progressView({ ...settings, write: (text) => written.push(text) }, () => clock);
  const at = (ms, task, done?, total?) => {
    clock = ms;
    view.update({ task, done, total });
  };
  return { written, view, at };
}

test('a log gets the start, the end and a line every few seconds of each task', () => {
  const { written, view, at } = watched();
  for (let done = 0; done <= 8000; done++) for (const task of 'ab') at(done, task, done, 8000);
  at(9000, 'a', 8000, 8000);
  view.close();
  expect(written).toEqual(
    ['0/8,000', '5,000/8,000  3 s left', '8,000/8,000  done in 8 s'].flatMap((rest) => [
      `a  ${rest}\n`,
      `b  ${rest}\n`,
    ]),
  );
});

test('the time left ignores what a resumed run had already done', () => {
  const { written, at } = watched();
  at(0, 'a', 900, 1000);
  at(10_000, 'a', 950, 1000);
  expect(written.at(-1)).toBe('a  950/1,000  10 s left\n');
});

test('a terminal gets one line, redrawn seldom and cleared at the end', () => {
  const { written, view, at } = watched({ isTTY: true, columns: 80 });
  for (let done = 0; done <= 2000; done++) for (const task of 'ab') at(done, task, done, 4000);
  expect(written.length).toBeLessThan(25);
  expect(written.at(-1)).toBe('\r\x1b[2Kb  ██████████░░░░░░░░░░  2,000/4,000  2 s left  (+1 more)');
  view.close();
  at(9000, 'late');
  expect(written.at(-1)).toBe('\r\x1b[2K');
  expect(written.join('')).not.toContain('\n');
});

test('a long or unruly name stays on its line', () => {
  const { written, at } = watched({ isTTY: true, columns: 30 });
  at(0, `\x1b[2J\n${'long '.repeat(20)}`, 1, 2);
  expect(written[0].replace('\r\x1b[2K', '')).toMatch(/^\P{Cc}{1,29}$/u);
});
