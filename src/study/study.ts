import type { Setting } from '../candidates/contract.js';
import type { Item } from '../data/item.js';
import type { LockedSplitName } from '../lock/lock.js';
import type { SpecFile } from '../spec/read-spec.js';
import type { ResolvedSpec } from '../spec/resolved.js';
import type { Progress } from '../support/progress.js';

/** A spec with its data, ready to lock or run. */
export interface Study {
  file: SpecFile;
  spec: ResolvedSpec;
  items: Record<LockedSplitName, Item[]>;
}

/** What a candidate may know of a study. Only training labels pass through here. */
export function settingOf(
  study: Omit<Study, 'spec'> & { spec: Pick<ResolvedSpec, 'seed' | 'questions'> },
  name: string,
  progress: Progress,
): Setting {
  return {
    name,
    folder: study.file.folder,
    seed: study.spec.seed,
    questions: Object.values(study.spec.questions),
    train: study.items.train.map(({ state, labels, group }) => ({ state, labels, group })),
    testIds: study.items.test.map((item) => item.id),
    progress,
  };
}
