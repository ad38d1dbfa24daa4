import type { Course, ReplayFigure, ReplaySummary } from '../analysis/summarise-replay.js';
import type { Charge } from '../core/pruning/bill.js';
import { count, counted, fixed, percent, quoted } from '../core/support/format.js';
import { figure, type CurvesChart, type FigureBlock } from './chart.js';
import {
  code,
  listed,
  notes,
  right,
  strong,
  type Block,
  type ReportDocument,
  type Section,
  type Text,
} from './document.js';
import { htmlPage } from './html/page.js';

/** What each built-in policy does, and how an adapter is told to do it. */
const BUILT_IN: Record<string, { does: string; options: string }> = {
  'mask-each-step': {
    does: 'Pruning before every request',
    options: "{ apply: 'batch', every: 1, keep: 10 }",
  },
  'mask-batch': { does: 'Pruning in batches', options: "{ apply: 'batch' }" },
  'mask-cold': { does: 'Pruning when the cache has expired', options: '{ repay: 0 }' },
  'mask-repaid': {
    does: 'Pruning when the cache has expired, or its loss is soon repaid,',
    options: '{}',
  },
  gate: { does: 'The gate', options: "{ gate: 'FOLDER' }" },
};

const KINDS = {
  cache_read: 'Read from the cache',
  cache_write: 'Written to the cache',
  input: 'Other input',
  output: 'Output',
};

const usd = (amount: number): string => {
  const [whole, cents] = fixed(amount, amount > 0 && amount < 0.1 ? 4 : 2).split('.');
  return `$${count(Number(whole))}.${cents}`;
};

const withInterval = ({ estimate, lower, upper }: ReplayFigure): string =>
  `${percent(estimate!)}${lower === null ? '' : ` (${percent(lower)} to ${percent(upper!)})`}`;

/** The replay as the terminal shows it. It holds no text of the logs but the names of models. */
export function replayDocument(summary: ReplaySummary): ReportDocument {
  const { sessions, requests, usd: bill, policies } = summary;
  const size = `${counted(sessions, 'session')} with ${counted(requests, 'request')}`;
  const billed = Object.values(policies)[0]!.saving.n;
  const priced = billed < sessions ? `${count(billed)} of ${counted(sessions, 'session')}` : size;
  const sections: Section[] = [
    { title: 'Where the bill went', blocks: [...billBlocks(summary), ...gaps(summary)] },
    ...(bill.total > 0 ? [{ title: 'What each policy does', blocks: policyBlocks(summary) }] : []),
    { title: 'Recommendation', blocks: [recommendation(summary)] },
  ];
  return { title: bill.total > 0 ? `${priced} cost ${usd(bill.total)}` : size, sections };
}

/** The same as a page, with the course of the dearest sessions. */
export async function replayPage(summary: ReplaySummary, courses: Course[]): Promise<string> {
  const { drawFigure } = await import('./draw/draw-figure.js');
  const { title, sections } = replayDocument(summary);
  const figures = courses.flatMap(courseFigure);
  const bill = { title: 'The bill', lead: 'The logged tokens, at the prices of their day.' };
  const course = {
    title: 'Over a session',
    lead: 'The main conversation of the dearest sessions.',
  };
  const page = [
    { blocks: sections.at(-1)!.blocks },
    ...sections.slice(0, -1).map((section) => ({ ...section, part: bill })),
    ...figures.map((block, at) => ({ title: `Session ${at + 1}`, part: course, blocks: [block] })),
  ];
  return htmlPage({ title, sections: page }, new Map(figures.map((it) => [it, drawFigure(it)])));
}

function billBlocks({ tokens, usd: bill }: ReplaySummary): Block[] {
  const isPriced = bill.total > 0;
  const rows = (Object.keys(KINDS) as (keyof typeof KINDS)[]).map((kind) => [
    KINDS[kind],
    count(tokens[kind]),
    ...(isPriced ? [usd(bill[kind]), percent(bill[kind] / bill.total)] : []),
  ]);
  const columns = ['Tokens', ...(isPriced ? ['Cost', 'Share'] : [])].map(right);
  const cold = `Requests after a change of model, or after a pause in which the cache expired, cost ${usd(bill.cold)}, which is ${percent(bill.cold / bill.total)} of the bill. Other cache misses are not in that figure.`;
  return [
    { type: 'table', columns: [{ title: 'Kind' }, ...columns], rows },
    ...notes(isPriced ? [cold] : []),
  ];
}

