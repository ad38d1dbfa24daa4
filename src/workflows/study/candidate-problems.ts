import { kindOf, readsState, takesShots } from '../../candidates/kinds.js';
import { wordingProblems } from '../../candidates/wording.js';
import type { CandidateConfig } from '../../core/candidate.js';
import { collecting, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import { listSome, suggest } from '../../core/support/suggest.js';
import type { DatasetSpec } from '../../data/dataset-schema.js';
import type { LoadedDataset } from '../../data/load-dataset.js';
import { contextOf, ofCandidate } from '../../run/loaded-study.js';
import type { SpecFile } from '../../spec/read-spec.js';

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
    if (loaded) own.push(...wordingProblems(config, Object.values(loaded.questions)));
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

/** `questions` is undefined if the dataset has errors. */
function shotsProblems(config: CandidateConfig, questions?: readonly string[]): Problem[] {
  if (!takesShots(config.kind)) return [];
  const { shots, shots_question: named } = config;
  const fault = (key: string, message: string, hint?: string): Problem[] => [
    { path: [key], message, hint },
  ];
  if (shots === undefined) return [];
  if (!kindOf(config).supervised?.(config))
    return fault('shots', 'it has shots, but is given no training rows', 'Add `train: true`.');
  if (questions === undefined) return [];
  if (typeof named === 'string' && !questions.includes(named))
    return fault('shots_question', `there is no question "${named}"`, suggest(named, questions));
  if (named === undefined && questions.length > 1) {
    const hint = `Add "shots_question:" with one of: ${listSome(questions)}.`;
    return fault('shots', 'it does not say whose labels the shots count', hint);
  }
  return [];
}
