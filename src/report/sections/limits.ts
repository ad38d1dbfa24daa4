import type { Summary } from '../../analysis/summary/summary.js';
import { counted } from '../../core/support/format.js';
import { notes, type Section } from '../document.js';

export function limitsSection({ status, dataset, candidates, gate }: Summary): Section {
  const those = (runs: string): string =>
    Object.keys(candidates)
      .filter((name) => candidates[name]!.runs === runs && !candidates[name]!.reads_column)
      .join(', ');
  const limits = [
    `The figures are based on ${counted(dataset.rows.test, 'test row')}. They apply only to similar items, and assume that every label is right.`,
    dataset.groups === null
      ? 'Intervals assume that the rows are independent. If several share a source, they are too narrow.'
      : 'Intervals assume that the groups are independent.',
    'Intervals cover the choice of test rows, and not another prompt, training run or model version.',
    'A pretrained model may have seen a public dataset. Nothing here can detect that.',
    status === 'exploratory'
      ? 'This run was not locked. To confirm a finding, lock a spec and run it on rows not yet looked at.'
      : 'A lock shows that the plan did not change. It cannot rule out an earlier private run.',
    those('local') && `The latency of ${those('local')} holds for the machine that measured it.`,
    those('remote') &&
      `The latency of ${those('remote')} includes the network, and a service can change behind the same name.`,
    those('recorded') &&
      `The answers of ${those('recorded')} were recorded elsewhere, and are taken as given.`,
    gate &&
      "A gate's error bound holds only while new items resemble the rows that set its threshold.",
  ];
  return { title: 'Limits', blocks: notes(limits.flatMap((limit) => limit || [])) };
}
