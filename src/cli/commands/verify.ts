import { setFlagsFromString } from 'node:v8';
import { groupBy } from '../../core/support/records.js';
import type { Verification } from '../../workflows/verify/verification.js';
import { verifyRun } from '../../workflows/verify/verify-run.js';
import { printResult, withProgress, type Printing } from '../output.js';

const RERUN_CALLS = 20;

export default async function verify(
  run: string,
  flags: Printing & { data?: string; tsaCa?: string; rerun?: number | true; verbose?: boolean },
): Promise<void> {
  // V8 would let the heap grow to four times what is in use, which is 1 GB at 100,000 rows.
  setFlagsFromString('--heap-growing-percent=50');
  const rerun = flags.rerun === true ? RERUN_CALLS : flags.rerun;
  const result = await withProgress((progress, notify) =>
    verifyRun(run, { data: flags.data, tsaCa: flags.tsaCa, rerun, progress, notify }),
  );
  printResult(flags, result, () =>
    inWords(result, flags.verbose).replace(/(?!\n)\p{Cc}/gu, '\uFFFD'),
  );
}

function inWords(result: Verification, verbose = false): string {
  const {
    id,
    status,
    verdicts,
    current_verdicts = verdicts,
    checked,
    not_recomputed,
    unconfirmed,
    notes,
  } = result;
  const section = (title: string, lines: string[]): string[] =>
    lines.length === 0 ? [] : ['', title, ...lines.map((line) => `  ${line}`)];
  const said = Object.entries(verdicts).map(([name, verdict]) => {
    const now = current_verdicts[name];
    return `${name} ${verdict}${now === verdict ? '' : ` (${now} by the current methods)`}`;
  });
  const replayed = [...groupBy(not_recomputed, ({ reason }) => reason)].flatMap(([reason, all]) => [
    `As ${reason}:`,
    ...shortened(all.map(({ key }) => key)).map((line) => `  ${line}`),
  ]);
  const brief = 'Bounds, thresholds, curves and some metrics. --verbose lists each.';
  return [
    ...section('Checked', checked),
    ...section('Only replayed, not recomputed', verbose ? replayed : [brief]),
    ...section('Unconfirmed', verbose ? shortened(unconfirmed) : []),
    ...section('Notes', notes),
    '',
    `Verified ${id} (${status})${said.length > 0 ? `: ${said.join(', ')}` : ''}.`,
  ]
    .join('\n')
    .trimStart();
}

/** One line for the keys that share a parent, with * for any candidate. `--json` lists each. */
function shortened(keys: string[]): string[] {
  const general = new Set(keys.map((key) => key.replace(/(candidates|results)\.[^.]+\./, '$1.*.')));
  return [...groupBy(general, (key) => key.slice(0, key.lastIndexOf('.') + 1))].map(
    ([parent, own]) =>
      `${parent.replace(/\.$/, ': ')}${own.map((key) => key.slice(parent.length)).join(', ')}`,
  );
}
