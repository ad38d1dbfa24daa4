import { kindOf } from '../../candidates/kinds.js';
import { SCRIPT } from '../../report/html/page.js';
import { STYLE } from '../../report/html/style.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import type { Files } from '../../run/manifest.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { stringsIn } from '../results/stored-summary.js';

/** About seven words: two texts seldom share as many letters by chance. */
const STRETCH = 32;
/** Rows are probed at every fourth letter, so a quotation of 35 letters is always found. */
const STRIDE = 4;
/** A shorter state than this is a stock phrase, which any message may hold. */
const SHORTEST_STATE = 16;
/** A stretch with fewer distinct characters, such as a row of zeros, is not treated as text. */
const FEWEST_DISTINCT = 8;

/** Letters and digits alone, so that no escaping, case or spacing hides a quotation. */
const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '');

/** The passages that quote a row, each with that row's id. Text that is also in `wording` is ignored. */
export function findDatasetText(
  passages: readonly Passage[],
  { spec, items }: LoadedStudy,
  wording: readonly string[],
): Map<Passage, string> {
  const worded = letters([...wording, STYLE, SCRIPT].join(''));
  const known = new Set(wording);
  const free = passages.filter(({ text }) => !known.has(text));
  const stretches = indexed(free, STRETCH);
  for (let at = 0; at + STRETCH <= worded.length; at++)
    stretches.delete(worded.slice(at, at + STRETCH));
  // Only a candidate can have echoed a short state. In a report, a match would be chance.
  const said = free.filter(({ file }) => file === RUN_FILES.decisions || file === RUN_FILES.record);
  const openings = indexed(said, SHORTEST_STATE);

  // A recorded answer or error is a decision, even where the dataset's own file holds it.
  const recorded = Object.values(spec.candidates).flatMap(
    (config) => kindOf(config).answersTable?.(config).errorColumn ?? [],
  );
  const skipped = recorded.filter((column) => ![spec.dataset.state].flat().includes(column));

  const found = new Map<Passage, string>();
  for (const { id, cells, state } of Object.values(items).flat()) {
    const note = (passage: Passage | undefined): void => {
      if (passage && !found.has(passage)) found.set(passage, id);
    };
    const kept = Object.entries(cells).filter(([column]) => !skipped.includes(column));
    for (const cell of stringsIn([state, kept.map(([, value]) => value)], false)) {
      const text = letters(cell);
      for (let at = 0; at + STRETCH <= text.length; at += STRIDE)
        note(stretches.get(text.slice(at, at + STRETCH)));
      note(stretches.get(text.slice(-STRETCH)));
    }
    const whole = typeof state === 'string' ? letters(state) : '';
    if (whole.length < STRETCH && openings.has(whole.slice(0, SHORTEST_STATE)))
      if (!worded.includes(whole)) note(said.find(({ text }) => letters(text).includes(whole)));
  }
  return found;
}

function indexed(passages: readonly Passage[], length: number): Map<string, Passage> {
  const index = new Map<string, Passage>();
  for (const passage of passages) {
    // A row of source code may share a report's own tags. Quoted markup is escaped, and stays.
    const isMarkup = /\.(?:html|svg)$/.test(passage.file);
    const text = letters(isMarkup ? passage.text.replace(/<[^<>]*>/g, '') : passage.text);
    for (let at = 0; at + length <= text.length; at++) {
      const stretch = text.slice(at, at + length);
      if (!index.has(stretch) && new Set(stretch).size >= FEWEST_DISTINCT)
        index.set(stretch, passage);
    }
  }
  return index;
}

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
