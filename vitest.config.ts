import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Mocking a module, registering a kind and reading an API key each change a process for good. */
const CHANGES_MODULES = /vi\.(mock|doMock)\(|registerKind|added-kinds|_KEY\b/;

const isolated = readdirSync(join(import.meta.dirname, 'test'), { recursive: true })
  .map((name) => `test/${name}`.replaceAll('\\', '/'))
  .filter((path) => path.endsWith('.test.ts'))
  .filter((path) => CHANGES_MODULES.test(readFileSync(join(import.meta.dirname, path), 'utf8')));

/** Tests on real data are the slowest, so they start first and leave no core idle at the end. */
class RealDataFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isReal = ({ moduleId }: TestSpecification): number =>
      Number(moduleId.includes('/test/real/'));
    return (await super.sort(files)).toSorted((a, b) => isReal(b) - isReal(a));
  }
}

const common = {
  unstubEnvs: true,
  setupFiles: ['test/helpers/setup.ts'],
  testTimeout: 300_000,
  hookTimeout: 300_000,
};

export default defineConfig({
  test: {
    // The default leaves a core idle, which on two cores doubles the time.
    maxWorkers: '100%',
    sequence: { sequencer: RealDataFirst },
    // Loading src/ and its dependencies takes seconds, so most files share their worker's modules.
    projects: [
      {
        test: {
          ...common,
          name: 'common',
          include: ['test/**/*.test.ts'],
          exclude: isolated,
          isolate: false,
        },
      },
      { test: { ...common, name: 'isolated', include: isolated } },
    ],
  },
});
