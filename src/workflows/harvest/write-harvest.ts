import { existsSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { collecting, InputError, messageOf, type Problem } from '../../core/support/errors.js';
import { withDraftFolder } from '../../core/support/folder-lock.js';
import { counted } from '../../core/support/format.js';
import { sha256 } from '../../core/support/hash.js';
import { readableJson } from '../../core/support/json.js';
import { Tally } from '../../core/support/records.js';
import { VERSION } from '../../core/support/version.js';
import { checkSpec } from '../check/check-spec.js';
import type { Harvest } from './harvest.js';
import { HARVEST_FILES, specText } from './spec-text.js';

export interface Provenance extends Pick<Harvest, 'source' | 'input' | 'read' | 'warnings'> {
  format: 1;
  version: string;
  labels: { rule: string; limits: string[] };
  counts: { rows: number; groups: number; labels: Record<string, number>; unlabelled?: number };
  skipped: Record<string, number>;
  masked: Record<string, number>;
  data_sha256: string;
}

export interface HarvestResult extends Provenance {
  spec: string;
  files: string[];
  /** The errors that `check` finds in the spec, such as too few groups. */
  problems: Problem[];
}

/** Throws if an output file exists. Also call it before harvesting, so that a long job fails early. */
export function refuseToReplace(folder: string): void {
  const taken = Object.values(HARVEST_FILES).find((name) => existsSync(join(folder, name)));
  if (taken === undefined) return;
  throw new InputError({
    message: `${join(folder, taken)} already exists, and was not changed`,
    hint: 'Choose another folder with --out.',
  });
}

/** Writes the rows, their provenance and a spec, and checks that spec. */
export async function writeHarvest(harvest: Harvest, folder: string): Promise<HarvestResult> {
  if (harvest.rows.length === 0) throw noRows(harvest);
  const data = jsonLines(harvest.rows);
  const provenance = provenanceOf(harvest, data);
  const contents = Object.entries({
    [HARVEST_FILES.data]: data,
    ...(harvest.answers && { [HARVEST_FILES.answers]: jsonLines(harvest.answers) }),
    [HARVEST_FILES.provenance]: `${readableJson(provenance)}\n`,
    [HARVEST_FILES.spec]: await specText(harvest),
  });
  try {
    // Nothing gets its name until all is on the disk, so that a rerun meets no part of a harvest.
    await withDraftFolder(folder, async (draft) => {
      for (const [name, text] of contents)
        await writeFile(join(draft, name), text, { mode: 0o600, flush: true });
      refuseToReplace(folder);
      for (const [name] of contents) await rename(join(draft, name), join(folder, name));
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(`cannot write to ${folder}: ${messageOf(error)}`);
  }
  const spec = join(folder, HARVEST_FILES.spec);
  const problems: Problem[] = [];
  // A spec cannot pass until its rows have labels.
  if (!provenance.counts.unlabelled) await collecting(problems, () => checkSpec(spec));
  return {
    ...provenance,
    spec,
    files: contents.map(([name]) => join(folder, name)),
    problems: problems.filter((problem) => !problem.warning),
  };
}

function provenanceOf(harvest: Harvest, data: string): Provenance {
  const { source, input, read, rows, rule, limits, skipped, masker, warnings } = harvest;
  const labels = Tally.of(rows.flatMap((row) => row.label ?? []));
  const unlabelled = rows.filter((row) => row.label === null).length || undefined;
  const oneLabel = Object.keys(labels).length === 1 ? ['every row has the same label'] : [];
  return {
    format: 1,
    version: VERSION,
    source,
    input,
    read,
    labels: { rule, limits },
    counts: {
      rows: rows.length,
      groups: new Set(rows.map((row) => row.group)).size,
      labels,
      unlabelled,
    },
    skipped: skipped.toRecord(),
    masked: masker.counts.toRecord(),
    warnings: [...warnings, ...(harvest.shortfall ? [harvest.shortfall] : []), ...oneLabel],
    data_sha256: sha256(data),
  };
}

export function noRows({ skipped, rule, read, shortfall }: Harvest): InputError {
  const reasons = Object.entries(skipped.toRecord()).map(([why, count]) => `${why} (${count})`);
  return new InputError([
    ...(shortfall ? [{ message: shortfall }] : []),
    {
      message: `no row could be labelled${read ? ` from ${counted(read.tool_calls, 'tool call')}` : ''}, so nothing was written`,
      hint: reasons.length > 0 ? `Skipped: ${reasons.join('; ')}.` : rule,
    },
  ]);
}

function jsonLines(rows: readonly object[]): string {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join('');
}
