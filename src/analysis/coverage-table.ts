import type { CoverageCell } from './coverage-note.js';
export const COVERAGE: readonly CoverageCell[] = [];
