import { createReadStream } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { LineCounter, parseDocument, type Document } from 'yaml';
import { InputError, type Problem } from '../core/support/errors.js';
import { unreadable } from '../core/support/files.js';
import { isRecord, type JsonObject } from '../core/support/json.js';
import { MEGABYTE, MOST_SPEC_BYTES } from '../core/support/limits.js';
import { decodeWhole } from '../data/decode-text.js';
import { expandMatrix } from './expand-matrix.js';
import { refuseOversized } from './spec-limits.js';
import { writtenPath } from './variant-problems.js';
import { yamlToJson, type Fail } from './yaml-to-json.js';

export interface SpecFile {
  /** As the user named it. */
  path: string;
  /** Absolute. Paths in the spec are relative to it. */
  folder: string;
  text: string;
  /** Parsed, but not yet checked. */
  written: JsonObject;
  /** Adds the file and line to a problem that names a key of the spec. */
  locate: (problem: Problem) => Problem;
}

export async function readSpec(path: string): Promise<SpecFile> {
  const text = await specText(path);
  const fail: Fail = (offset, message, hint) => {
    const line = text.slice(0, offset).split('\n').length;
    throw new InputError({ file: path, line, message, hint });
  };
  refuseOversized(text, fail);
  const counter = new LineCounter();
  const document = parsed(text, counter);
  const lineAt = (offset: number): number => counter.linePos(offset).line;
  if (document.errors.length > 0) {
    throw new InputError(
      document.errors.slice(0, 5).map((error) => ({
        file: path,
        line: lineAt(error.pos[0]),
        message: `not valid YAML: ${error.message}`,
        hint: 'Indent with spaces, and quote text that holds ": " or starts with a symbol.',
      })),
    );
  }
  // YAML would drop the first word of "!important note" as a tag.
  const tag = document.warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (tag) fail(tag.pos[0], tag.message, 'Put text that starts with ! in quotes.');
  const { value, offsetOf } = yamlToJson(document, fail);
  if (!isRecord(value)) {
    const hint = 'A spec starts with `prereg: 1`. Write one with `prereg init`.';
    throw new InputError({ file: path, line: 1, message: 'this is not a spec', hint });
  }
  const { origins } = expandMatrix(value);
  return {
    path,
    folder: dirname(resolve(path)),
    text,
    written: value,
    locate: (problem) =>
      problem.file !== undefined
        ? problem
        : {
            ...problem,
            file: path,
            line: lineAt(offsetOf(writtenPath(problem.path ?? [], origins))),
          },
  };
}

function parsed(text: string, lineCounter: LineCounter): Document {
  // A file that is not YAML can give an error per character, and their stacks would take seconds.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    // Keys are compared as typed, in yamlToJson: to YAML, 1.1 and 1.10 are one key.
    return parseDocument(text, { lineCounter, uniqueKeys: false, prettyErrors: false });
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** A spec is UTF-8, or has a byte-order mark. */
export async function specText(path: string): Promise<string> {
  // Not node:stream/consumers, which detaches an ArrayBuffer. V8 then checks for that on every
  // access to a typed array, which slows training and resampling for the rest of the process.
  const chunks = await createReadStream(path, { end: MOST_SPEC_BYTES })
    .toArray()
    .catch((error: unknown) => {
      throw unreadable(path, error, 'Write a spec with `prereg init`.');
    });
  const bytes = Buffer.concat(chunks as Buffer[]);
  if (bytes.length > MOST_SPEC_BYTES) {
    const message = `this file is over ${MOST_SPEC_BYTES / MEGABYTE} MB, too large for a spec`;
    throw new InputError({ file: path, message, hint: 'Rows belong in the files that it names.' });
  }
  return decodeWhole(bytes, path);
}
