import { kindOf } from '../candidates/kinds.js';
import { drawShots } from '../candidates/training/shots.js';
import type { CandidateContext } from '../core/candidate.js';
import type { Item, LockedSplitName } from '../core/item.js';
import type { Progress } from '../core/support/progress.js';
import type { Source } from '../data/dataset-schema.js';
import { SOURCE_KEYS } from '../data/read-tables.js';
import { curvesOf, type CurvePoint } from '../spec/curves.js';
import type { SpecFile } from '../spec/read-spec.js';
import type { ResolvedSpec } from '../spec/resolved.js';
import { numbersOf } from './column-numbers.js';
import { withFolds } from './folds.js';

/** A spec with its data, ready to lock or run. */
export interface LoadedStudy {
  file: SpecFile;
  spec: ResolvedSpec;
  items: Record<LockedSplitName, Item[]>;
}

/** What a candidate may know of a study. No label of a row that it is tested on passes through here. */
export function contextOf(
  study: Omit<LoadedStudy, 'spec'> & {
    spec: Pick<ResolvedSpec, 'seed' | 'questions' | 'candidates' | 'dataset'>;
  },
  name: string,
  progress: Progress,
  heldOut?: number,
): CandidateContext {
  const isOwn = ({ candidate }: CurvePoint): boolean => candidate === name;
  const curve = [...curvesOf(study.spec).values()].find((points) => points.some(isOwn));
  const drawn = ({ shots, question }: CurvePoint): readonly Item[] =>
    drawShots(study.items.train, shots, question, study.spec.seed);
  const own = curve?.find(isOwn);
  const largest = curve?.findLast(({ question }) => question === own?.question);
  const train = own ? drawn(own) : study.items.train;
  const config = study.spec.candidates[name]!;
  const source = kindOf(config).reads?.(config);
  const byFold = learnsByFold(study, name);
  const learnt = byFold ? study.items.test.filter(({ fold }) => fold !== heldOut) : train;
  const setting = {
    name,
    folder: study.file.folder,
    encoding: study.spec.dataset.encoding,
    seed: study.spec.seed,
    questions: Object.values(study.spec.questions),
    train: train.map(({ state, labels, group }) => ({ state, labels, group })),
    ...(largest && { pool: drawn(largest).map(({ state }) => state) }),
    ...(source && { numbers: numbersOf(source, study.items, learnt) }),
    testIds: study.items.test.map((item) => item.id),
    progress,
  };
  return byFold ? withFolds(setting, study.items.test, heldOut) : setting;
}

export function learnsByFold(
  { spec, items }: Parameters<typeof contextOf>[0],
  name: string,
): boolean {
  const config = spec.candidates[name]!;
  const kind = kindOf(config);
  const learns = kind.supervised?.(config) ?? kind.reads?.(config).learns;
  return items.test[0]?.fold !== undefined && learns === true;
}

/** The tables that a study reads: its dataset, labels and recorded answers. */
export function sourcesOf({ dataset, candidates }: ResolvedSpec): Source[] {
  const recorded = Object.values(candidates).flatMap(
    (config) => kindOf(config).answersTable?.(config) ?? [],
  );
  return [
    ...SOURCE_KEYS.map((key) => dataset[key]).filter(
      (source) => source !== undefined && typeof source !== 'number',
    ),
    ...(dataset.labels === undefined ? [] : [dataset.labels]),
    // A lock has resolved `use:` into a download.
    ...recorded.map(({ source }) => source as Source),
  ];
}
