import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkExport } from '../../../src/workflows/report/rebuild-report.js';
import { folderWith } from '../../helpers/folder.js';

test('an export may replace a file, but not a link', () => {
  const folder = folderWith({ 'old.csv': '' });
  symlinkSync('old.csv', join(folder, 'link.csv'));
  expect(() => checkExport(join(folder, 'old.csv'))).not.toThrow();
  expect(() => checkExport(join(folder, 'link.csv'))).toThrow('is not a plain file');
});
