import { kindOf } from '../../candidates/kinds.js';
import { mapSplits } from '../../core/item.js';
import { collecting, InputError, type Problem } from '../../core/support/errors.js';
import type { Progress } from '../../core/support/progress.js';
import { VERSION } from '../../core/support/version.js';
import { GENERATOR } from '../../stats/random.js';
import { contextOf, type LoadedStudy } from '../loaded-study.js';
import { upgradeLock } from '../migrate.js';
import { pathMask } from './absolute-paths.js';
import { digestOf, LOCK_FORMAT, type Lock, type LockContent } from './lock.js';
import { hashSplit } from './locked-items.js';

/** Records everything that a study's results depend on. Models are downloaded to hash their weights. */
export async function makeLock(study: LoadedStudy, progress: Progress): Promise<Lock> {
  const problems: Problem[] = [];
  const candidates = { ...study.spec.candidates };
  const inputs: LockContent['inputs'] = {};
  for (const [name, declared] of Object.entries(candidates)) {
    const [kind, setting] = [kindOf(declared), contextOf(study, name, progress)];
    const pin = async (): Promise<void> => {
      const config = (await kind.pin?.(declared, setting)) ?? declared;
      candidates[name] = config;
      inputs[name] = config.under_test ? {} : ((await kind.inputs?.(config, setting)) ?? {});
    };
    await collecting(problems, pin, ['candidates', name]);
  }
  if (problems.length > 0) throw new InputError(problems.map(study.file.locate));

  const { hide } = pathMask(study.file.written);
  const hashed = mapSplits(study.items, hashSplit);
  const content: LockContent = {
    format: LOCK_FORMAT,
    generator: GENERATOR,
    spec: hide(study.file.written),
    resolved: hide({ ...study.spec, candidates }),
    inputs,
    splits: mapSplits(hashed, ({ sha256, ids }, name) => {
      const folds = study.items[name]!.flatMap(({ fold }) => fold ?? []);
      return { sha256, ids, ...(folds.length > 0 && { folds }) };
    }),
  };
  const { format, ...rest } = content;
  return upgradeLock({
    format,
    digest: digestOf(content),
    locked_at: new Date().toISOString(),
    locked_with: `prereg-eval ${VERSION}`,
    ...rest,
    fingerprints: mapSplits(hashed, (split) => split.fingerprints),
  });
}
