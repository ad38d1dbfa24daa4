import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { z } from 'zod';
import type { CandidateConfig } from '../core/candidate.js';
import type { GateSettings } from '../core/gate-schema.js';
import type { GatePoint, Policy } from '../core/policy.js';
import type { Question } from '../core/question.js';
import type { Recalibration } from '../core/recalibration.js';
import { codeOf, IntegrityError, type Problem } from '../core/support/errors.js';
import { unreadable } from '../core/support/files.js';
import { hashFile, hashJson, sha256 } from '../core/support/hash.js';
import { parseStored } from '../core/support/stored.js';
import type { GateEvidence } from './gate.js';
import { upgradeGateFile } from './migrate-gate-file.js';
import type { StateShape } from './state-shape.js';

/** The format of gate.json. */
export const GATE_FORMAT = 3;
/** The format of train.json. */
export const TRAIN_FORMAT = 1;

export const GATE_FILES = {
  gate: 'gate.json',
  lock: 'spec.lock.json',
  /** The trained model, as returned by the kind's `save`. */
  learnt: 'learnt.bin',
  /** The training rows, for a supervised kind without `save`, such as custom code. */
  train: 'train.json',
  /** A folder with the model's files or the source code. */
  candidate: 'candidate',
  /** A folder with the same files for the second stage of a cascade. */
  fallback: 'fallback',
  /** The entry point of a standalone gate. */
  standalone: 'gate.mjs',
} as const;

/** The contents of gate.json. */
export interface GateFile {
  format: number;
  exported_with: string;
  /** The name of the gated question. */
  question: string;
  /** Every question is asked, as in the run, because one can change the answer to another. */
  questions: Question[];
  state: StateShape;
  seed: number;
  candidate: {
    name: string;
    config: CandidateConfig;
    /** The folder inside the gate that the config's paths are relative to. */
    folder: string;
    /** The models that answered in the run. Null means a reply that named no model. */
    models: (string | null)[];
  };
  recalibration?: Recalibration;
  /** The second stage of a cascade. Its paths are relative to the folder `fallback`. */
  fallback?: Pick<GateFile, 'candidate' | 'recalibration'>;
  policy: Policy;
  point?: GatePoint;
  /** Why the gate has no act tier. Where it is set, an answer that passes `act` gets `ask`. */
  never_acts?: string;
  /** Why its study does not support the gate. It then has no act tier, and a hook only logs. */
  shadow?: string;
  /** The same reason, if the gate was exported to act all the same. */
  uncertified?: string;
  settings: GateSettings;
  evidence: GateEvidence;
  warnings: string[];
  /** The SHA-256 of every other file, by its path in the folder. */
  files: Record<string, string>;
  /** The hash of all other keys. It detects edits, but it is not a signature. */
  digest: string;
}

/** A gate.json that was read, and the absolute folder that holds it. */
export interface StoredGate {
  folder: string;
  stored: GateFile;
}

const LARGEST_UNSTREAMED_BYTES = 2 ** 23;

const EXPORT_AGAIN = 'Restore the gate, or export it again.';

export function withDigest(content: Omit<GateFile, 'digest'>): GateFile {
  return { ...content, digest: hashJson(content) };
}

/** Checks the hash of every file that gate.json lists. */
export async function checkGateFiles(folder: string, { files }: GateFile): Promise<void> {
  const problems: Problem[] = [];
  for (const [name, hash] of Object.entries(files)) {
    const file = join(folder, name);
    const found = await hashOf(file).catch((error: unknown) => {
      if (codeOf(error) !== 'ENOENT') throw unreadable(file, error);
    });
    if (found === hash) continue;
    const message = `the gate's file ${name} ${found ? 'has changed since the export' : 'is missing'}`;
    problems.push({ message, hint: EXPORT_AGAIN });
  }
  if (problems.length > 0) throw new IntegrityError(problems);
}

/** Opening a stream takes longer than reading a small file, and a hook does so at every call. */
async function hashOf(file: string): Promise<string> {
  return statSync(file).size > LARGEST_UNSTREAMED_BYTES
    ? hashFile(file)
    : sha256(readFileSync(file));
}

/** Reads gate.json, and checks its schema and its digest. `path` is the file or its folder. */
export function readGateFile(path: string, schema?: z.ZodType<GateFile>): StoredGate {
  const file = basename(path) === GATE_FILES.gate ? path : join(path, GATE_FILES.gate);
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    throw unreadable(file, error, 'Name a folder that `prereg export` wrote, or its gate.json.');
  }
  const stored = parseStored(text, file, GATE_FORMAT, schema);
  if (stored.digest === hashJson({ ...stored, digest: undefined }))
    return { folder: resolve(dirname(file)), stored: upgradeGateFile(stored) };
  const message = 'this gate was edited: its content does not match its digest';
  throw new IntegrityError({ file, message, hint: EXPORT_AGAIN });
}
