import {
  accuracies,
  asAccurate,
  compared,
  milliseconds,
  seconds,
  wholeProcess,
} from '../support/figures.js';
import { pythonPeer } from '../support/peers.js';
import { banking77, lockedStudy } from '../support/study.js';

/** Where our search starts, so it was not chosen on test. */
const C = 30;

export async function lexical(folder) {
  const data = await banking77(folder);
  const runWith = async (name, c) =>
    (await lockedStudy(folder, name, data, { kind: 'lexical', c }))();
  const fixed = await runWith('fixed', C);
  const searched = await runWith('searched', 'auto');
  const peer = await pythonPeer('lexical.py', [`${C}`], folder);
  const chosen = searched.details['intent.c'];
  return {
    peer: peer.version,
    lines: [
      compared(`fit, c = ${C}`, seconds, fixed.fit_s, peer.fit_s, 2),
      compared('median decision', milliseconds, fixed.decision_ms, peer.decision_ms, 5),
      asAccurate('accuracy', fixed, peer, 0.3),
      ...wholeProcess(fixed, peer),
      compared('fit with our search for c', seconds, searched.fit_s, peer.fit_s),
      accuracies(searched, peer, `accuracy at its choice, c = ${chosen}`),
    ],
  };
}
