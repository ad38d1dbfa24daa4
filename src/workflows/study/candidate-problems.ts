import { kindOf, readsState } from '../../candidates/kinds.js';
import type { CandidateConfig } from '../../core/candidate.js';
import { collecting, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import type { DatasetSpec } from '../../data/dataset-schema.js';
import type { LoadedDataset } from '../../data/load-dataset.js';
import { contextOf } from '../../run/loaded-study.js';
import { ofCandidate } from '../../run/missing-requirements.js';
import type { SpecFile } from '../../spec/read-spec.js';
import { shotsProblems } from './shots-problems.js';

interface Known {
  file: SpecFile;
  seed: number;
  progress: Progress;
  /** Each is undefined if it has errors. */
  dataset?: DatasetSpec;
  loaded?: LoadedDataset;
}

/** Lists the problems that would prevent each candidate from running on this dataset. */
export async function candidateProblems(
  candidates: Record<string, CandidateConfig>,
  { file, seed, progress, dataset, loaded }: Known,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [name, config] of Object.entries(candidates)) {
    const kind = kindOf(config);
    const own = shotsProblems(config, loaded && Object.keys(loaded.questions));
    if (
      dataset &&
      kind.supervised?.(config) &&
      (dataset.train ?? dataset.split?.train ?? dataset.folds) === undefined
    ) {
      own.push({
        message: 'it learns from labels, but the dataset has no training split',
        hint: 'Add `train:` to the dataset.',
      });
    }
    if (dataset && dataset.state === undefined && readsState(config)) {
      own.push({
        message: 'it needs a state to decide on',
        hint: 'Add `state: COLUMN` to the dataset.',
      });
    }
    if (dataset?.folds !== undefined && config.shots !== undefined)
      own.push({
        message: '`shots` needs a training split',
        hint: 'Use `split` in place of `folds`.',
      });
    if (loaded && own.length === 0) {
      const study = {
        file,
        spec: { dataset: dataset!, seed, questions: loaded.questions, candidates },
        items: loaded.items,
      };
      own.push(
        ...((await collecting(own, () =>
          kind.check?.(
            config,
            contextOf(study, name, progress),
            loaded.items.test.map((item) => item.state),
          ),
        )) ?? []),
      );
    }
    problems.push(...own.map((problem) => ofCandidate(name, problem)));
  }
  return problems;
}
