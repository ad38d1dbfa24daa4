import { copyFile, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import { kindOf } from '../../candidates/kinds.js';
import { isBuiltInKind } from '../../candidates/load-kind.js';
import type { CandidateConfig } from '../../core/candidate.js';
import { InputError } from '../../core/support/errors.js';
import { packagePath } from '../../core/support/files.js';
import { hashFile } from '../../core/support/hash.js';
import type { Progress } from '../../core/support/progress.js';
import { writeStored } from '../../core/support/stored.js';
import { VERSION } from '../../core/support/version.js';
import { GATE_FILES, GATE_FORMAT, withDigest, type GateFile } from '../../gate/gate-file.js';
import { stateShape } from '../../gate/state-shape.js';
import { contextOf, learnsByFold } from '../../run/loaded-study.js';
import { RUN_FILES } from '../../run/run-folder.js';
import type { OpenedGate } from '../compare/open-gated.js';
import { answeringModels, caveatsOf, evidenceOf, pointOf, standingOf } from './describe-gate.js';
import { packCandidate } from './pack-candidate.js';

export const GIT_SETTINGS = '.gitattributes';

/** What goes into a gate. */
export interface GatePlan {
  name: string;
  /** The second stage of a cascade. */
  fallback?: string;
  standalone?: boolean;
  uncertified?: boolean;
  warnings: string[];
  progress: Progress;
  /** A fold to leave out of training. */
  heldOut?: number;
}

interface WrittenStage {
  stage: Pick<GateFile, 'candidate' | 'recalibration'>;
  /** Paths within the gate. */
  written: string[];
  warnings: string[];
}

export async function writeGate(
  folder: string,
  opened: OpenedGate,
  plan: GatePlan,
): Promise<GateFile> {
  const { run, source, study } = opened;
  const { spec, items } = source;
  const { name } = plan;

  async function writeStage(candidate: string, subfolder: string): Promise<WrittenStage> {
    const heldOut = learnsByFold(source, candidate) ? plan.heldOut : undefined;
    const context = contextOf(source, candidate, plan.progress, heldOut);
    const locked = run.record.code?.[candidate] ?? run.lock.inputs[candidate] ?? {};
    const to = join(folder, subfolder);
    await mkdir(to, { recursive: true });
    const packed = await packCandidate(spec.candidates[candidate]!, context, locked, to);
    const models = await answeringModels(opened, candidate);
    return {
      stage: {
        candidate: { name: candidate, config: packed.config, folder: packed.folder, models },
        recalibration: study.gated.of(candidate).recalibration,
      },
      written: packed.written.map((file) => posix.join(subfolder, file)),
      warnings: packed.warnings.map((text) => (subfolder === '.' ? text : `Fallback: ${text}`)),
    };
  }

  const first = await writeStage(name, '.');
  const second =
    plan.fallback === undefined ? undefined : await writeStage(plan.fallback, GATE_FILES.fallback);
  const stages = second ? [first, second] : [first];
  await copyFile(join(run.folder, RUN_FILES.lock), join(folder, GATE_FILES.lock));
  // Git would otherwise rewrite line endings on some checkouts, which would break the hashes.
  await writeFile(join(folder, GIT_SETTINGS), '* -text\n');
  const configs = stages.map(({ stage }) => stage.candidate.config);
  const runtime = plan.standalone ? await writeRuntime(folder, configs) : [];
  const files: Record<string, string> = {};
  for (const file of [GATE_FILES.lock, ...stages.flatMap(({ written }) => written), ...runtime])
    files[file] = await hashFile(join(folder, file));

  const { settings } = study.gated;
  const { policy } = study.gated.of(name);
  // Each stage applies its own candidate's wording to these.
  const questions = Object.values(spec.questions);
  const stored = withDigest({
    format: GATE_FORMAT,
    exported_with: VERSION,
    question: settings.question,
    questions: questions.map((question) => ({ ...question, label: undefined })),
    state: stateShape(spec.dataset.state, [...items.calibration, ...items.test]),
    seed: spec.seed,
    ...first.stage,
    fallback: second?.stage,
    policy,
    point: pointOf(opened),
    ...standingOf(opened, plan),
    settings,
    evidence: evidenceOf(opened, name),
    warnings: [
      ...plan.warnings,
      ...stages.flatMap(({ warnings }) => warnings),
      ...caveatsOf(opened, plan, first.stage.candidate.models),
    ],
    files,
  });
  await writeStored(join(folder, GATE_FILES.gate), stored);
  return stored;
}

const MANIFEST = 'package.json';
/** scripts/bundle-standalone.js writes a folder for each kind that has a small bundle, and this one. */
const ANY_KIND = 'any-kind';

/** The packages that must be installed beside a standalone gate. */
export function packagesFor(configs: readonly CandidateConfig[]): string[] {
  return [...new Set(configs.flatMap((config) => kindOf(config).packages ?? []))];
}

/** Copies gate.mjs and the code that it loads into a gate, and returns the paths that it wrote. */
async function writeRuntime(gate: string, configs: readonly CandidateConfig[]): Promise<string[]> {
  const kinds = [...new Set(configs.map(({ kind }) => kind))];
  const added = kinds.find((kind) => !isBuiltInKind(kind));
  if (added !== undefined) {
    const hint = 'Export it without --standalone, and register the kind before `loadGate`.';
    throw new InputError({ message: `the standalone runtime has no kind "${added}"`, hint });
  }
  const bundles = packagePath('dist/standalone');
  const hasOwn = kinds.length === 1 && (await readdir(bundles)).includes(kinds[0]!);
  const bundle = join(bundles, hasOwn ? kinds[0]! : ANY_KIND);
  const files = (await readdir(bundle, { recursive: true }))
    .map((file) => file.replaceAll('\\', '/'))
    .filter((file) => /\.(?:mjs|txt)$/.test(file))
    .sort();
  for (const file of files) {
    await mkdir(dirname(join(gate, file)), { recursive: true });
    await copyFile(join(bundle, file), join(gate, file));
  }
  const packages = packagesFor(configs);
  if (packages.length === 0) return files;
  await writeManifest(gate, packages);
  return [...files, MANIFEST];
}

/** Lets `npm install` in the gate's folder fetch the versions that the gate was evaluated with. */
async function writeManifest(gate: string, packages: readonly string[]): Promise<void> {
  const own = JSON.parse(await readFile(packagePath(MANIFEST), 'utf8')) as {
    dependencies: Record<string, string>;
  };
  const dependencies = Object.fromEntries(packages.map((name) => [name, own.dependencies[name]]));
  await writeFile(
    join(gate, MANIFEST),
    `${JSON.stringify({ private: true, dependencies }, null, 2)}\n`,
  );
}