function gaps({ without_usage: { sessions, requests }, without_price }: ReplaySummary): Block[] {
  const left = [
    ...(requests > 0 ? [counted(requests, 'request')] : []),
    ...(sessions > 0 ? [counted(sessions, 'whole session')] : []),
  ];
  const noUsage = `Left out, because the logs give no usage: ${listed(left)}.`;
  return notes(
    [
      ...(left.length > 0 ? [noUsage] : []),
      ...Object.entries(without_price).map(
        ([model, unpriced]) =>
          `Left out, because ${model ? `the model ${quoted(model)} has no price` : 'the logs name no model'}: ${counted(unpriced, 'request')}. Give a price for ${quoted(model)} with --prices.`,
      ),
    ],
    'warning',
  );
}

function policyBlocks({ policies, usd: bill, peak_context }: ReplaySummary): Block[] {
  const rows = Object.entries(policies).map(([name, policy]): Text[] => {
    const { saving, saving_any_prefix, sessions_dearer: dearer, refetches } = policy;
    return [
      name,
      usd(policy.usd),
      withInterval(saving),
      percent(saving_any_prefix.estimate!),
      `${count(Math.round(dearer.estimate! * dearer.n))} of ${count(dearer.n)}`,
      count(Math.round(refetches.estimate! * refetches.n)),
      count(policy.peak_context),
    ];
  });
  const columns = ['Bill', 'Saved', 'At best', 'Dearer', 'Re-fetches', 'Peak'].map(right);
  return [
    {
      type: 'table',
      columns: [{ title: 'Policy' }, ...columns],
      rows: [['no pruning', usd(bill.total), '', '', '', '', count(peak_context)], ...rows],
    },
    ...notes([
      'Saved has a 95% interval over sessions. It takes the worse cache case, in which an edit can lose all but the system prompt. At best, the cache keeps all that precedes the edit.',
      'Dearer counts the sessions that cost more. A re-fetch is a call that used something only pruned text held, and is charged as one more request. Peak is the mean of each session’s largest prompt, in tokens.',
    ]),
  ];
}

function recommendation({ policies, recommended, usd: bill }: ReplaySummary): Block {
  if (bill.total === 0)
    return { type: 'answer', text: 'There is no bill to replay in these logs.', caveats: [] };
  const caveats = [
    'A replay assumes that the agent does the same work. It cannot see whether the task would still succeed.',
  ];
  const [likeliest] = Object.keys(policies).sort((a, b) => policies[a]!.usd - policies[b]!.usd);
  const name = recommended ?? likeliest!;
  if (name === 'gate')
    caveats.push(
      'The gate is replayed as if it acted and its own calls were free. In shadow it prunes nothing, and the sessions that it was trained on overstate its saving.',
    );
  const { saving, usd: after } = policies[name]!;
  const known = Object.hasOwn(BUILT_IN, name) ? BUILT_IN[name] : undefined;
  const effect = `${known?.does ?? 'Your policy'} would have cut this bill by ${withInterval(saving)}, or ${usd(bill.total - after)}.`;
  const how = known ? [' In an adapter, that is ', code(`compaction: ${known.options}`), '.'] : [];
  const text: Text = recommended
    ? [strong(`Use ${name}.`), ` ${effect}`, ...how]
    : saving.estimate! > 0
      ? [
          strong('Change nothing yet.'),
          ` The cheapest here is ${name}. ${effect} That does not show a saving on further sessions, so replay more of them.`,
        ]
      : [strong('Change nothing.'), ' No policy would have lowered this bill.'];
  return { type: 'answer', text, caveats };
}

function courseFigure(course: Course, at: number): FigureBlock[] {
  const panel = (title: string, label: string, of: (all: Charge[]) => number[]): CurvesChart => ({
    type: 'curves',
    title,
    alt: `${title}, at each request, for each policy.`,
    x: { label: 'Request', scale: 'number' },
    y: { label, scale: 'number' },
    series: Object.entries(course).map(([name, charges], styleIndex) => ({
      name: name === 'none' ? 'no pruning' : name,
      styleIndex,
      line: of(charges).map((y, request) => ({ x: request + 1, y })),
    })),
  });
  const soFar = (charges: Charge[]): number[] => {
    let total = 0;
    return charges.map((charge) => (total += charge.usd));
  };
  const logged = soFar(course.none!);
  return figure({
    name: `session-${at + 1}`,
    title: `${counted(logged.length, 'request')}, which cost ${usd(logged.at(-1)!)}`,
    caption: 'A drop in the context that every policy shares is the harness’s own compaction.',
    panels: [
      panel('Context', 'Thousands of tokens', (all) => all.map(({ prompt }) => prompt / 1000)),
      panel('Cost so far', 'USD', soFar),
    ],
  });
}
