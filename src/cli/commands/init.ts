import { statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../core/support/errors.js';
import { count } from '../../core/support/format.js';
import { initStudy } from '../../workflows/init/init-study.js';
import type { TableOptions, TableResult } from '../../workflows/init/init-table.js';
import { printResult, type Printing } from '../output.js';

export default async function init(
  source = 'tickets',
  flags: Printing & TableOptions & { spec?: string; shards?: number },
): Promise<void> {
  if (source === 'ci') return (await import('./init-ci.js')).default(flags);
  if ((flags.spec ?? flags.shards) !== undefined)
    throw new InputError('--spec and --shards are for `prereg init ci`');
  if (/[./\\]/.test(source) || statSync(source, { throwIfNoEntry: false })?.isFile()) {
    const { initTable } = await import('../../workflows/init/init-table.js');
    const result = await initTable(source, flags);
    return printResult(flags, result, () => described(result));
  }
  if ((flags.state ?? flags.label ?? flags.encoding) !== undefined)
    throw new InputError('--state, --label and --encoding are for `prereg init TABLE`');
  const files = await initStudy(source, flags.dir);
  const spec = join(flags.dir, 'spec.yaml');
  printResult(flags, { spec, files }, () =>
    [
      `Wrote ${files.join(', ')}.`,
      `${files.some((file) => /\.(?:csv|jsonl)$/.test(file)) ? 'The rows are model-written samples.' : 'It uses a public dataset.'} For your own: prereg init TABLE`,
      `Next: prereg check ${spec}`,
    ].join('\n'),
  );
}

function described(result: TableResult): string {
  const { spec, state, label, labels, id, time, group, rows, folds, encoder, notes } = result;
  const splits = Object.entries(rows).flatMap(([name, size]) =>
    size > 0 ? `${count(size)} ${name}` : [],
  );
  const facts = {
    text: state.join(', '),
    label: `${label} (${labels} options)`,
    id,
    time,
    group,
    rows: `${splits.join(', ')}${folds ? `, in ${folds} folds` : ''}`,
    encoder: encoder === 'multilingual' ? `${encoder}, since the text is not English` : encoder,
  };
  return [
    `Wrote ${spec}.`,
    ...Object.entries(facts).flatMap(([key, text]) => (text ? `  ${key.padEnd(9)}${text}` : [])),
    ...notes,
    `Read its rules, then: prereg lock ${spec}`,
  ]
    .map((line) => line.replace(/\p{Cc}/gu, ' '))
    .join('\n');
}
