import { normalize } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../../core/support/errors.js';
import { listSome } from '../../core/support/suggest.js';
import type { DatasetSpec } from '../../data/dataset-schema.js';
import type { LoadedDataset } from '../../data/load-dataset.js';
import { calibrationSchema } from '../../spec/schema.js';
import { LEAST_ROWS, widestPool } from './fit-recalibration.js';

/**
 * What a spec's `calibration:` needs of its dataset. `loaded` is absent if the dataset failed
 * validation.
 */
export function calibrationProblems(
  written: unknown,
  dataset: DatasetSpec | undefined,
  loaded: LoadedDataset | undefined,
): Problem[] {
  const settings = calibrationSchema.safeParse(written).data;
  if (!settings || !dataset || !loaded) return [];
  const path = ['calibration'];
  const rows = loaded.items.calibration.length;
  if (rows === 0) {
    const hint = dataset.split
      ? 'Give it a share, such as split: { train: 0.6, calibration: 0.2, test: 0.2 }.'
      : 'Add `calibration:` under `dataset:`, with a file or a share of train such as 0.1.';
    return [{ path, message: 'there is no calibration split to fit on', hint }];
  }
  // Default ids name their split, so the check for shared ids cannot see this.
  if (isDeepStrictEqual(tidy(dataset.calibration), tidy(dataset.test)) && dataset.test) {
    const message = 'calibration and test are the same file, so the fit would see the test rows';
    return [{ path: ['dataset', 'calibration'], message, hint: 'Give it rows of its own.' }];
  }
  const questions = Object.values(loaded.questions);
  const unfitted = questions
    .filter((question) => rows * widestPool(question, questions, settings.by).length < LEAST_ROWS)
    .map(({ name }) => name);
  if (unfitted.length === 0) return [];
  const message = `a fit needs ${LEAST_ROWS} answers and the calibration split has ${rows} rows, so ${listSome(unfitted)} will not be recalibrated`;
  return [{ path, message, hint: 'Give the calibration split more rows.', warning: true }];
}

function tidy(source: unknown): unknown {
  return typeof source === 'string' ? normalize(source) : source;
}
