import type { Dataset, Item } from '../../core/item.js';
import type { Problem } from '../../core/support/errors.js';
import { count, counted } from '../../core/support/format.js';
import type { Finding, IdPair, Leakage, Overlap } from './find-leakage.js';
import { stateKey } from './state-keys.js';

const SHOWN = 3;

/** One warning for each finding. None is an error, because production data also has duplicates. */
export function leakageWarnings(leakage: Leakage): Problem[] {
  const warning = (key: string[], message: string, hint: string): Problem => ({
    path: ['dataset', ...key],
    message,
    hint,
    warning: true,
  });
  const rows = (found: Overlap): string =>
    `${counted(found.count, `${found.split} row`)} ${found.count === 1 ? 'has' : 'have'}`;
  return [
    ...leakage.label_in_state.map((found) =>
      warning(
        ['state'],
        `the state's "${found.field}" seems to hold the label of "${found.question}", in ${counted(found.count, 'test row')} (${some(found)})`,
        'Candidates could read the answer there. Take it out of the state.',
      ),
    ),
    ...leakage.duplicates.map((found) =>
      warning(
        [],
        `${rows(found)} the same state as a ${found.also_in} row, case and spacing aside (${some(found, '=')})`,
        'What is fitted on a row does better on its copy. Remove the copies, unless real traffic repeats as often.',
      ),
    ),
    ...leakage.near_duplicates.map((found) =>
      warning(
        [],
        `${rows(found)} nearly the same state as a ${found.also_in} row (${some(found, '~')})`,
        'If such rows come from one source or template, split by it with `group:`.',
      ),
    ),
    ...leakage.crossing_groups.map((found) =>
      warning(
        ['group'],
        `${counted(found.count, 'group')} ${found.count === 1 ? 'is' : 'are'} in both ${found.split} and ${found.also_in} (${some(found)})`,
        'Figures may not carry over to new groups. `file:` with `split:` keeps each group in one split.',
      ),
    ),
    ...leakage.conflicting_labels.map((found) =>
      warning(
        [],
        `${counted(found.count, 'state')} ${found.count === 1 ? 'has' : 'have'} more than one label for "${found.question}" (${some(found, 'and')})`,
        'One answer cannot be right for both. Fix the labels, or add to the state what tells the rows apart.',
      ),
    ),
  ];
}

function some({ count: all, examples }: Finding<string | IdPair>, link = ''): string {
  const shown = examples.slice(0, SHOWN).map((example) => [example].flat().join(` ${link} `));
  return [...shown, ...(all > SHOWN ? ['…'] : [])].join(', ');
}

/** A short form of the leakage report, for a run's summary. */
export function seenRowsWarning({ train, calibration, test }: Dataset): string[] {
  const keyOf = ({ state }: Item): string => stateKey(state);
  const overlap = (rows: Item[], split: string, others: Item[], effect: string): string[] => {
    const keys = rows.map(keyOf);
    const unseen = new Set(keys);
    if (rows.length > 0) for (const item of others) unseen.delete(keyOf(item));
    const seen = keys.filter((key) => key !== '' && !unseen.has(key)).length;
    if (seen === 0) return [];
    return [
      `${count(seen)} of ${counted(rows.length, `${split} row`)} ${seen === 1 ? 'is' : 'are'} also in ${effect}.`,
    ];
  };
  return [
    ...overlap(
      test,
      'test',
      [...train, ...calibration],
      'train or calibration, which can flatter what was fitted there',
    ),
    ...overlap(
      calibration,
      'calibration',
      train,
      'train, which can make a temperature or a threshold overconfident',
    ),
  ];
}
