import { lstat, mkdir, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { kindOf } from '../../candidates/kinds.js';
import { ranksByRisk } from '../../core/gate-schema.js';
import type { GatePoint, Policy } from '../../core/policy.js';
import { InputError, messageOf } from '../../core/support/errors.js';
import { withDraftFolder } from '../../core/support/folder-lock.js';
import { suggest } from '../../core/support/suggest.js';
import { gateFileSchema } from '../../gate/gate-file-schema.js';
import { GATE_FILES, readGateFile, type GateFile } from '../../gate/gate-file.js';
import type { GateEvidence } from '../../gate/gate.js';
import { splitStages } from '../../gate/stages/stage.js';
import { learnsByFold } from '../../run/loaded-study.js';
import { openGated, type CompareOptions, type OpenedGate } from '../compare/open-gated.js';
import { replay } from './replay.js';
import { GIT_SETTINGS, packagesFor, writeGate, type GatePlan } from './write-gate.js';

export interface ExportOptions extends CompareOptions {
  /** A folder that does not exist yet. The default is gates/ID. */
  out?: string;
  /** The candidate to export. The default is the recommended one. */
  candidate?: string;
  /** Also exports the fallback, which answers wherever the candidate does not act. */
  cascade?: boolean;
  /** Also writes gate.mjs, which runs the gate without this package. */
  standalone?: boolean;
  /** Lets the gate act although its study does not support that. The gate records it. */
  uncertified?: boolean;
}

/** What `prereg export --json` prints. */
export interface ExportResult {
  format: 1;
  folder: string;
  question: string;
  candidate: string;
  /** The second stage of a cascade. */
  fallback?: string;
  /** For a standalone gate: its script, and the packages that `npm install` must add to its folder. */
  standalone?: { script: string; packages: string[] };
  policy: Policy;
  point?: GatePoint;
  /** The gate was trained on every row, so `evidence` and `replayed` are those of the folds' models. */
  from_folds?: true;
  /** Why the gate has no act tier, or null if it has one. */
  never_acts: string | null;
  /** Why the gate runs in shadow, and what would certify it. */
  shadow?: string;
  /** The same, if `uncertified` overrode it. */
  uncertified?: string;
  evidence: GateEvidence;
  /** On how many test rows the gate reproduced the run. A remote candidate is not called. */
  replayed: number;
  warnings: string[];
}

/** Writes one candidate of a finished run as a self-contained folder for `loadGate`. */
export async function exportGate(run: string, options: ExportOptions = {}): Promise<ExportResult> {
  if (options.gate?.threshold !== undefined)
    throw new InputError(
      'A threshold that was set by hand is not certified, so it cannot be exported.',
    );
  const opened = await openGated(run, options);
  const chosen = chooseCandidate(opened, options.candidate);
  const fallback = options.cascade ? chooseFallback(opened, chosen.name) : undefined;
  const { standalone, uncertified, progress = (): void => {} } = options;
  const plan: GatePlan = { ...chosen, fallback, standalone, uncertified, progress };
  const folder = options.out ?? join('gates', opened.comparison.id);
  await refuseExisting(folder);
  // Write next to the destination, so that the rename is atomic and imports resolve the same way.
  const parent = dirname(resolve(folder));
  await mkdir(parent, { recursive: true }).catch((error: unknown) => {
    const message = `${folder} cannot be written: ${messageOf(error)}`;
    throw new InputError({ message, hint: 'Name another folder with --out.' });
  });
  return withDraftFolder(parent, async (drafts): Promise<ExportResult> => {
    const draft = join(drafts, 'gate');
    await mkdir(draft);
    const stored = await writeGate(draft, opened, plan);
    const { question, policy, point, never_acts = null, evidence, warnings } = stored;
    progress({ task: 'checking that the gate repeats the run' });
    const replayed = await replayStages(draft, opened, plan);
    const configs = [stored, stored.fallback ?? []].flat().map(({ candidate }) => candidate.config);
    await removeUnlistedFiles(draft, stored);
    await refuseExisting(folder);
    await rename(draft, folder);
    return {
      format: 1,
      folder,
      question,
      candidate: chosen.name,
      ...(fallback !== undefined && { fallback }),
      policy,
      never_acts,
      shadow: stored.shadow,
      uncertified: stored.uncertified,
      evidence,
      replayed,
      warnings,
      ...(point && { point }),
      ...(learnsByFold(opened.source, chosen.name) && { from_folds: true as const }),
      ...(standalone && {
        standalone: { script: join(folder, GATE_FILES.standalone), packages: packagesFor(configs) },
      }),
    };
  });
}

/** Replays each local stage on its own, and returns the number of rows for the first one. */
async function replayStages(draft: string, opened: OpenedGate, plan: GatePlan): Promise<number> {
  const { source, study } = opened;
  const names = [plan.name, plan.fallback ?? []].flat();
  // A gate that was trained on every row cannot repeat the run, so replay one that lacks a fold.
  const heldOut = names.some((name) => learnsByFold(source, name)) ? 0 : undefined;
  const foldGate = `${draft}.fold`;
  try {
    if (heldOut !== undefined) await writeGate(foldGate, opened, { ...plan, heldOut });
    const gate = readGateFile(heldOut === undefined ? draft : foldGate, gateFileSchema);
    const counts: number[] = [];
    for (const stage of splitStages(gate)) {
      const isLocal = kindOf(stage.stored.candidate.config).runs === 'local';
      counts.push(isLocal ? await replay(stage, study, heldOut) : 0);
    }
    return counts[0]!;
  } finally {
    await rm(foldGate, { recursive: true, force: true });
  }
}

async function refuseExisting(folder: string): Promise<void> {
  if (!(await lstat(folder).catch(() => undefined))) return;
  throw new InputError({
    message: `${folder} already exists`,
    hint: 'A gate may be in use, so it is never overwritten. Name a new folder with --out.',
  });
}

/** Files that custom code wrote during the replay, such as Python bytecode, may leak paths or test rows. */
async function removeUnlistedFiles(draft: string, { files }: GateFile): Promise<void> {
  const listed = [GATE_FILES.gate, ...Object.keys(files), GIT_SETTINGS];
  const kept = new Set(listed.map((name) => join(draft, name)));
  for (const entry of await readdir(draft, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (!entry.isDirectory() && !kept.has(path)) await rm(path);
  }
}

/** The candidate to export: the one that is asked for, or else the recommended one. */
function chooseCandidate(
  opened: OpenedGate,
  asked: string | undefined,
): { name: string; warnings: string[] } {
  const { recommended, recommendation, candidates } = opened.comparison;
  const name = asked ?? recommended;
  if (name === null) {
    const hint = 'See `prereg compare`. To export one all the same, name it with --candidate.';
    throw new InputError({ message: recommendation, hint });
  }
  if (!Object.hasOwn(candidates, name)) {
    const hint = suggest(name, Object.keys(candidates));
    throw new InputError({ message: `"${name}" is not one of the gate's candidates`, hint });
  }
  refuseRecorded(opened, name, '--candidate');
  const { qualifies, reason } = candidates[name]!;
  if (!qualifies) return { name, warnings: [`${name} does not qualify: ${reason}.`] };
  return { name, warnings: name === recommended ? [] : [`The recommended one is ${recommended}.`] };
}

/** The second stage of a cascade, which is the one that `prereg compare` measured. */
function chooseFallback(opened: OpenedGate, first: string): string {
  const { fallback, settings } = opened.comparison;
  if (ranksByRisk(settings))
    throw new InputError(
      "a gate with max_harm or max_stopped has no cascade: other items take the point's safe path",
    );
  if (fallback === null || fallback === first) {
    throw new InputError({
      message: `a cascade needs a fallback other than "${first}"`,
      hint: 'Name the first stage with --candidate, and the second with --fallback or `gate.fallback`.',
    });
  }
  refuseRecorded(opened, fallback, '--fallback');
  return fallback;
}

function refuseRecorded({ study }: OpenedGate, name: string, flag: string): void {
  if (kindOf(study.spec.candidates[name]!).runs !== 'recorded') return;
  throw new InputError({
    message: `candidate "${name}" is recorded, so it cannot answer a new item`,
    hint: `Run the model itself as a candidate, or name another with ${flag}.`,
  });
}
