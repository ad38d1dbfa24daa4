import { rendering } from '../../candidates/fields/with-fields.js';
import { InputError, IntegrityError } from '../../core/support/errors.js';
import { canonicalJson } from '../../core/support/json.js';
import { GATE_FILES, type GateFile } from '../gate-file.js';
import type { LoadedGate } from '../gate.js';
import { openGate } from '../open-gate.js';
import type { Restore } from './trained-gate.js';

const NEVER = new AbortController().signal;

/** `learnt` is the content of learnt.bin, and for a cascade that of fallback/learnt.bin too. */
type LoadPortable = (
  gate: GateFile,
  ...learnt: (ArrayBuffer | Uint8Array)[]
) => Promise<LoadedGate>;

/** The `loadGate` of portable.mjs, which uses only what browsers and edge workers have. */
export const portableLoader =
  (restore: Restore): LoadPortable =>
  async (stored, ...learnt) => {
    const content = canonicalJson({ ...stored, digest: undefined });
    await checkHash(GATE_FILES.gate, new TextEncoder().encode(content), stored.digest);
    const paths = [GATE_FILES.learnt, `${GATE_FILES.fallback}/${GATE_FILES.learnt}`];
    const models = learnt.map((bytes) => new Uint8Array(bytes));
    for (const [at, path] of paths.slice(0, stored.fallback ? 2 : 1).entries()) {
      if (models[at] === undefined) throw new InputError(`loadGate needs the content of ${path}`);
      await checkHash(path, models[at], stored.files[path]!);
    }
    const gate = openGate(
      { folder: '.', stored },
      ({ folder, questions, candidate: { config } }) => {
        const started = restore(models[folder === '.' ? 0 : 1]!, config).then((one) =>
          rendering(one, config),
        );
        return {
          ready: () => started,
          ask: async (state) =>
            (await started).decide({ id: 'live', state, questions, signal: NEVER }),
          close: async () => {},
        };
      },
      async () => {},
    );
    await gate.ready();
    return gate;
  };

async function checkHash(
  name: string,
  bytes: Uint8Array<ArrayBuffer>,
  expected: string,
): Promise<void> {
  const hash = new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  if (Array.from(hash, (byte) => byte.toString(16).padStart(2, '0')).join('') === expected) return;
  throw new IntegrityError({
    message: `the gate's file ${name} has changed since the export`,
    hint: 'Pass gate.json as parsed JSON, and learnt.bin as bytes, both from one export.',
  });
}
