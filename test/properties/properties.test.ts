import fc from 'fast-check';
import { test } from 'vitest';
import { PROPERTIES } from './targets.js';

test.each(PROPERTIES)('%s', (_, property) => fc.assert(property, { seed: 8, numRuns: 150 }));
