import { InputError } from '../../core/support/errors.js';
import { counted, oneLine, percent } from '../../core/support/format.js';
import { decideLines } from '../../gate/commands/decide-lines.js';
import { loadGate } from '../../gate/load-gate.js';
import type { Triage, TriagedFailure } from '../../workflows/harvest/junit/triage-report.js';
import { printNote, printResult, type Printing } from '../output.js';

const REQUIREMENT_NOT_MET = 5;

interface Flags extends Printing {
  log?: string;
  junit?: string[];
  encoding?: string;
  require?: 'rerun';
}

export default async function decide(path: string, flags: Flags): Promise<void> {
  if (flags.junit === undefined) {
    if ((flags.require ?? flags.encoding) !== undefined)
      throw new InputError('--require and --encoding are for --junit');
    return decideLines(loadGate(path), flags);
  }
  const { triageReports } = await import('../../workflows/harvest/junit/triage-report.js');
  const gate = loadGate(path);
  const options = { ...flags, notify: printNote };
  const triage = await triageReports(gate, flags.junit, options).finally(() => gate.close());
  printResult(flags, triage, () => lines(triage).join('\n'));
  const { rerun, investigate } = triage.counts;
  if (!flags.require || (rerun > 0 && investigate === 0)) return;
  // A job that failed with no failed test has crashed, which the gate cannot judge.
  const cause = investigate > 0 ? `look into ${counted(investigate, 'failure')}` : 'no test failed';
  printNote(`--require rerun was not met: ${cause}.`);
  process.exitCode = REQUIREMENT_NOT_MET;
}

function lines({ tests, passed_on_retry, counts, shadow, failures }: Triage): string[] {
  const section = (title: string, rerun: boolean): string[] => {
    const listed = failures.filter((one) => one.rerun === rerun).flatMap(failureLines);
    return listed.length > 0 ? ['', title, ...listed] : [];
  };
  return [
    `${failures.length} of ${counted(tests, 'test')} failed: ${counts.investigate} to look into, and ${counts.rerun} to rerun.`,
    ...(passed_on_retry > 0
      ? [`${counted(passed_on_retry, 'other test')} passed on a retry.`]
      : []),
    ...(shadow ? [`The gate only advises, so nothing is rerun. ${shadow}`] : []),
    ...section('Look into', false),
    ...section('Rerun', true),
  ];
}

function failureLines(failure: TriagedFailure): string[] {
  const { test, project, message, answer, probability, would_act, reason } = failure;
  const chance = probability === null ? '' : `, ${percent(probability)}`;
  const advice = would_act ? ', would rerun' : '';
  const view = answer === null ? `no answer: ${reason}` : `${answer}${chance}${advice}`;
  return [
    `  ${oneLine(`${project ? `[${project}] ` : ''}${test} (${view})`)}`,
    ...(message ? [`    ${oneLine(message)}`] : []),
  ];
}
