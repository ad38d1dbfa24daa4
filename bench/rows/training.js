import { availableParallelism } from 'node:os';
import { accuracies, compared, seconds } from '../support/figures.js';
import { interleave, pythonSide } from '../support/interleave.js';
import { onnxModel } from '../support/peers.js';
import { banking77 } from '../support/study.js';
import { trained, withColdCache } from '../support/trained.js';

export async function training(folder) {
  const { train, test } = await banking77(folder, { testEvery: 3 });
  const threads = Math.min(availableParallelism(), 4);
  const candidate = { kind: 'encoder', model: 'fast', threads };
  const sides = {
    ours: await withColdCache(folder, () => trained(candidate, train)),
    peer: await pythonSide(
      'onnx_encoder.py',
      [...(await onnxModel('q8')), '1', `${threads}`],
      folder,
      `${threads}`,
    ),
  };
  try {
    const { ours, peer } = await interleave(test, sides);
    return {
      peer: sides.peer.version,
      lines: [
        compared('load, embed and train', seconds, sides.ours.fit_s, sides.peer.fit_s, 1.25),
        accuracies(ours, peer),
      ],
    };
  } finally {
    for (const side of Object.values(sides)) await side.close();
  }
}
