import { compared, milliseconds } from '../support/figures.js';
import { interleave, pythonSide } from '../support/interleave.js';
import { onnxModel } from '../support/peers.js';
import { banking77 } from '../support/study.js';
import { trained } from '../support/trained.js';

/** The peer's head takes the same time whatever it has learnt, so it learns from few rows. */
const PEER_TRAINS_ON_EVERY = '20';

export async function presets(folder) {
  const { train, test } = await banking77(folder, { testEvery: 3 });
  const ours = (model, settings) =>
    trained({ kind: 'encoder', model, threads: 1, ...settings }, train);
  const peer = async (dtype) =>
    pythonSide('onnx_encoder.py', [...(await onnxModel(dtype)), PEER_TRAINS_ON_EVERY, '1'], folder);
  const sides = {
    fast: await ours('fast'),
    fastWhole: await ours('fast', { early_exit: 0 }),
    int8: await peer('q8'),
    balanced: await ours('balanced'),
    balancedWhole: await ours('balanced', { early_exit: 0 }),
    fp32: await peer('fp32'),
  };
  try {
    const timed = await interleave(test, sides);
    const linesOf = (name, dtype, target, p95Target) => {
      const line = (figure, side, key, least) =>
        compared(`\`${name}\`, ${figure}`, milliseconds, side[key], timed[dtype][key], least);
      return [
        line(`mean, against ${dtype}`, timed[name], 'mean_ms', target),
        line('median', timed[name], 'decision_ms', target),
        line('p95', timed[name], 'p95_ms', p95Target),
        line('mean with `early_exit: 0`', timed[`${name}Whole`], 'mean_ms'),
      ];
    };
    return {
      peer: sides.int8.version,
      lines: [...linesOf('fast', 'int8', 1.25, 1.5), ...linesOf('balanced', 'fp32', 2)],
    };
  } finally {
    for (const side of Object.values(sides)) await side.close();
  }
}
