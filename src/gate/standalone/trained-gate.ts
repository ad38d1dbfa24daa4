import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rendering } from '../../candidates/fields/with-fields.js';
import type { Candidate, CandidateConfig } from '../../core/candidate.js';
import { checkGateFiles, GATE_FILES, readGateFile } from '../gate-file.js';
import type { LoadedGate } from '../gate.js';
import { openGate } from '../open-gate.js';
import { createStage } from '../stages/stage.js';

export type Restore = (bytes: Uint8Array, config: CandidateConfig) => Promise<Candidate>;

/**
 * Loads a gate whose candidate needs only learnt.bin. A hook does this for every tool call, so
 * nothing here may use zod, which takes as long to start as all the rest. The script was written
 * together with its gate.json, so that file's digest is checked, but not its schema.
 */
export function loadTrainedGate(folder: string, restore: Restore): LoadedGate {
  return openGate(
    readGateFile(folder),
    (stage) =>
      createStage(stage, async ({ folder: own, candidate: { config } }) => {
        const bytes = readFileSync(join(own, GATE_FILES.learnt));
        return rendering(await restore(bytes, config), config);
      }),
    checkGateFiles,
  );
}
