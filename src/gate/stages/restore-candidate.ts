import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { attempt } from '../../candidates/calling/make-call.js';
import { withMaskedStates } from '../../candidates/calling/masked-states.js';
import { isFreeKind } from '../../candidates/kind-traits.js';
import { loadKind } from '../../candidates/load-kind.js';
import { fromBytes } from '../../candidates/training/saved.js';
import { questionsFor } from '../../candidates/wording.js';
import type { Candidate, CandidateContext, Example } from '../../core/candidate.js';
import { InputError } from '../../core/support/errors.js';
import { GATE_FILES, TRAIN_FORMAT } from '../gate-file.js';
import { migrateLearnt } from '../migrate-learnt.js';
import type { StageSource } from './stage.js';

/** Starts a gate's candidate from the gate's files alone. */
export async function restoreCandidate(source: StageSource): Promise<Candidate> {
  const { folder, files, seed } = source;
  const { name, config } = source.candidate;
  const questions = questionsFor(config, source.questions);
  const read = async (file: string): Promise<Buffer | undefined> =>
    files.includes(file) ? readFile(join(folder, file)) : undefined;
  const [learnt, train] = [await read(GATE_FILES.learnt), await read(GATE_FILES.train)];
  const context: CandidateContext = {
    name,
    seed,
    questions,
    folder: join(folder, source.candidate.folder),
    train: train ? fromBytes<Example[]>(TRAIN_FORMAT, train) : [],
    testIds: [],
    progress: () => {},
  };
  const kind = await loadKind(config.kind);
  const lacking = kind.lacks?.(config, context) ?? [];
  if (lacking.length > 0) throw new InputError(lacking);
  if (learnt && !kind.restore) {
    const message = `this version cannot restore a trained ${config.kind} candidate`;
    throw new InputError({ message, hint: 'Upgrade prereg-eval.' });
  }
  const candidate = await (learnt
    ? kind.restore!(config, context, migrateLearnt(config.kind, learnt))
    : kind.create(config, context));
  // Warm up only a candidate whose calls are free. The result is ignored.
  if (isFreeKind(kind)) {
    const request = { id: 'warm-up', state: 'A first call is slow.', questions };
    await attempt(candidate, request, undefined).catch(() => {});
  }
  const isSentAway = kind.runs === 'remote' && source.point?.type === 'approval';
  return isSentAway ? withMaskedStates(candidate) : candidate;
}
