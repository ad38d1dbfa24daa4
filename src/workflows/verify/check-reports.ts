import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Summary } from '../../analysis/summary/summary.js';
import type { RunWithData } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { formOf, renderRun, type Rendering } from '../results/render-run.js';
import type { Findings } from './verification.js';

/**
 * The reports must be what the summary renders, unless another version wrote them. Drawings depend
 * on the version of the plotting library too, so one that differs is only noted.
 */
export async function checkReports(
  run: RunWithData,
  summary: Summary,
  rendering: Rendering,
  findings: Findings,
): Promise<void> {
  const { folder } = run;
  if (summary.recorded && !existsSync(join(folder, RUN_FILES.reanalysis)))
    return void findings.notes.push(
      'The reports were not compared, as another version wrote them.',
    );
  const [confirmed, absent, other]: [string[], string[], string[]] = [[], [], []];
  for (const [name, content] of await renderRun(summary, run, await formOf(folder), rendering)) {
    const file = join(folder, name);
    if (!existsSync(file)) {
      absent.push(name);
      continue;
    }
    const [stored, rendered] = [
      (await readFile(file, 'utf8')).replaceAll('\r\n', '\n'),
      String(content),
    ];
    const [was, is] = [linesOf(stored), linesOf(rendered)];
    const at = (was.length > is.length ? was : is).findIndex((_, line) => was[line] !== is[line]);
    if (stored === rendered) confirmed.push(name);
    else if (at < 0 || summary.recorded || name.startsWith(RUN_FILES.figures)) other.push(name);
    else {
      const message = `it says "${differing(was[at], is[at])}", but the summary gives "${differing(is[at], was[at])}"`;
      findings.faults.push({
        file,
        line: at + 1,
        message,
        hint: '`prereg report` writes it again.',
      });
    }
  }
  if (confirmed.length > 0)
    findings.checked.push(
      `These are what the summary renders, byte for byte: ${named(confirmed)}.`,
    );
  if (other.length > 0)
    findings.notes.push(
      `These differ from what this version renders: ${named(other)}. Read what \`prereg report\` writes in their place.`,
    );
  if (absent.length > 0) findings.notes.push(`Not in the folder: ${named(absent)}.`);
}

const named = (files: string[]): string =>
  [...new Set(files.map((name) => name.replace(/\/.*/, '/')))].join(', ');

/** The lines of a file, with its drawings blanked. */
const linesOf = (text: string): string[] =>
  text.replace(/<svg\b[^]*?<\/svg>/g, (drawing) => drawing.replace(/.+/g, '')).split('\n');

/** The part of a line around its first difference from another. */
function differing(line = '', other = ''): string {
  let same = 0;
  while (same < line.length && line[same] === other[same]) same++;
  return line.slice(Math.max(0, same - 40), same + 40);
}
