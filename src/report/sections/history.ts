import type { AmendmentSummary } from '../../analysis/summary/figure.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { counted } from '../../core/support/format.js';
import type { PastRun } from '../../run/ledger/history.js';
import { code, notes, strong, type Block, type Section } from '../document.js';
import { underOriginalRules } from '../late-changes.js';
import { verdictBlock } from './verdicts.js';

/** Warns where a lock was deleted and made again. Such a run keeps its status. */
export function relockWarning({ history, lock, amendments = [] }: Summary): string[] {
  if (history?.runs[history.number - 1]?.status !== 'confirmatory') return [];
  const chain = [lock, ...amendments.map(({ previous }) => previous)];
  const { length } = history.runs.filter(
    (past) => past.status === 'confirmatory' && !chain.includes(past.lock),
  );
  const warning = `${counted(length, 'run')} had another lock, from which no amendment leads to this one. Test rows that were scored before this lock was made confirm nothing.`;
  return length > 0 ? [warning] : [];
}

export function historySection({ history, run, amendments = [] }: Summary): Section {
  if (!history) return { blocks: [] };
  const { number, runs, shards, unlisted } = history;
  const cautions = [
    ...(unlisted
      ? [
          "The spec's folder was read-only or published, so this run is in no shared ledger, and others may exist.",
        ]
      : []),
    ...(runs[number - 1]?.inputs_changed
      ? [
          'An input changed while this run was under way, and was restored. Some decisions may have used the changed input.',
        ]
      : []),
  ];
  const facts = [
    ...(run.reused
      ? [
          run.reused.retimed
            ? `This run timed the local candidates again, and copied ${counted(run.reused.decisions, 'remote decision')} from an earlier run.`
            : `${counted(run.reused.decisions, 'decision')} that no amendment affects came from earlier runs. The most recent of those runs had the lock ${run.reused.from_lock.slice(0, 12)}.`,
        ]
      : []),
    ...(shards > 0 ? [`The ledger also lists ${counted(shards, 'shard')}.`] : []),
  ];
  const kindOf = (past: PastRun): string =>
    past.status === 'confirmatory' && amendments.some(({ lock: made }) => made === past.lock)
      ? 'amended'
      : `${past.status}${past.on ? `, on ${past.on}` : ''}`;
  const rows = runs.map((past, at) => [
    at + 1 === number ? strong(`${at + 1} (this)`) : String(at + 1),
    past.started_at.slice(0, 16).replace('T', ' '),
    code(past.lock.slice(0, 12)),
    kindOf(past),
    outcome(past),
  ]);
  const columns = ['Run', 'Started (UTC)', 'Lock', 'Kind', 'Outcome'].map((title) => ({
    title,
    wraps: title === 'Outcome',
  }));
  return {
    title: 'Runs of this spec',
    blocks: [
      ...(runs.length > 1 ? [{ type: 'table' as const, columns, rows }] : []),
      ...notes(cautions, 'warning'),
      ...notes(facts),
    ],
  };
}

function outcome({ outcome: ending, verdicts = {} }: PastRun): string {
  const said = Object.entries(verdicts)
    .map(([name, verdict]) => `${name} ${verdict}`)
    .join(', ');
  if (ending === 'unfinished') return 'abandoned or under way';
  return ending === 'finished' ? said || ending : `stopped${said && `: ${said}`}`;
}

export function amendmentsSection(summary: Summary): Section {
  const blocks = (summary.amendments ?? []).flatMap((amendment, at): Block[] => [
    {
      type: 'paragraph',
      text: [
        strong(`Amendment ${at + 1}, ${whenMade(amendment)}:`),
        ` ${amendment.reason} (lock `,
        code(amendment.lock.slice(0, 12)),
        ')',
      ],
    },
    ...notes(amendment.changes),
  ]);
  return { title: 'Amendments', blocks: [...blocks, ...originalRules(summary)] };
}

export function whenMade({
  results_seen,
  runs_before,
}: Pick<AmendmentSummary, 'results_seen' | 'runs_before'>): string {
  if (results_seen) return 'after results had been seen';
  if (runs_before === 0) return 'before any run in the ledger';
  return `after ${counted(runs_before, 'run')} had begun, whose decisions could be read`;
}

/** Only the verdicts that the amended rules changed, and those of removed hypotheses. */
function originalRules(summary: Summary): Block[] {
  const { original } = summary;
  const differing = Object.keys(original?.hypotheses ?? {}).filter((name) =>
    underOriginalRules(summary, name),
  );
  if (!original || differing.length === 0) return [];
  const caveat =
    'The data, a question, a probe or a candidate was amended too, so these rules are applied to different decisions from those first planned.';
  return [
    { type: 'heading', text: "The original rules, applied to this run's decisions" },
    ...notes(original.other_decisions ? [caveat] : []),
    ...differing.map((name) => verdictBlock({ ...summary, ...original }, name)),
  ];
}
