import type { Dataset } from '../data/item.js';
import type { ResolvedSpec } from '../spec/resolved.js';
import type { Folded } from './fold-decisions.js';

/** All that a figure is computed from. */
export interface Study {
  spec: ResolvedSpec;
  dataset: Dataset;
  folded: Folded;
}
