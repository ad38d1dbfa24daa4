import { Masker } from '../../../core/masking/masker.js';
import { InputError } from '../../../core/support/errors.js';
import { counted } from '../../../core/support/format.js';
import { isRecord, type JsonObject } from '../../../core/support/json.js';
import { groupBy, Tally } from '../../../core/support/records.js';
import { listSome } from '../../../core/support/suggest.js';
import { plainId } from '../../../data/label-sheet.js';
import { lookalikes, normaliseLabel, yesOrNo } from '../../../data/labels.js';
import type { Harvest, HarvestQuestion, HarvestRow } from '../harvest.js';
import { textSpec } from '../trace/compaction-spec.js';
import { excerpts, readLogTable } from './columns.js';
import {
  readDecisions,
  wantedColumns,
  type DecisionColumns,
  type LoggedDecision,
} from './read-decisions.js';
import { findOutcomes } from './read-outcomes.js';

export interface LogOptions extends DecisionColumns {
  /** By default, outcomes are looked for in the log itself. */
  outcomes?: string;
  outcomeKey?: string;
  label?: string;
  /** Maps each outcome to the correct answer, as in "success=cheap,failure=strong". */
  map?: string;
  /** The outcomes would be the same whichever answer was acted on. */
  anyAnswer?: boolean;
  /** The log's column `answer` is not a decision. */
  ignoreAnswer?: boolean;
  question?: string;
  /** The possible answers, as in "cheap,strong". */
  options?: string;
  /** Keeps decisions with no outcome as unlabelled rows, even if others have one. */
  keepUnlabelled?: boolean;
  /** Of the files that are not UTF-8 and have no byte-order mark. */
  encoding?: string;
}

type Labelled = LoggedDecision & { label: string | null };

/** Makes a row for each logged decision, labelled by the outcome with the same key if there is one. */
export async function harvestLog(file: string, options: LogOptions = {}): Promise<Harvest> {
  const [skipped, masker] = [new Tally(), new Masker()];
  const log = await readLogTable(
    file,
    { ...wantedColumns(options), encoding: options.encoding },
    skipped,
  );
  const { decisions, question, columns, ignored } = readDecisions(log, options, skipped);
  const outcomes = await findOutcomes(log, columns.key, options, skipped);
  const keepUnlabelled =
    options.keepUnlabelled ?? (!options.outcomes && outcomes.labels.size === 0);

  const keys = new Set(decisions.map((decision) => decision.key));
  const byPlainKey = groupBy(keys, plainId);
  for (const [key, label] of [...outcomes.labels].filter(([one]) => !keys.has(one))) {
    // A spreadsheet turns the key 007 into 7.
    const [meant, other] = byPlainKey.get(plainId(key)) ?? [];
    if (meant === undefined || other !== undefined || outcomes.labels.has(meant))
      skipped.add('outcome: of no decision');
    else outcomes.labels.set(meant, label);
  }
  let untried = 0;
  const kept = decisions.flatMap((decision): Labelled | [] => {
    const found = outcomes.labels.get(decision.key);
    if (!found && !keepUnlabelled)
      return (
        skipped.add(found === null ? 'decision: its outcomes conflict' : 'decision: no outcome') ??
        []
      );
    const isUntried = found && !options.anyAnswer && neverTried(decision, found, outcomes.map);
    if (isUntried) untried++;
    const label = found && !isUntried ? masker.key(found) : null;
    return { ...decision, label, answer: masker.key(decision.answer) };
  });
  const labelled = kept.filter(({ label }) => label !== null);
  const answered =
    kept.some(({ answer }) => answer !== '') || (columns.answer && labelled.length > 0);
  const possible = possibleAnswers(kept, options.options, masker);
  const isCompaction = kept.every(
    ({ state, size }) => size !== undefined && isRecord(state) && 'history' in state,
  );

  return {
    ...ABOUT,
    ...(labelled.length + untried === 0 && UNLABELLED),
    spec: isCompaction ? textSpec() : undefined,
    question: questionOf(question, possible),
    rows: kept.map((one) => ({
      id: masker.key(one.id),
      group: masker.key(one.group),
      state: masker.json(one.state) as HarvestRow['state'],
      label: one.label,
      [isCompaction ? 'output_chars' : 'size']: one.size && masker.json(one.size),
      created_at: one.time && masker.key(one.time),
      tier: masker.key(one.tier) || undefined,
    })),
    answers: answered
      ? kept.map(({ id, answer, measured }) => ({
          id: masker.key(id),
          answer: answer || null,
          ...(masker.json(measured) as object),
        }))
      : undefined,
    input: {
      decisions: decisions.length,
      outcomes: outcomes.count,
      columns: {
        ...columns,
        outcome_key: outcomes.columns.key,
        label: outcomes.columns.label,
      } as JsonObject,
      map: outcomes.map && masker.json(Object.fromEntries(outcomes.map)),
    },
    skipped,
    masker,
    warnings: [
      ...(labelled.length > 0 ? [biasWarning(decisions, labelled, masker)] : []),
      ...(possible.length < 2 && labelled.length === 0
        ? [
            'the log does not show the possible answers; list them with --options a,b,c unless they are yes and no',
          ]
        : []),
      ...(untried > 0
        ? [
            `left ${counted(untried, 'decision')} unlabelled: a success shows only that the answer which was acted on was good enough, and says nothing about another. If the outcomes do not depend on the answer, add --any-answer`,
          ]
        : []),
      ...ignored.map((column) => `the column "${column}" holds long texts, so it was not read`),
      ...timeWarnings(kept, columns.time),
    ],
  };
}

