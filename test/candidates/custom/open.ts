import { onTestFinished } from 'vitest';
import { kindOf } from '../../../src/candidates/kinds.js';
import { contextOf } from '../../../src/run/loaded-study.js';
import { openStudy } from '../../../src/workflows/study/open-study.js';
import { smallStudy, SPEC } from '../../helpers/study.js';

export const specWith = (entry) => SPEC.replace('{ kind: lexical }', entry);

/** The candidate `words` of a small study, with the given entry and files. */
export async function open(entry, files, changes = {}) {
  const folder = smallStudy({ 'spec.yaml': specWith(entry), ...files });
  const { study, warnings } = await openStudy(folder.spec, () => {});
  const config = study.spec.candidates.words;
  const [kind, setting] = [kindOf(config), { ...contextOf(study, 'words', () => {}), ...changes }];
  return {
    ...folder,
    warnings: warnings.map((warning) => warning.message).join('\n'),
    lacks: () => kind.lacks(config, setting),
    inputs: async () => kind.inputs((await kind.pin?.(config, setting)) ?? config, setting),
    async create() {
      const candidate = await kind.create(config, setting);
      onTestFinished(() => candidate.close?.());
      const ask = (state, signal = new AbortController().signal) =>
        candidate.decide({ id: 'x', state, questions: setting.questions, signal });
      return { ...candidate, ask };
    },
  };
}
