import { InputError, type Problem } from '../../core/support/errors.js';
import type { IntactRun } from '../../run/open-intact.js';
import { stringsIn } from '../results/strings-in.js';
import type { Bundle } from './build-bundle.js';
import { findDatasetText } from './find-dataset-text.js';
import { ownSecretFinder, shapeFinder } from './find-private.js';
import { passagesOf, type Passage } from './passages.js';

const MOST_SHOWN = 8;

/** Scans every file that is about to be published, and refuses if one holds private text. */
export function refuseLeaks(bundle: Bundle, run: IntactRun): void {
  const { lock, study } = run;
  const withData = bundle.form === 'with-data';
  const problems: Problem[] = [];
  const note = ({ file, line }: Partial<Passage>, what: string | undefined): void => {
    if (what !== undefined) problems.push({ file, line, message: `this would publish ${what}` });
  };

  const specs = [...(lock.earlier ?? []), lock].map(({ resolved }) => resolved);
  const ids = [...(lock.earlier ?? []), lock].flatMap(({ splits }) =>
    Object.values(splits).flatMap((split) => split.ids),
  );
  const prose = specs.map(({ title, disclosures, questions, probes, hypotheses }) => [
    ...[title, disclosures, questions, probes, hypotheses],
  ]);
  const [ownSecret, shape] = [ownSecretFinder(study), shapeFinder([...stringsIn(prose), ...ids])];
  const passages = passagesOf(bundle.files, bundle.log);
  for (const passage of passages) {
    // A report with data shows rows, and a row may hold a stack trace.
    const showsRows = withData && /\.(?:md|html)$/.test(passage.file);
    note(passage, ownSecret(passage.text) ?? (showsRows ? undefined : shape(passage.text)));
  }
  for (const [name, content] of bundle.data) note({ file: name }, ownSecret(content.toString()));

  const secrets = problems.length;
  if (!withData) {
    const { id, state } = lock.resolved.dataset;
    if (bundle.log && id !== undefined && String(state) === id)
      note({ file: 'spec.lock.json' }, `every row's text, since "${id}" is both id and state`);
    const prompts = Object.values(run.record.candidates).map(({ details }) => details.prompt);
    const wording = [...stringsIn([specs, lock.spec, prompts], false), ...ids];
    for (const [passage, row] of findDatasetText(passages, study, wording))
      note(passage, `text of the row "${row}"`);
  }
  if (problems.length === 0) return;

  const more = problems.length - MOST_SHOWN;
  const hints = [
    'The lock, the record and the decisions are hashed, so they cannot be cleaned: fix the cause and run again.',
    ...(problems.length > secrets ? ['If the text may be public, add --with-data.'] : []),
    ...(bundle.log ? ['--summary-only leaves those files out.'] : []),
  ];
  throw new InputError([
    ...problems.slice(0, MOST_SHOWN),
    {
      message: `Nothing was published${more > 0 ? `; there are ${more} more such places` : ''}.`,
      hint: hints.join(' '),
    },
  ]);
}
