import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const CHROMIUM =
  process.env.PREREG_CHROMIUM ??
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, 'chromium'))
    .find(existsSync);
