import type { Files } from '../../run/manifest.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { stringsIn } from '../results/strings-in.js';

/** A piece of a file as a reader would see it, with the escapes of its format undone. */
export interface Passage {
  file: string;
  line?: number;
  text: string;
}

/** Each distinct piece of each file. The decisions are given plain, as `log`. */
export function passagesOf(files: Files, log?: Buffer): Passage[] {
  const passages: Passage[] = [];
  const seen = new Set<string>();
  const add = (file: string, texts: Iterable<string>, line?: number): void => {
    for (const text of texts) {
      if (!seen.has(text)) passages.push({ file, line, text });
      seen.add(text);
    }
  };
  const addLines = (
    file: string,
    bytes: Buffer,
    read: (line: string) => Iterable<string>,
  ): void => {
    for (let [start, line] = [0, 1]; start < bytes.length; line++) {
      const end = bytes.indexOf('\n', start) + 1 || bytes.length;
      const text = bytes.toString('utf8', start, end).trim();
      if (text !== '') add(file, read(text), line);
      start = end;
    }
  };
  const parsed = (text: string): Iterable<string> => stringsIn(JSON.parse(text));
  // The decisions come first: a leak in the summary or a report mostly stems from them.
  if (log) addLines(RUN_FILES.decisions, log, parsed);
  for (const [file, content] of files) {
    if (file.endsWith('.gz')) continue;
    if (file.endsWith('.json')) add(file, parsed(content.toString()));
    else addLines(file, Buffer.from(content), file.endsWith('.jsonl') ? parsed : unmarked(file));
  }
  return passages;
}

function unmarked(file: string): (line: string) => string[] {
  if (file.endsWith('.md')) return (line) => [line.replace(/\\(\W|_)/g, '$1')];
  if (/\.(?:html|svg)$/.test(file)) return (line) => [line.replace(/&#?\w+;/g, ' ')];
  return (line) => [line];
}
