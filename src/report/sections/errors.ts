import { DASH, inRuleUnits } from '../../analysis/figure-text.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { counted, percent } from '../../core/support/format.js';
import { groupBy } from '../../core/support/records.js';
import type { ReportDetails } from '../details.js';
import { code, muted, notes, type Block, type Column, type Section } from '../document.js';
import { modelsOn } from '../figures/series.js';

const MOST_LISTED = 25;

/** A report without data has no such list, because a wrong answer can imply the item's label. */
export function errorsSection(summary: Summary, { errors: items }: ReportDetails): Section {
  if (!items) return { blocks: [] };
  const questions = Object.keys(summary.questions);
  const errors = questions
    .flatMap((question) =>
      modelsOn(summary, question).flatMap(({ name, diagnostics }) =>
        (diagnostics?.confident_errors ?? []).map((error) => ({ ...error, name, question })),
      ),
    )
    .sort((a, b) => b.confidence - a.confidence);
  if (errors.length === 0) return { blocks: [] };
  const byItem = [...groupBy(errors, ({ id, question }) => `${question} ${id}`).values()];
  const several = questions.length > 1;
  const rows = byItem.slice(0, MOST_LISTED).map((wrong) => {
    const { id, question } = wrong[0]!;
    const answers = [...groupBy(wrong, ({ answer }) => answer ?? 'none of the options')].map(
      ([answer, givers]) =>
        `${answer} (${givers.map(({ name, confidence }) => `${name} ${percent(confidence)}`).join(', ')})`,
    );
    const item = items[id];
    return [
      code(id),
      ...(several ? [question] : []),
      item?.labels[question] ?? DASH,
      answers.join('; '),
      item?.text || DASH,
    ];
  });
  const titles = ['Item', ...(several ? ['Question'] : []), 'Label', 'Wrong answers', 'Text'];
  return {
    title: 'The most confident errors',
    blocks: [
      {
        type: 'paragraph',
        text: `Up to ${MOST_LISTED} items with the most confident wrong answers, before any recalibration. A threshold is least likely to catch these. Where several candidates agree on one, check its label.`,
      },
      { type: 'table', columns: titles.map((title) => ({ title, wraps: true })), rows },
    ],
  };
}

export function groupsSection({ measures, questions }: Summary): Section {
  const listed = Object.entries(measures).filter(([, { by_group }]) => by_group);
  const table: Block[] =
    listed.length === 0
      ? []
      : [
          {
            type: 'table',
            columns: [
              { title: 'Group', wraps: true },
              ...listed.map(([title]): Column => ({ title, align: 'right' })),
            ],
            rows: listed[0]![1].by_group!.map(({ group }, at) => [
              group,
              ...listed.map(([, measure]) => {
                const own = measure.by_group![at]!;
                const { estimate, interval } = inRuleUnits({ ...measure, ...own });
                return own.lower === null ? estimate : [estimate, muted(` (${interval})`)];
              }),
            ]),
          },
          ...notes(['Each interval is for one group, and assumes that its rows are independent.']),
        ];
  const winners = Object.entries(questions).flatMap(([question, { winners }]) => {
    if (!winners) return [];
    const lead = `The most accurate on ${question}: ${winners.overall.join(' and ')}.`;
    const [first] = winners.changes;
    if (!first) return [`${lead} Leaving out any one group does not change that.`];
    const example = `without "${first.group}" it is ${first.winners.join(' and ')}`;
    return [`${lead} That depends on ${counted(winners.changed_by, 'group')}: ${example}.`];
  });
  return {
    title: 'By group',
    blocks: [...table, ...notes(winners)],
  };
}
