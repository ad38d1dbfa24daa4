import type { PointSummary } from '../../analysis/decision-points/summarise-point.js';
import { mayAct } from '../../analysis/gate/resolve-gate.js';
import type { Figure, Summary } from '../../analysis/summary/summary.js';
import { percent } from '../../core/support/format.js';
import { shortcutsOf, type PointType } from '../../spec/sections/point-schema.js';
import {
  muted,
  notes,
  right,
  type Block,
  type Column,
  type Section,
  type Text,
} from '../document.js';
import { gridRemarks, whyNoEstimate, whyNoInterval } from '../figure-notes.js';
import { withInterval } from './gate.js';

/** Each point's name, and what becomes of a row that takes its shortcut. */
const WORDS: Record<PointType, { name: string; row?: string; taken?: string }> = {
  compaction: { name: 'Compaction', row: 'An output', taken: 'Pruned' },
  rerank: { name: 'Reranking' },
  'test-triage': { name: 'Test triage', row: 'A failure', taken: 'Waved through' },
  routing: { name: 'Routing', row: 'A task', taken: 'Sent to the cheap model' },
  approval: { name: 'Approval', row: 'A command', taken: 'Allowed' },
  'issue-priority': { name: 'Issue priority', row: 'An issue', taken: 'Left to wait' },
};

const TITLES: Record<string, string> = {
  mrr: 'MRR',
  ndcg: 'nDCG',
  tokens_saved: 'Text pruned',
  needed_lost: 'Needed outputs lost',
  real_waved_through: 'Real failures waved through',
  risky_allowed: 'Risky allowed',
  urgent_deferred: 'Urgent left to wait',
  strong_share: 'To strong',
  task_success: 'Success',
  gain_over_random: 'Above random',
};

const NOT_BINDING =
  'A risk score does not bind the approved command to what then runs: a script, an alias, a variable or a file can change in between. Only a sandbox or a permission system can.';

export function pointSection(summary: Summary): Section {
  const { point, stopped } = summary;
  if (!point) return { blocks: [] };
  const { type } = point.settings;
  const ungated: Block[] =
    point.decided_by === 'gate'
      ? [
          { type: 'heading', text: 'Without the gate, following every answer' },
          ...table(point, 'without_gate'),
        ]
      : [];
  const tables = [...table(point, 'figures'), ...ungated];
  const partial =
    'The run was stopped, so lists lack rows. Shorter lists make every ranking look better.';
  return {
    title: WORDS[type].name,
    blocks: [
      { type: 'paragraph', text: whatDecides(point, summary) },
      // A gate's own table already shows the saving and the harm.
      ...(summary.gate?.point
        ? [
            {
              type: 'fold',
              title: 'All figures, with and without the gate',
              blocks: tables,
            } as const,
          ]
        : tables),
      ...notes(type === 'approval' ? [NOT_BINDING] : [], 'warning'),
      ...notes(type === 'rerank' && stopped ? [partial] : [], 'warning'),
    ],
  };
}

export function pointFigureTitle(type: PointType, key: string): string {
  if (key === 'shortcut_share')
    return type === 'compaction' ? 'Outputs pruned' : WORDS[type].taken!;
  return TITLES[key] ?? key.replace('recall_at_', 'Recall@');
}

function whatDecides({ settings, decided_by }: PointSummary, { gate }: Summary): string {
  if (!decided_by)
    return 'Each list is ranked by P(yes). Ties count by their expected value, and failures rank last.';
  const { row, taken } = WORDS[settings.type];
  const answers = shortcutsOf(settings).map((answer) => `"${answer}"`);
  const rule = `${row} is ${taken!.toLowerCase()} where the answer is ${answers.join(' or ')}`;
  const safe = 'A failed call takes the safe path.';
  if (decided_by === 'answer') return `${rule}, however unsure. ${safe}`;
  const only = mayAct(gate!.settings)
    ? ''
    : ' This gate is exported with no act tier, so these figures show what it would do if it had one.';
  if (gate!.settings.max_harm !== undefined)
    return `${row} is ${taken!.toLowerCase()} where its risk is within the gate's threshold. ${safe}${only}`;
  return `${rule} and the gate acts on it. ${safe}${only}`;
}

function table(point: PointSummary, which: 'figures' | 'without_gate'): Block[] {
  const results = new Map(
    Object.entries(point.candidates).map(([who, result]) => [who, result[which]!]),
  );
  const keys = Object.keys([...results.values()][0]!);
  const titleOf = (key: string): string => pointFigureTitle(point.settings.type, key);
  const { references } = point;
  const titles = [...keys.map(titleOf), ...(references ? ['Random'] : [])];
  const rows = [...results].map(([who, figures]): Text[] => [
    who,
    ...keys.map((key) => withInterval(figures[key]!)),
    ...(references ? [randomSuccess(figures)] : []),
  ]);
  const fixed = Object.entries(references ?? {}).map(([name, routed]): Text[] => [
    muted(name.replace('_', ' ')),
    ...[percent(routed.strong_share), percent(routed.task_success), '', ''],
  ]);
  const columns: Column[] = [{ title: 'Candidate', wraps: true }, ...titles.map(right)];
  const blocks: Block[] = [{ type: 'table', columns, rows: [...rows, ...fixed] }];
  const remarks = gridRemarks(
    [...results.keys()],
    keys.map((key) => ({
      title: titleOf(key),
      remarks(who) {
        const figure = results.get(who)![key]!;
        const told = which === 'figures' ? [] : point.candidates[who]!.figures[key]!.notes;
        return [
          ...whyNoEstimate(figure),
          ...whyNoInterval(figure),
          ...figure.notes.filter((note) => !told.includes(note)),
        ];
      },
    })),
  );
  const legend =
    'Random is the success of sending the same share by chance. The oracle escalates only the tasks that the strong model alone solves.';
  return [...blocks, ...notes(references && which === 'figures' ? [legend, ...remarks] : remarks)];
}

function randomSuccess({ task_success, gain_over_random }: Record<string, Figure>): string {
  return percent(task_success!.estimate! - gain_over_random!.estimate!);
}
