import { Masker } from '../../../core/masking/masker.js';
import { InputError } from '../../../core/support/errors.js';
import type { Progress } from '../../../core/support/progress.js';
import { Tally } from '../../../core/support/tally.js';
import { DEFAULT_SCHEDULE } from '../../../core/transcript/compaction-rows.js';
import { collectRows, type Collected } from '../../../data/transcripts/collect-rows.js';
import {
  labelledOutputs,
  type HarvestSchedule,
} from '../../../data/transcripts/labelled-outputs.js';
import { findFiles } from '../find-files.js';
import type { Harvest, HarvestRow } from '../harvest.js';
import { APPROVAL, commandRows } from './command-rows.js';
import { COMPACTION, LABEL_RULES } from './label-rules.js';

export interface TraceOptions {
  /** The agent's steps from one batch to the next. */
  every?: number;
  /** The tool outputs from one batch to the next. */
  batch?: number;
  keep?: number;
  point?: 'compaction' | 'approval';
  label?: keyof typeof LABEL_RULES;
  progress?: Progress;
}

const LOG_FILE = /\.(?:jsonl?|ndjson|traj)(?:\.gz|\.zst)?$|^opencode\.db$/i;
const BY_OUTPUTS: HarvestSchedule = { ...DEFAULT_SCHEDULE, unit: 'outputs' };
const BY_STEPS: HarvestSchedule = { every: 3, keep: 0, unit: 'steps' };
/** With fewer groups, the rows cannot be split. */
const FEWEST_GROUPS = 2;
const NOT_LIVE =
  'the batches count steps, and a live gate counts outputs: use --batch for a gate to ship';

/** Makes rows from agents' logs: tool outputs for compaction, or shell commands for approval. */
export async function harvestTrace(paths: string[], options: TraceOptions = {}): Promise<Harvest> {
  const { point = 'compaction', label, every, batch, keep, progress } = options;
  if (point === 'approval' && (label ?? every ?? batch ?? keep) !== undefined)
    throw new InputError('--label, --every, --batch and --keep apply only to --point compaction');
  const links = new Tally();
  const files = await findFiles(paths, LOG_FILE, () => links.add('file: a symbolic link'));
  const harvest = await (point === 'approval'
    ? harvestCommands(files, progress)
    : harvestOutputs(files, options));
  harvest.skipped.addAll(links);
  return harvest;
}

async function harvestCommands(files: string[], progress?: Progress): Promise<Harvest> {
  const masker = new Masker();
  const collected = await collectRows(files, ({ events }) => commandRows(events, masker), progress);
  return { ...APPROVAL, ...fromLogs(collected, { point: 'approval' }), masker };
}

async function harvestOutputs(files: string[], options: TraceOptions): Promise<Harvest> {
  const { label = 'identifier', every, batch, keep, progress } = options;
  const { labelOf, ...about } = LABEL_RULES[label];
  const harvestWith = async (defaults: HarvestSchedule): Promise<Harvest> => {
    const { unit } = defaults;
    const schedule = { every: every ?? batch ?? defaults.every, unit, keep: keep ?? defaults.keep };
    const settings = { schedule, rule: labelOf, masker: new Masker() };
    const collected = await collectRows(files, (one) => labelledOutputs(one, settings), progress);
    const logs = fromLogs(collected, { point: 'compaction', label, ...schedule });
    const warnings = [...about.warnings, ...(unit === 'steps' ? [NOT_LIVE] : [])];
    return { ...COMPACTION, ...about, ...logs, masker: settings.masker, warnings };
  };

  if (batch !== undefined) return harvestWith(BY_OUTPUTS);
  if (every !== undefined || label === 'quote') return harvestWith(BY_STEPS);
  const harvest = await harvestWith(BY_OUTPUTS);
  if (groupCount(harvest) >= Math.min(FEWEST_GROUPS, harvest.read!.transcripts)) return harvest;
  const shorter = await harvestWith(BY_STEPS);
  if (groupCount(shorter) <= groupCount(harvest)) return harvest;
  const warning = `too few transcripts are long enough for the default batches, so the rows use --every ${BY_STEPS.every}`;
  return { ...shorter, warnings: [...shorter.warnings, warning] };
}

function groupCount({ rows }: Harvest): number {
  return new Set(rows.map(({ group }) => group)).size;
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
