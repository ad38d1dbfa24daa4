import { Linter } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';
import { layerRule } from '../scripts/layer-rule.js';

function problems(file, code, root = 'src') {
  const config = {
    files: ['**/*.ts'],
    languageOptions: { parser: ts.parser },
    plugins: { project: { rules: { layers: layerRule(['low', 'high'], root) } } },
    rules: { 'project/layers': 'error' },
  };
  return new Linter().verify(code, config, file).map(({ message }) => message);
}

test.each([
  "import { a } from '../../high/a.js';",
  "import type { A } from '../../high/a.js';",
  "export * from '../../high/a.js';",
  "export { a } from '../../high/a.js';",
  "await import('../../high/a.js');",
  "type A = import('../../high/a.js').A;",
])('an upward import is refused: %s', (code) => {
  expect(problems('src/low/inner/b.ts', code)).toEqual([
    'src/low must not import src/high, which is above it.',
  ]);
});

test('downward imports, and subfolders named like a layer, are allowed', () => {
  expect(problems('src/high/a.ts', "import '../low/b.js';")).toEqual([]);
  expect(problems('src/low/b.ts', "import './high/c.js';")).toEqual([]);
  expect(problems('src/index.ts', "export * from './high/a.js';")).toEqual([]);
});

test('a new folder must be given its place', () => {
  expect(problems('src/other/a.ts', '')).toEqual([expect.stringContaining('is not a layer')]);
});

test('the folders of a layer have an order of their own, so they form no cycle', () => {
  const inner = (file, code) => problems(`src/flows/${file}`, code, 'src/flows');
  expect(inner('low/a.ts', "import '../high/b.js';")).toEqual([
    'src/flows/low must not import src/flows/high, which is above it.',
  ]);
  expect(inner('high/b.ts', "import '../low/a.js'; import '../../other/c.js';")).toEqual([]);
  expect(problems('src/other/c.ts', "import '../flows/high/b.js';", 'src/flows')).toEqual([]);
});
