import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Summary } from '../../analysis/summary/summary.js';
import { isRecord } from '../../core/support/json.js';
import type { Progress } from '../../core/support/progress.js';
import { listSome } from '../../core/support/suggest.js';
import { readManifest } from '../../run/manifest.js';
import type { Decision } from '../../run/decision.js';
import type { RunWithData } from '../../run/open-run.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { withoutErrorLists } from '../publish/without-error-lists.js';
import { analyseRun } from '../run/finish-run.js';
import { figuresIn, wordingOf } from './figures-in.js';
import { conclude } from './findings.js';
import type { Findings } from './verification.js';

/** The keys that hold prose, which a later release may reword. */
const PROSE =
  /(^|\.)(notes|warnings|reason|description|recommendation|change|inapplicable\.[^.]+)$/;
/** The keys that match PROSE but hold the author's own text, which must not change. */
const AUTHORED = /^(stopped|amendments\.\d+)\.reason$/;

interface Differences {
  faults: string[];
  /** Keys whose wording differs, and keys that only this version writes. */
  reworded: string[];
  added: string[];
}

/** Runs the main analysis again. It catches any edit, but no bug. Gives the summary to render. */
export async function replay(
  run: RunWithData,
  decisions: readonly Decision[],
  stored: Summary,
  progress: Progress,
  findings: Findings,
): Promise<Summary> {
  const whole = JSON.parse(JSON.stringify(await analyseRun(run, progress, decisions))) as Summary;
  // A bundle without data lists no errors, unless release 1 published it.
  const withheld = (await readManifest(run.folder))?.form === 'without-data';
  const now =
    withheld && isDeepStrictEqual(stored, withoutErrorLists(stored))
      ? withoutErrorLists(whole)
      : whole;
  const found: Differences = { faults: [], reworded: [], added: [] };
  compare(stored, now, '', found);
  const file = join(run.folder, RUN_FILES.summary);
  conclude(
    findings,
    found.faults.map((message) => ({ file, message })),
    'A replay of the analysis, which is not independent, gives every stored figure and the history.',
  );
  if (found.reworded.length > 0)
    findings.notes.push(
      `This version uses different wording for: ${listSome(found.reworded, 10)}.`,
    );
  if (found.added.length > 0)
    findings.notes.push(`The summary lacks what this version adds: ${listSome(found.added, 10)}.`);
  return found.faults.length + found.added.length > 0 ? now : stored;
}

function compare(stored: unknown, now: unknown, key: string, found: Differences): void {
  const [was, is] = [stored, now].map((value) => JSON.stringify(value) ?? 'nothing') as [
    string,
    string,
  ];
  if (was === is) return;
  const fault = (): unknown =>
    found.faults.push(`${key} is ${brief(was)}, but a replay of the analysis gives ${brief(is)}`);
  const inner = (name: string | number): string => (key === '' ? `${name}` : `${key}.${name}`);
  if (stored === undefined) {
    if (key === 'history' || key === 'amendments' || key === 'stopped') fault();
    else found.added.push(key);
  } else if (
    PROSE.test(key) &&
    !AUTHORED.test(key) &&
    [stored].flat().every((one) => typeof one === 'string')
  ) {
    const isSameWording = wordingOf(was) === wordingOf(is);
    // A report opens with the recommendation, so other words must not bring in another percentage.
    const isInvented =
      key === 'gate.recommendation' &&
      percentagesIn(was).some((one) => !percentagesIn(is).includes(one));
    if (isInvented || (isSameWording && String(figuresIn(was)) !== String(figuresIn(is)))) fault();
    else found.reworded.push(key);
  } else if (typeof stored === 'number' && typeof now === 'number') {
    if (Math.abs(stored - now) > 1e-9 * Math.max(1, Math.abs(now))) fault();
  } else if (Array.isArray(stored) && Array.isArray(now) && stored.length === now.length) {
    stored.forEach((one, at) => compare(one, now[at], inner(at), found));
  } else if (isRecord(stored) && isRecord(now)) {
    for (const name of new Set([...Object.keys(stored), ...Object.keys(now)]))
      compare(stored[name], now[name], inner(name), found);
  } else fault();
}

const percentagesIn = (text: string): string[] => text.match(/[\d.]+(?=\s*%)/g) ?? [];

const brief = (text: string): string => (text.length > 160 ? `${text.slice(0, 160)}…` : text);
