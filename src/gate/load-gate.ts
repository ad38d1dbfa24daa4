import { gateFileSchema } from './gate-file-schema.js';
import { checkGateFiles, readGateFile } from './gate-file.js';
import type { LoadedGate } from './gate.js';
import { openGate } from './open-gate.js';
import { restoreCandidate } from './stages/restore-candidate.js';
import { createStage } from './stages/stage.js';
import { createThreadedStage } from './stages/threaded-stage.js';

export interface LoadOptions {
  /** Runs a built-in local model in worker threads, so that it never blocks the caller's thread. */
  threads?: boolean;
}

/**
 * Loads a gate that `prereg export` wrote. `path` is its folder or its gate.json, which is checked
 * immediately. `ready` or the first decision checks the other files and starts the model.
 */
export function loadGate(path: string, { threads = false }: LoadOptions = {}): LoadedGate {
  return openGate(
    readGateFile(path, gateFileSchema),
    (source) => (threads ? createThreadedStage(source) : createStage(source, restoreCandidate)),
    checkGateFiles,
  );
}
