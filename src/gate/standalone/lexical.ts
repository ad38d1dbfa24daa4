// A lexical gate's gate.mjs calls `run`, and its portable.mjs exports `loadGate`.
import { restoreLexical } from '../../candidates/training/lexical-model.js';
import { main } from './main.js';
import { portableLoader } from './portable.js';
import { loadTrainedGate, type Restore } from './trained-gate.js';

const restore: Restore = (bytes) => Promise.resolve(restoreLexical(bytes));

export const run = (url: string): Promise<void> =>
  main(url, (folder) => loadTrainedGate(folder, restore));
export const loadGate = /* @__PURE__ */ portableLoader(restore);
