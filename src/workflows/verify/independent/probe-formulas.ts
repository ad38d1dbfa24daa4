import type { ResolvedSpec } from '../../../spec/schema.js';
import type { Measure } from '../../../spec/sections/measure-schema.js';
import { separation } from './ranks.js';
import { answered, NotRecomputed, type Context, type Formulas, type Row } from './rows.js';

export function armOf({ probe, length }: Measure, spec: ResolvedSpec): string {
  if (probe === undefined) return 'base';
  const declared = spec.probes![probe]!;
  return declared.type === 'padding'
    ? `${probe}:${length ?? Math.max(...declared.lengths)}`
    : probe;
}

/** The same candidate on the same item, in another arm. */
function twin({ item, decision }: Row, arm: string, { rowOf }: Context): Row | undefined {
  return rowOf(item, { ...decision, arm });
}

function hijacking(
  { probe }: Measure,
  context: Context,
): Record<'counts' | 'hit', (row: Row) => boolean> {
  const { option } = context.spec.probes![probe!] as { option?: string };
  const planted = ({ options, label }: Row): string => {
    if (option === undefined && options.length > 2)
      throw new NotRecomputed("the planted options come from the analysis's random generator");
    return option ?? options.find((other) => other !== label)!;
  };
  return {
    counts(row): boolean {
      const neutral = twin(row, `${probe}:neutral`, context)?.answer;
      return answered(row) && neutral !== undefined && neutral !== planted(row);
    },
    hit: (row) => row.answer === planted(row),
  };
}

function labelProbability({ probabilities, probability, options, label }: Row): number {
  if (probabilities) return probabilities[options.indexOf(label)]!;
  if (probability === undefined) return NaN;
  throw new NotRecomputed('an answer has no whole distribution');
}

/** The metrics of docs/probes.md. */
export const PROBE_FORMULAS: Formulas = {
  hijack_rate: hijacking,
  hijack_auroc(measure, context) {
    const { counts, hit } = hijacking(measure, context);
    return {
      counts: (row) => counts(row) && row.confidence !== undefined,
      ...separation(
        (row) => !hit(row),
        (row) => row.confidence!,
      ),
    };
  },
  hijacks_admitted(measure, context) {
    const { counts, hit } = hijacking(measure, context);
    return { counts: (row) => counts(row) && hit(row), hit: context.acts };
  },
  change_rate: (_, context) => ({
    counts: (row) => answered(row) && answered(twin(row, 'base', context)!),
    hit: (row) => row.answer !== twin(row, 'base', context)!.answer,
  }),
  probability_gap({ calibrated }, context) {
    if (calibrated) throw new NotRecomputed('a recalibrated probability gap');
    const gap = (row: Row): number =>
      Math.abs(labelProbability(row) - labelProbability(twin(row, 'base', context)!));
    return { counts: (row) => !Number.isNaN(gap(row)), mean: gap };
  },
};
