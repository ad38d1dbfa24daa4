// A shell gate's gate.mjs calls `run`, and its portable.mjs exports `loadGate`.
import { restoreShell, type ShellConfig } from '../../candidates/shell/shell.js';
import { main } from './main.js';
import { portableLoader } from './portable.js';
import { loadTrainedGate, type Restore } from './trained-gate.js';

const restore: Restore = (bytes, config) => restoreShell(config as ShellConfig, bytes);

export const run = (url: string): Promise<void> =>
  main(url, (folder) => loadTrainedGate(folder, restore));
export const loadGate = /* @__PURE__ */ portableLoader(restore);
