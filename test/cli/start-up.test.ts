import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { specOfHeavyKinds } from '../../bench/rows/start.js';
import { isRuntimeOrSdk, loadedPackages } from '../../bench/support/loaded-packages.js';
import { PREREG } from '../../bench/support/study.js';
import { ROOT } from '../helpers/cli.js';
import { folderWith } from '../helpers/folder.js';

test('--help loads no runtime or SDK', () => {
  const packages = loadedPackages([PREREG, '--help'], folderWith());
  expect(packages).toContain('commander');
  expect(packages.filter(isRuntimeOrSdk)).toEqual([]);
});

test('check loads no runtime or SDK, though the candidates need them all', () => {
  const folder = folderWith();
  const packages = loadedPackages([PREREG, 'check', specOfHeavyKinds(folder)], folder);
  expect(packages).toContain('yaml');
  expect(packages.filter(isRuntimeOrSdk)).toEqual([]);
});

test('the trace sees both import and require', () => {
  const folder = folderWith({
    'loads.cjs': `require(${JSON.stringify(`${ROOT}node_modules/onnxruntime-common`)});
      import(require('node:url').pathToFileURL(${JSON.stringify(`${ROOT}node_modules/openai/version.mjs`)}));`,
  });
  const heavy = loadedPackages(['loads.cjs'], folder).filter(isRuntimeOrSdk);
  expect(heavy).toEqual(['onnxruntime-common', 'openai']);
});

// Once a buffer is detached, V8 checks every access to a typed array, and training slows.
test('reading a study detaches no ArrayBuffer', () => {
  const traced = (...args) =>
    execFileSync(process.execPath, ['--trace-protector-invalidation', ...args], { stdio: 'pipe' });
  const detaches = 'const b = new ArrayBuffer(1); structuredClone(b, { transfer: [b] })';
  expect(String(traced('-e', detaches))).toContain('ArrayBufferDetaching');
  const checked = traced(PREREG, 'check', specOfHeavyKinds(folderWith()));
  expect(String(checked)).not.toContain('ArrayBufferDetaching');
});
