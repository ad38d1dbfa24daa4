import { harmEvidence } from '../../analysis/gate/harm-evidence.js';
import type { Problem } from '../../core/support/errors.js';
import { count, counted, percent } from '../../core/support/format.js';
import type { LoadedStudy } from '../../run/loaded-study.js';

/** Warns if no candidate can be certified for `max_harm` on these rows, even one that does no harm. */
export function harmWarnings({ spec, items }: Pick<LoadedStudy, 'spec' | 'items'>): Problem[] {
  const split = items.calibration.length > 0 ? 'calibration' : 'test';
  const evidence = spec.gate && harmEvidence(spec, spec.gate, items[split]);
  if (!evidence || evidence.mostIndependent >= evidence.needed) return [];
  const { harmful, groups, mostIndependent, needed } = evidence;
  const inGroups = spec.dataset.group === undefined ? '' : ` in ${counted(groups, 'group')}`;
  const worth =
    groups < harmful
      ? `, worth at most ${counted(Math.floor(mostIndependent), 'independent row')}`
      : '';
  const remedies = [
    spec.dataset.group === undefined ? 'Add rows' : 'Add rows from more groups',
    ...(split === 'calibration' ? ['give calibration a larger share'] : []),
    'or loosen max_harm',
  ];
  return [
    {
      path: ['gate', 'max_harm'],
      message: `max_harm cannot be certified, even for a candidate that does no harm: the ${split} rows hold ${counted(harmful, 'harmful row')}${inGroups}${worth}, and a limit of ${percent(spec.gate!.max_harm!)} needs ${count(needed)} independent ones`,
      hint: `${remedies.join(', ')}. A row is harmful if it must not take the shortcut.`,
      warning: true,
    },
  ];
}
