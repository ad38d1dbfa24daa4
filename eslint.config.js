import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import { layerRule } from './scripts/layer-rule.js';

/** The folders of src/, from the ground up. Each may import only those before it. */
const LAYERS = [
  'stats',
  'core',
  'data',
  'candidates',
  'gate',
  'spec',
  'run',
  'analysis',
  'report',
  'workflows',
  'cli',
];

export default defineConfig(
  { ignores: ['dist', 'results', '.cache', 'test/compatibility/fixtures'] },
  js.configs.recommended,
  ts.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { project: { rules: { layers: layerRule(LAYERS) } } },
    rules: {
      'project/layers': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: ['src/stats/**/*.ts'],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ group: ['../*', 'node:*'], message: 'stats is pure and stands alone.' }] },
      ],
    },
  },
);
