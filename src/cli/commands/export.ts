import { actThresholds, IN_SHADOW, NO_VERIFIER, NOT_REVERSIBLE } from '../../core/policy.js';
import { counted, percent } from '../../core/support/format.js';
import { shellWord } from '../../gate/hooks/settings.js';
import { exportGate, type ExportResult } from '../../workflows/export/export-gate.js';
import { compareOptions, type GateFlags } from '../gate-flags.js';
import { printProblems, printResult, withProgress, type Printing } from '../output.js';

interface Flags extends Printing, GateFlags {
  out?: string;
  candidate?: string;
  cascade?: boolean;
  standalone?: boolean;
  uncertified?: boolean;
}

export default async function exportCommand(run: string, flags: Flags): Promise<void> {
  const { out, candidate, cascade, standalone, uncertified } = flags;
  const result = await withProgress((progress) =>
    exportGate(run, {
      ...compareOptions(flags),
      out,
      candidate,
      cascade,
      standalone,
      uncertified,
      progress,
    }),
  );
  printProblems(
    result.warnings.map((message) => ({ message })),
    'warning',
  );
  printResult(flags, result, () => lines(result).join('\n'));
}

function lines(result: ExportResult): string[] {
  const { folder, question, candidate, fallback, evidence } = result;
  return [
    `Exported ${candidate} on "${question}" to ${folder} (${evidence.status}).`,
    ...standing(result),
    ...(fallback === undefined
      ? []
      : [
          `Below the act threshold, ${fallback} answers. Its answers get ask, since no error bound covers them.`,
        ]),
    replaying(result),
    ...howToRun(result),
    ...howToInstall(result),
  ];
}

const TO_DECLARE =
  'To let it act, give the gate in the spec `reversible: true` and a `verifier`. Then run `prereg amend --reason TEXT`, `prereg run` and `prereg export`.';

function standing(result: ExportResult): string[] {
  const { never_acts, shadow, uncertified, policy, evidence } = result;
  const { stopped, harm } = evidence.test;
  const effect = stopped
    ? `On the test rows, a hook stops ${percent(stopped.estimate ?? 0)} of the safe commands, and lets ${percent(harm!.estimate ?? 0)} of the risky ones through.`
    : never_acts === null
      ? acting(result)
      : `It has no act tier: ${never_acts}. Its answers get ask or escalate.`;
  if (uncertified !== undefined)
    return [effect, `It is uncertified, and records that. ${uncertified}`];
  const isUndeclared = never_acts === NOT_REVERSIBLE || never_acts === NO_VERIFIER;
  if (shadow === undefined && !stopped && isUndeclared) return [effect, TO_DECLARE];
  if (shadow === undefined) return [effect, ...evidence.guarantee.notes];
  const canAct = stopped || never_acts === IN_SHADOW || actThresholds(policy).length === 0;
  if (!canAct) return [effect];
  const override =
    stopped || never_acts === IN_SHADOW
      ? ' To let it act all the same, export it with --uncertified.'
      : '';
  return [
    `It runs in shadow: it decides and logs, and ${stopped ? 'a hook stops nothing' : 'has no act tier'}.`,
    shadow + override,
  ];
}

function replaying({ replayed, from_folds }: ExportResult): string {
  if (replayed === 0) return 'It was not tried: export makes no remote call.';
  const rows = counted(replayed, 'test row');
  return from_folds
    ? `This gate was not replayed. A twin that was trained without one fold repeated the run on ${rows}.`
    : `It repeated the run on ${rows}.`;
}

function howToInstall({ evidence, folder, standalone }: ExportResult): string[] {
  if (!evidence.test.stopped) return [];
  const command = standalone
    ? `node ${shellWord(standalone.script)} hook claude-code`
    : `prereg hook claude-code ${shellWord(folder)}`;
  return [
    'To try it as a hook that only logs, print the settings for claude-code or codex:',
    `  ${command} --shadow --log approval.jsonl --settings`,
  ];
}

function howToRun({ folder, standalone }: ExportResult): string[] {
  if (!standalone) return [];
  const { script, packages } = standalone;
  const run = `Run it with: node ${script}`;
  if (packages.length === 0) return [run];
  return [`It needs ${packages.join(' and ')}: run \`npm install\` in ${folder}.`, run];
}

function acting({ policy, point, from_folds, evidence: { test } }: ExportResult): string {
  if (test.dearer)
    return `On the test sessions it cuts the bill by ${percent(test.saving!.estimate ?? 0)}, and ${percent(test.dearer.estimate ?? 0)} of them cost more.`;
  if (policy.shortcut) {
    const [saving, harm] = [test.saving, test.harm].map((one) => percent(one!.estimate ?? 0));
    const risk = `${policy.shortcut.max_risk}${policy.shortcut.per_size ? ' per unit of size' : ''}`;
    const noun = point?.size === undefined ? 'saving' : 'share of text pruned';
    const measured = from_folds
      ? `The folds' models, not this gate, had a ${noun} of ${saving} and a harm of ${harm} on the test rows.`
      : `On the test rows its ${noun} is ${saving}, and its harm ${harm}.`;
    return `It takes the shortcut up to a risk of ${risk}. ${measured}`;
  }
  const from = policy.by_answer ? 'a threshold for each answer' : `a confidence of ${policy.act}`;
  const { estimate: error } = test.selective_error;
  const errs = error === null ? '' : `, with ${percent(error)} of those wrong`;
  const measured = `on ${percent(test.coverage.estimate ?? 0)} of test rows${errs}`;
  return from_folds
    ? `It acts from ${from}. The folds' models, not this gate, acted ${measured}.`
    : `It acts from ${from}: ${measured}.`;
}
