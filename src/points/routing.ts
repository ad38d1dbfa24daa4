import { z } from 'zod';
import type { Item } from '../core/item.js';
import { NOUL_OPTIONS } from '../core/question.js';
import type { Problem } from '../core/support/errors.js';
import { yesOrNo } from '../data/labels.js';
import { leavesOf } from '../data/leakage/state-keys.js';
import { cellText } from '../data/table.js';
import { meanStatistic } from '../stats/statistic.js';
import {
  cellProblems,
  definePoint,
  pointProblem,
  questionKey,
  shortcutKey,
  shortcutsOf,
} from './point.js';

const schema = z.strictObject({
  type: z.literal('routing'),
  question: questionKey,
  shortcut: shortcutKey('a task goes to the cheap model'),
  cheap: z.string().describe('The column that says whether the cheap model succeeded.'),
  strong: z.string().describe('The same for the strong model.'),
});

export const routing = definePoint({
  schema,
  title: 'Routing',
  columns: ['cheap', 'strong'],
  outcomes: ['cheap', 'strong'],
  shortcut: {
    row: 'A task',
    taken: 'Sent to the cheap model',
    saving: {
      metric: 'shortcut_share',
      title: 'Sent to the cheap model',
      says: (share) => `sends ${share} of the tasks to the cheap model`,
    },
    harm: {
      metric: 'hard_sent_cheap',
      title: 'Hard tasks sent cheap',
      says: (share) => `, including ${share} of those that are too hard for it`,
    },
  },
  metrics: {
    task_success: {
      name: 'task success',
      build: ({ items, taken }, { cheap, strong }) => ({
        hits: taken.map((toCheap, row) => outcomeOf(items[row]!, toCheap ? cheap : strong)),
      }),
    },
    strong_share: {
      name: 'strong-model share',
      build: ({ taken }) => ({ hits: taken.map((toCheap) => 1 - toCheap) }),
    },
    // Task success minus that of a random router that sends the same share to the strong model.
    gain_over_random: {
      name: 'gain over random routing',
      range: [-1, 1],
      build({ items, taken }, { cheap, strong }) {
        const edge = Float64Array.from(
          items,
          (item) => outcomeOf(item, cheap) - outcomeOf(item, strong),
        );
        const [share, meanEdge] = [meanStatistic(taken), meanStatistic(edge)];
        const gained = meanStatistic(edge.map((one, row) => one * taken[row]!));
        return {
          statistic: {
            at: (weights, total) =>
              gained.at(weights, total) - share.at(weights, total) * meanEdge.at(weights, total),
          },
        };
      },
    },
  },
  figures: () => ({
    strong_share: { title: 'To strong' },
    task_success: { title: 'Success' },
    gain_over_random: { title: 'Above random' },
  }),
  axes({ cheap, strong }, test) {
    const shareOf = (item: Item, column: string): number => outcomeOf(item, column) / test.length;
    return [
      { start: 1, steps: test.map(() => -1 / test.length) },
      {
        start: test.reduce((total, item) => total + shareOf(item, strong), 0),
        steps: test.map((item) => shareOf(item, cheap) - shareOf(item, strong)),
      },
    ];
  },
  references: {
    of({ cheap, strong }, test) {
      const routedBy = (toStrong: (item: Item) => boolean): Record<string, number> => ({
        strong_share: test.filter(toStrong).length / test.length,
        task_success:
          test.filter((item) => outcomeOf(item, toStrong(item) ? strong : cheap)).length /
          test.length,
      });
      return {
        always_cheap: routedBy(() => false),
        always_strong: routedBy(() => true),
        oracle: routedBy((item) => outcomeOf(item, strong) > outcomeOf(item, cheap)),
      };
    },
    column: { title: 'Random', value: (it) => it.task_success! - it.gain_over_random! },
    legend:
      'Random is the success of sending the same share by chance. The oracle escalates only the tasks that the strong model alone solves.',
  },
  problems(settings, { question, state, test }) {
    if (!test) return [];
    const problems = outcomeProblems(settings, test, state);
    if (problems.length > 0 || !question) return problems;
    const sent = test.filter(({ labels }) =>
      shortcutsOf(settings).includes(labels[question.name]!),
    );
    if (sent.length === 0 || sent.some((item) => outcomeOf(item, settings.cheap))) return [];
    const message = 'the cheap model fails on every test row whose label would send it there';
    return [
      { ...pointProblem('shortcut', message, 'Is `shortcut` the wrong way round?'), warning: true },
    ];
  },
});

/** Whether a model succeeded on a task, as 1 or 0. NaN where the cell says neither. */
function outcomeOf({ cells }: Item, column: string): number {
  const word = yesOrNo(cellText(cells[column]));
  return word === undefined ? NaN : NOUL_OPTIONS.indexOf(word);
}

function outcomeProblems(
  settings: z.infer<typeof schema>,
  test: readonly Item[],
  state: string | string[] = [],
): Problem[] {
  if (settings.cheap === settings.strong)
    return [
      pointProblem('strong', '`cheap` and `strong` name one column', 'Each model needs its own.'),
    ];
  const seen = new Set([state].flat());
  for (const item of test)
    for (const [path] of leavesOf(item.state, [])) for (const name of path) seen.add(name);
  return (['cheap', 'strong'] as const).flatMap((key) => {
    const column = settings[key];
    const hint = 'A router decides before either model has run. Take it out of the state.';
    if (seen.has(column))
      return [pointProblem(key, `the outcome "${column}" is in the state`, hint)];
    const isOutcome = (item: Item): boolean => !Number.isNaN(outcomeOf(item, column));
    return cellProblems([key, column], test, 'yes/no, true/false or 1/0', isOutcome);
  });
}