const SUCCESS = /^(?:succe\w+|(?:re)?solved|fixed|ok|correct|worked|done|completed?|merged)$/i;
/** These may also state a fact, as in passed=flaky for a rerun. */
const MAYBE_SUCCESS = /^(?:pass(?:ed)?|green|good|true|yes|1)$/i;

/**
 * Whether a label comes from a success, although another answer was acted on. A task that the
 * strong model solved does not show that the cheap one would have.
 */
function neverTried(
  { answer, tier }: LoggedDecision,
  label: string,
  map: ReadonlyMap<string, string> = new Map(),
): boolean {
  const meansSuccess = [...map].some(
    ([outcome, mapped]) =>
      mapped === label &&
      label !== 'flaky' &&
      (SUCCESS.test(outcome) || (MAYBE_SUCCESS.test(outcome) && !isYesOrNo(label))),
  );
  const isOther =
    answer !== '' &&
    (yesOrNo(answer) ?? normaliseLabel(answer)) !== (yesOrNo(label) ?? normaliseLabel(label));
  // In these tiers a gate's answer is not acted on.
  return meansSuccess && (isOther || tier === 'escalate' || tier === 'ask');
}

/** The labels, the logged answers and those that `--options` lists. Throws if they do not fit together. */
function possibleAnswers(rows: Labelled[], listed: string | undefined, masker: Masker): string[] {
  const labels = new Set(rows.flatMap((row) => row.label ?? []));
  const offered = rows.flatMap(({ measured: { probabilities } }) =>
    isRecord(probabilities) ? Object.keys(probabilities) : [],
  );
  const known = new Set(
    [
      ...rows.map((row) => row.answer),
      ...[...new Set(offered)].map((one) => masker.key(one)),
      ...(listed?.split(',').map((one) => one.trim()) ?? []),
    ].filter(Boolean),
  );
  const options = [...new Set([...labels, ...known])].sort();
  if (options.every(isYesOrNo)) return options;
  const similar = lookalikes(options);
  if (similar) {
    throw new InputError({
      message: `the labels and answers ${excerpts(similar)} differ only in case or spacing`,
      hint: 'Use one spelling, or map each outcome to the correct answer with --map.',
    });
  }
  if (known.size > 0 && labels.size > 0 && ![...labels].some((one) => known.has(one))) {
    throw new InputError({
      message: `the outcomes (${excerpts([...labels])}) are none of the logged answers (${excerpts([...known])})`,
      hint: 'Map each outcome to the correct answer, as in --map success=cheap,failure=strong. If the column "answer" is about something else, add --ignore-answer.',
    });
  }
  return options;
}

function isYesOrNo(answer: string): boolean {
  return /^(?:yes|no|true|false|0|1)$/i.test(answer);
}

function questionOf(logged: string | undefined, options: string[]): HarvestQuestion {
  const name = logged !== undefined && /^[A-Za-z][\w-]*$/.test(logged) ? logged : 'decision';
  const asked = { name, instructions: 'What is the right decision?' };
  return options.every(isYesOrNo)
    ? { ...asked, type: 'noul' }
    : { ...asked, type: 'choice', options };
}

function timeWarnings(labelled: Labelled[], column: string | undefined): string[] {
  const untimed = labelled.filter(({ time }) => time === undefined).length;
  if (column === undefined || untimed === 0) return [];
  return [
    `${untimed} of ${labelled.length} decisions have no time in "${column}", so the spec does not split by time`,
  ];
}

function biasWarning(all: LoggedDecision[], labelled: Labelled[], masker: Masker): string {
  const found = groupBy(labelled, (one) => one.tier);
  const shares = [...groupBy(all, (one) => one.tier)].map(
    ([tier, { length }]) =>
      `${found.get(tier)?.length ?? 0} of ${length} decisions${tier && ` in tier ${masker.key(tier)}`}`,
  );
  return `${listSome(shares)} have a label. If only decisions that were acted on are logged or get an outcome, the rows are a biased sample, and their figures do not hold for the rest`;
}

const UNLABELLED = {
  rule: 'The log has no outcomes, so the rows are unlabelled.',
  limits: [],
} satisfies Partial<Harvest>;

const ABOUT = {
  source: 'log',
  title: 'Can a cheap model make the logged decisions?',
  rule: "A decision's label is the outcome that has its key, read through the map if there is one. Decisions with no outcome, or with outcomes that disagree, are skipped.",
  limits: [
    'Outcomes seen only for decisions that were acted on are a biased sample. Label a random share of all decisions to correct that.',
    'A decision can cause its own outcome, and the outcome of another answer is never seen.',
    'Decisions that share a key share one outcome, whichever of them caused it.',
    'The logged candidate saw each state before it was masked.',
  ],
} satisfies Partial<Harvest>;
