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
  'points',
  'candidates',
  'gate',
  'spec',
  'run',
  'analysis',
  'report',
  'workflows',
  'cli',
];

/** The same for the folders of src/workflows/. The first two are shared by the commands. */
const WORKFLOWS = [
  'study',
  'results',
  'plan',
  'check',
  'lock',
  'run',
  'inspect',
  'history',
  'compare',
  'export',
  'verify',
  'publish',
  'report',
  'init',
  'replay',
  'harvest',
  'label',
  'monitor',
  'library',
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
    plugins: {
      project: {
        rules: { layers: layerRule(LAYERS), workflows: layerRule(WORKFLOWS, 'src/workflows') },
      },
    },
    rules: {
      'project/layers': 'error',
      'project/workflows': 'error',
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
