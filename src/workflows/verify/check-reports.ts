import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import type { Problem } from '../../core/support/errors.js';
import { VERSION } from '../../core/support/version.js';
import { SCRIPT } from '../../report/html/script.js';
import { renderReports } from '../../report/render-reports.js';
import type { RunWithData } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import type { Rendering } from '../report/report-details.js';
import { formOf, renderRun } from '../report/report-files.js';
import { figuresIn, wordingOf } from './figures-in.js';
import { conclude } from './findings.js';
import type { Findings } from './verification.js';

const REBUILD = '`prereg report` rebuilds it from the summary.';

/** A line of Markdown, or a run of text in a page. */
interface Passage {
  text: string;
  line: number;
}

/**
 * A report that this version would write is confirmed. Any other may be an
 * earlier release's, so it is a fault only where its figures differ.
 */
export async function checkReports(
  run: RunWithData,
  summary: Summary,
  rendering: Rendering,
  findings: Findings,
): Promise<void> {
  const { folder, record } = run;
  const sameVersion = record.machines.some(({ prereg }) => prereg === VERSION);
  // The explorer is slow to compute, and a page of another version cannot match it anyway.
  const page = await readFile(join(folder, RUN_FILES.html), 'utf8').catch(() => SCRIPT);
  const comparable = sameVersion || page.replaceAll('\r\n', '\n').includes(SCRIPT);
  const full = await (comparable
    ? renderRun(summary, run, await formOf(folder), rendering)
    : renderReports(summary));
  const [confirmed, absent, other] = [[], [], []] as [string[], string[], string[]];
  for (const name of Object.keys(full)) {
    const file = join(folder, name);
    if (!existsSync(file)) {
      absent.push(name);
      continue;
    }
    const stored = (await readFile(file, 'utf8')).replaceAll('\r\n', '\n');
    if (stored === full[name]) {
      confirmed.push(name);
      continue;
    }
    const edits =
      sameVersion && name.startsWith('report.')
        ? editsIn(passagesOf(name, stored), passagesOf(name, full[name]!), summary)
        : [];
    if (edits.length === 0) other.push(name);
    else
      conclude(
        findings,
        edits.map((edit) => ({ ...edit, file, hint: REBUILD })),
        '',
      );
  }
  if (confirmed.length > 0)
    findings.checked.push(
      `These are what the summary renders, byte for byte: ${named(confirmed)}.`,
    );
  if (other.length > 0)
    findings.notes.push(
      `Not compared, as another version wrote them or their wording was edited: ${named(other)}. Read what \`prereg report\` writes in their place.`,
    );
  if (absent.length > 0) findings.notes.push(`Not in the folder: ${named(absent)}.`);
}

const named = (files: string[]): string =>
  [...new Set(files.map((name) => name.replace(/\/.*/, '/')))].join(', ');

function passagesOf(name: string, content: string): Passage[] {
  const markup = /<(style|script|svg)\b[^]*?<\/\1>|<[^>]*>/g;
  const visible = name.endsWith('.md')
    ? content
    : content.replace(markup, (hidden) => `\0${hidden.replace(/[^\n]/g, '')}`);
  return visible.split('\n').flatMap((whole, at) =>
    whole
      .split('\0')
      .map((part) => ({ text: part.replace(/\s+/g, ' ').trim(), line: at + 1 }))
      .filter(({ text }) => text !== ''),
  );
}

/** The passages of `from` that `other` does not hold as often. */
function without(from: Passage[], other: Passage[]): Passage[] {
  const left = new Map<string, number>();
  for (const { text } of other) left.set(text, (left.get(text) ?? 0) + 1);
  return from.filter(({ text }) => left.set(text, (left.get(text) ?? 0) - 1).get(text)! < 0);
}

function editsIn(stored: Passage[], rendered: Passage[], summary: Summary): Problem[] {
  const edit = ({ text, line }: Passage, own: Passage): Problem => ({
    line,
    message: `it says "${text}", but the summary gives "${own.text}"`,
  });
  const wording = (passages: Passage[]): string =>
    wordingOf(passages.map(({ text }) => text).join('\n'));
  if (wording(rendered) === wording(stored))
    return stored.flatMap((one, at) =>
      one.text === rendered[at]!.text ? [] : edit(one, rendered[at]!),
    );

  const lost = without(rendered, stored);
  const known = knownFigures(rendered, summary);
  return without(stored, rendered).flatMap((passage) => {
    // A number with no surrounding words cannot be matched to a passage.
    const alike =
      /\p{L}{3}/u.test(passage.text) &&
      lost.find(({ text }) => wordingOf(text) === wordingOf(passage.text));
    if (alike) return edit(passage, alike);
    const strange = figuresIn(passage.text).find(
      (figure) => /^\D?\d+\.\d+$|^[A-Z]+$/.test(figure) && !known.has(unsigned(figure)),
    );
    return strange
      ? { line: passage.line, message: `it says ${strange}, which the summary does not give` }
      : [];
  });
}

const unsigned = (figure: string): string => figure.replace(/^[-−+]/, '');

/** What this version's report shows, and any stored number as another might round it. */
function knownFigures(rendered: Passage[], summary: Summary): Set<string> {
  const known = new Set(rendered.flatMap(({ text }) => figuresIn(text)).map(unsigned));
  for (const [written] of JSON.stringify(summary).matchAll(/\d+(\.\d+)?(e-\d+)?/g)) {
    known.add(written);
    for (const value of [Number(written), 100 * Number(written)])
      for (const digits of [1, 2, 3, 4]) known.add(value.toFixed(digits));
  }
  return known;
}
