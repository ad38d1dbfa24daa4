import { accuracies, compared, milliseconds, wholeProcess } from '../support/figures.js';
import { fetchPeerModel, pythonPeer } from '../support/peers.js';
import { banking77, lockedStudy } from '../support/study.js';

const C = 30;

export async function encoder(folder) {
  const data = await banking77(folder, { trainEvery: 10, testEvery: 4 });
  const candidate = { kind: 'encoder', model: 'Xenova/all-MiniLM-L6-v2', c: C };
  const model = fetchPeerModel('sentence-transformers/all-MiniLM-L6-v2');
  const ours = await (await lockedStudy(folder, 'encoder', data, candidate))();
  const peer = await pythonPeer('encoder.py', [model, `${C}`], folder);
  return {
    peer: peer.version,
    lines: [
      compared('median decision', milliseconds, ours.decision_ms, peer.decision_ms, 2),
      accuracies(ours, peer),
      ...wholeProcess(ours, peer),
    ],
  };
}
