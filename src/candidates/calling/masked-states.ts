import type { Candidate, Request } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import { Masker } from '../../core/masking/masker.js';

/** Shell commands often hold secrets, so a remote approval candidate gets them masked, in a study and in a gate. */
export function withMaskedStates(candidate: Candidate): Candidate {
  const masker = new Masker();
  const masked = <Sent extends Pick<Request, 'state'>>(request: Sent): Sent => ({
    ...request,
    state: masker.json(request.state) as State,
  });
  return {
    ...candidate,
    decide: (request) => candidate.decide(masked(request)),
    maxCost: (request) => candidate.maxCost?.(masked(request)),
  };
}
