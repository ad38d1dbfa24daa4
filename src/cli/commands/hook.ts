import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { packagePath } from '../../core/support/files.js';
import { VERSION } from '../../core/support/version.js';
import { runHook, type HookFlags } from '../../gate/commands/run-hook.js';
import { GATE_FILES, readGateFile } from '../../gate/gate-file.js';
import { loadGate } from '../../gate/load-gate.js';

export default async function hook(harness: string, path: string, flags: HookFlags): Promise<void> {
  // The settings name a standalone gate's own script, which starts several times faster. The script
  // of another version holds that version's hook.
  const script = resolve(path, GATE_FILES.standalone);
  const usesScript =
    flags.settings && existsSync(script) && readGateFile(path).stored.exported_with === VERSION;
  const invocation = usesScript
    ? [script, 'hook', harness]
    : [packagePath('dist/cli/prereg.js'), 'hook', harness, resolve(path)];
  await runHook(harness, () => loadGate(path), flags, invocation);
}
