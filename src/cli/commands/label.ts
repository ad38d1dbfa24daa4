import { InputError } from '../../core/support/errors.js';
import { count, counted, oneLine } from '../../core/support/format.js';
import { listSome } from '../../core/support/suggest.js';
import {
  labelSpec,
  type LabelOptions,
  type LabelResult,
} from '../../workflows/label/label-spec.js';
import { findSpec } from '../find-spec.js';
import { interruptible } from '../interruptible.js';
import { printProblems, printResult, type Printing } from '../output.js';
import { progressView } from '../progress-view.js';

export default async function label(
  named: string | undefined,
  flags: Printing & LabelOptions,
): Promise<void> {
  const spec = named ?? findSpec({ locked: false });
  if ((flags.fromModel ?? flags.encoding) !== undefined && flags.import === undefined)
    throw new InputError('--from-model and --encoding are for --import');
  if ((flags.maxCost ?? flags.keepGoing) !== undefined && flags.by === undefined)
    throw new InputError('--max-cost and --keep-going are for --by');
  const inTerminal = process.stdin.isTTY && process.stderr.isTTY;
  if (flags.take !== undefined && flags.sheet === undefined && !inTerminal)
    throw new InputError({
      message: 'labelling with keys needs a terminal',
      hint: 'Add --sheet FILE to label in a spreadsheet.',
    });

  const view = progressView(process.stderr);
  const ask: LabelOptions['ask'] = async (pool, rows) => {
    view.close();
    await (await import('../labeller/ask-in-terminal.js')).askInTerminal(pool, rows);
  };
  const options = { ...flags, progress: view.update, notify: view.note };
  // Without --take, --json only reports the counts.
  const asks = inTerminal && (flags.take !== undefined || !flags.json);
  const result = await (
    flags.by === undefined
      ? labelSpec(spec, { ...options, ask: asks ? ask : undefined })
      : interruptible((signal) => labelSpec(spec, { ...options, signal }))
  ).finally(view.close);
  printProblems(result.warnings, 'warning');
  printResult(flags, result, () => described(spec, result));
}

function described(spec: string, result: LabelResult): string {
  const { log, sheet, added, splits } = result;
  const lines = Object.entries(splits).map(
    ([split, { labelled, model_labelled, pending, skipped, unlabelled }]) => {
      const others = Object.entries({
        'model-labelled': model_labelled,
        waiting: pending,
        skipped,
        'not picked': unlabelled,
      })
        .filter(([, rows]) => rows > 0)
        .map(([status, rows]) => `, ${count(rows)} ${status}`);
      return `  ${split.padEnd(12)}${count(labelled)} labelled${others.join('')}`;
    },
  );
  const opening = sheet
    ? [
        `Wrote ${counted(sheet.rows, 'row')} to ${sheet.path}.`,
        ...Object.entries(sheet.options).flatMap(([column, options]) => [
          oneLine(`The question for "${column}": ${sheet.instructions[column]}`),
          oneLine(`Fill in "${column}" with one of: ${listSome(options, 100)}.`),
        ]),
      ]
    : [
        added > 0
          ? `Saved the labels of ${counted(added, 'row')} in ${log}.`
          : 'No labels were added.',
      ];
  return [...opening, ...lines, `Next: ${nextStep(spec, result)}`].join('\n');
}

function nextStep(spec: string, { sheet, splits, locked }: LabelResult): string {
  const tallies = Object.values(splits);
  if (sheet) return `prereg label ${spec} --import ${sheet.path}`;
  if (tallies.some(({ pending }) => pending > 0))
    return `prereg label ${spec}, to label the waiting rows`;
  if (tallies.some(({ labelled, model_labelled }) => labelled + model_labelled === 0))
    return `prereg label ${spec} --take 200`;
  return locked
    ? `prereg amend ${spec} --reason "…", because the lock does not hold new labels`
    : `prereg check ${spec}`;
}
