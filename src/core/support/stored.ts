import { readFile } from 'node:fs/promises';
import type { z } from 'zod';
import { codeOf, InputError, IntegrityError, messageOf } from './errors.js';
import { unreadable, writeAtomically } from './files.js';
import { isRecord, readableJson } from './json.js';

const MOST_LISTED = 10;

/** Reads and checks a JSON file that this package wrote. Returns undefined if it does not exist. */
export async function readStored<T>(
  path: string,
  newestFormat: number,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  let text: string;
  try {
    text = await readFile(path, 'utf8');
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw unreadable(path, error);
  }
  return parseStored(text, path, newestFormat, schema);
}

/**
 * Parses a stored file and checks it against a schema. It returns the parsed JSON and not the
 * schema's output, so that no key is dropped or defaulted and every hash of the file still holds.
 */
export function parseStored<T>(
  text: string,
  file: string,
  newestFormat: number,
  schema?: z.ZodType<T>,
): T {
  const damaged = (...causes: string[]): IntegrityError =>
    new IntegrityError(
      causes.map((cause) => ({ file, message: `this file is damaged: ${cause}` })),
    );
  let value: unknown;
  try {
    value = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch (error) {
    throw damaged(messageOf(error));
  }
  if (!isRecord(value) || !Number.isInteger(value.format) || (value.format as number) < 1)
    throw damaged('it has no format version');
  if ((value.format as number) > newestFormat) {
    const message = `this file has format ${String(value.format)}, and this version reads format ${newestFormat}`;
    throw new InputError({ file, message, hint: 'Upgrade prereg-eval.' });
  }
  const issues = schema?.safeParse(value, { reportInput: true }).error?.issues;
  if (issues) throw damaged(...issues.slice(0, MOST_LISTED).map(describeIssue));
  return value as T;
}

function describeIssue({ path, message, input }: z.core.$ZodIssue): string {
  const key = path.join('.');
  return input === undefined ? `${key} is missing` : `${key}: ${message}`;
}

export function writeStored(path: string, value: { format: number }): Promise<void> {
  return writeAtomically(path, `${readableJson(value)}\n`);
}
