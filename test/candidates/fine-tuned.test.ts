import { join } from 'node:path';
import { expect } from 'vitest';
import { initStudy } from '../../src/workflows/init/init-study.js';
import { openStudy } from '../../src/workflows/study/open-study.js';
import { folderWith } from '../helpers/folder.js';
import { testWith } from '../helpers/resources.js';

// Its script needs PyTorch, so no test runs it. docs/presets.md has the figures of a real run.
testWith(
  ['data'],
  "the template fine-tuned is valid, and tunes the frozen rival's backbone",
  async () => {
    const folder = folderWith();
    await initStudy('fine-tuned', folder);
    const { study, warnings } = await openStudy(join(folder, 'spec.yaml'), () => {});
    expect(warnings).toEqual([]);
    const { tuned, frozen } = study.spec.candidates;
    expect(tuned.config).toMatchObject({ model: frozen.model, revision: frozen.revision });
  },
);
