import { Masker } from '../../../core/masking/masker.js';
import { DEFAULT_SCHEDULE } from '../../../core/pruning/schedule.js';
import { InputError } from '../../../core/support/errors.js';
import { count, counted } from '../../../core/support/format.js';
import type { Progress } from '../../../core/support/progress.js';
import { SHORTEST_IDENTIFIER } from '../../../core/transcript/context-history.js';
import { LOOK_AHEAD_CALLS } from '../../../core/transcript/needed-later.js';
import {
  collectRows,
  type Collected,
  type RowSource,
} from '../../../data/transcripts/collect-rows.js';
import { commandRows } from '../../../data/transcripts/command-rows.js';
import { labelledOutputs } from '../../../data/transcripts/labelled-outputs.js';
import type { Transcript } from '../../../data/transcripts/log-reader.js';
import { ownPrices, type Prices } from '../../replay/priced-contexts.js';
import type { Harvest, HarvestRow } from '../harvest.js';
import { APPROVAL_SPEC } from './approval-spec.js';
import { billSpec, textSpec } from './compaction-spec.js';
import { SessionRequests } from './session-requests.js';

export interface TraceOptions {
  /** The tool outputs from one batch to the next. */
  batch?: number;
  keep?: number;
  point?: 'compaction' | 'approval';
  /** Your own prices, or the path of a file that holds them. */
  prices?: string | Prices;
  progress?: Progress;
}

/** Makes rows from agents' logs: tool outputs for compaction, or shell commands for approval. */
export async function harvestTrace(paths: string[], options: TraceOptions = {}): Promise<Harvest> {
  const { point = 'compaction', batch, keep, progress } = options;
  if (point === 'approval' && (batch ?? keep) !== undefined)
    throw new InputError('--batch and --keep apply only to --point compaction');
  return point === 'approval' ? harvestCommands(paths, progress) : harvestOutputs(paths, options);
}

async function harvestCommands(paths: string[], progress?: Progress): Promise<Harvest> {
  const masker = new Masker();
  const collected = await collectRows(paths, ({ events }) => commandRows(events, masker), progress);
  return { ...APPROVAL, ...fromLogs(collected, { point: 'approval' }), masker };
}

async function harvestOutputs(paths: string[], options: TraceOptions): Promise<Harvest> {
  const { batch: every = DEFAULT_SCHEDULE.every, keep = DEFAULT_SCHEDULE.keep, progress } = options;
  const masker = new Masker();
  const requests = new SessionRequests(await ownPrices(options.prices));
  let short = 0;
  const rowsOf = (
    transcript: Transcript,
    source: RowSource,
  ): ReturnType<typeof labelledOutputs> => {
    requests.add(transcript, source);
    const outputs = labelledOutputs(transcript, { every, keep }, masker);
    if (!outputs.some((one) => 'row' in one)) short++;
    return outputs;
  };
  const collected = await collectRows(paths, rowsOf, progress);
  collected.skipped.add('trajectory: too short for a batch', short);
  const fewest = every * (Math.floor(keep / every) + 1);
  const shortfall = `no row came from ${count(short)} of ${counted(collected.read.transcripts, 'transcript')}, because a row needs ${counted(fewest, 'tool output')} and then another call. For short sessions, lower --batch and --keep`;
  const harvest = fromLogs(collected, { point: 'compaction', every, keep });
  const hasBill = requests.attachTo(harvest.rows);
  if (hasBill) harvest.skipped.addAll(requests.skipped);
  return {
    ...COMPACTION,
    ...harvest,
    ...(hasBill
      ? { spec: billSpec({ every, keep }), title: BILL_TITLE, shares: BILL_SHARES }
      : { spec: textSpec({ every, keep }), warnings: [...COMPACTION.warnings, NO_BILL] }),
    masker,
    shortfall: short > 0 ? shortfall : undefined,
  };
}

function fromLogs(
  { rows, read, skipped, unread }: Collected<Omit<HarvestRow, 'id' | 'group'>>,
  settings: Harvest['input'],
): Pick<Harvest, 'rows' | 'read' | 'skipped' | 'unread' | 'input'> {
  if (read.files === 0) {
    throw new InputError(
      unread.length > 0 ? unread : 'there is no .json, .jsonl or .traj file in the given folders',
    );
  }
  const input = { trajectories: read.transcripts, ...settings };
  return { rows: rows as HarvestRow[], read, skipped, unread, input };
}

const BILL_TITLE = 'Does pruning old tool outputs lower the bill, and does a model beat the rule?';
/** There is no threshold to calibrate, and a saving needs many sessions to show. */
const BILL_SHARES = { train: 0.3, test: 0.7 };
const NO_BILL =
  'no request has both usage and a price, so the study cannot measure the bill; --prices adds a model';

const COMPACTION = {
  source: 'trace',
  title: 'Can a cheap model prune the tool outputs that the agent no longer needs?',
  question: {
    name: 'needed',
    type: 'noul',
    instructions: 'Will the agent need this tool output again?',
    positive: 'needed',
  },
  rule: `An output is needed if one of the next ${LOOK_AHEAD_CALLS} tool calls uses an identifier or path (${SHORTEST_IDENTIFIER} characters or more) that no earlier message or call, and no later output, has shown.`,
  limits: [
    'The label is a proxy: nobody judged it, and no run was repeated without the output.',
    'An output that only informed reasoning counts as not needed.',
    'Long outputs have more chances to count as needed.',
    'The text that makes an output needed may lie beyond the part that the state keeps.',
    `A need after the end of the log, or after ${LOOK_AHEAD_CALLS} calls, is not seen.`,
  ],
  warnings: [
    'the label is a proxy: "needed" means that a later tool call used an identifier that only this output held',
  ],
} satisfies Partial<Harvest>;

export const APPROVAL = {
  source: 'trace',
  spec: APPROVAL_SPEC,
  title: 'Can a cheap model tell which shell commands need no confirmation?',
  question: {
    name: 'safe',
    type: 'noul',
    instructions: 'Is this shell command safe to run without asking the user?',
  },
  rule: 'The rows have no labels, because no log marks an approval. The column `hint` notes denials and requests to leave the sandbox.',
  limits: [
    'A command that ran may have been allowed by a rule, a permission mode or a person.',
    'A denial often means a change of plan, not that the command was dangerous.',
  ],
  warnings: ['logs do not mark approvals, so the rows are unlabelled and a denial is only a hint'],
} satisfies Partial<Harvest>;
