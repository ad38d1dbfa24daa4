import { Masker } from '../../../core/masking/masker.js';
import { collecting, InputError, type Problem } from '../../../core/support/errors.js';
import { counted } from '../../../core/support/format.js';
import { opaqueId } from '../../../core/support/hash.js';
import { groupBy, Tally } from '../../../core/support/records.js';
import type { Harvest, HarvestRow } from '../harvest.js';
import { failedTests, type FailedTest } from './failure-state.js';
import { findChanges, type ChangeReports, type ReportPaths } from './find-changes.js';
import { readRun, type TestCase } from './read-report.js';

export interface JunitOptions extends Partial<ReportPaths> {
  /** How many reruns must fail before a failure counts as persistent. */
  minReruns?: number;
  /** Replaces the encoding that a report declares, if the report is not UTF-8. */
  encoding?: string;
}

type Run = Awaited<ReturnType<typeof readRun>>;
type Context = Pick<Harvest, 'skipped' | 'masker'> & {
  /** Why rows have no label. */
  unlabelled: Tally;
  minReruns: number;
  singleChange: boolean;
  encoding?: string;
};

/** Makes a row for each test that failed on a change, labelled mine, flaky or pre-existing. */
export async function harvestJunit(
  folder: string | undefined,
  options: JunitOptions = {},
): Promise<Harvest> {
  const { minReruns = 1, encoding } = options;
  const changes = await findChanges(folder, options);
  const [skipped, unlabelled, masker] = [new Tally(), new Tally(), new Masker()];
  const singleChange = changes.length === 1;
  const context = { skipped, unlabelled, masker, minReruns, singleChange, encoding };
  const unread: Problem[] = [];
  const rows: HarvestRow[][] = [];
  for (const change of changes) {
    // Without one of its reports a change's labels could be wrong, so it is left out whole.
    const own = await collecting(unread, () => rowsOf(change, context));
    if (own === undefined && singleChange) throw new InputError(unread);
    rows.push(own ?? skipped.add('change: a report cannot be read') ?? []);
  }
  const reports = changes.flatMap(({ base, change, reruns }) => [...base, ...change, ...reruns]);
  return {
    ...ABOUT,
    rows: rows.flat(),
    input: { changes: changes.length, reports: reports.length, min_reruns: minReruns },
    unread,
    skipped,
    masker,
    warnings: [
      ...(singleChange
        ? ['the rows come from one change, so results may not hold for other changes']
        : []),
      ...Object.entries(unlabelled.toRecord()).map(
        ([why, times]) => `no label for ${counted(times, 'failure')}: ${why}`,
      ),
    ],
  };
}

async function rowsOf(reports: ChangeReports, context: Context): Promise<HarvestRow[]> {
  const { skipped, masker, encoding } = context;
  if (reports.change.length === 0) return skipped.add('folder: no report of the change') ?? [];
  const read = (files: string[]): Promise<Run> =>
    readRun(files, encoding, () => skipped.add('file: not a JUnit report'));
  const base = groupBy(await read(reports.base), ({ test }) => test);
  const reruns = groupBy(await read(reports.reruns), ({ test }) => test);
  const failures = failedTests(await read(reports.change), masker);
  const name = masker.key(reports.name);

  const suites = new Set(failures.map(({ suite }) => suite));
  // Splitting needs several groups, so one change is grouped by suite, and one suite by test.
  const groupOf = ({ suite, test }: FailedTest): string =>
    context.singleChange ? masker.key((suites.size > 1 && suite) || test) : name;

  return failures.flatMap((failed) => {
    const { test, project, state } = failed;
    if (!failed.first)
      return skipped.add('failure: it passed a retry, and its failure has no text') ?? [];
    const [before, after] = [sameTest(base.get(test), failed), sameTest(reruns.get(test), failed)];
    if (failed.isAmbiguous || twiceInAFile(before) || twiceInAFile(after))
      return skipped.add('failure: several tests have its name') ?? [];
    const retries = { passes: failed.passes, failures: failed.failures - 1 };
    // A test is new only if the base ran, and has no test of that name in any project.
    const isKnown = before.length > 0 || (base.size > 0 && !base.has(test));
    const finding = labelFailure(
      isKnown ? total(before) : undefined,
      total([retries, ...after]),
      context.minReruns,
    );
    return {
      id: opaqueId(`${name}:${test}${project === undefined ? '' : `:${project}`}`),
      group: groupOf(failed),
      state,
      label: 'label' in finding ? finding.label : (context.unlabelled.add(finding.unknown) ?? null),
      created_at: failed.time,
    };
  });
}

/** `hostname` is mostly a machine, which differs between runs. It counts only where it is a project. */
function sameTest(sameName: Run = [], { project, host }: FailedTest): Run {
  const hasProjects = project !== undefined || twiceInAFile(sameName);
  return sameName.filter((one) => !hasProjects || one.host === host);
}

/** A name in several files is one test that ran again. Twice in one file, it may be two tests. */
function twiceInAFile(cases: Run): boolean {
  return new Set(cases.map(({ file }) => file)).size < cases.length;
}

type Attempts = Pick<TestCase, 'passes' | 'failures'>;

function total(attempts: readonly Attempts[]): Attempts {
  return {
    passes: attempts.reduce((sum, one) => sum + one.passes, 0),
    failures: attempts.reduce((sum, one) => sum + one.failures, 0),
  };
}

/** Labels a failure on a change. `reruns` are the later attempts on that same change. */
function labelFailure(
  base: Attempts | undefined,
  reruns: Attempts,
  minReruns: number,
): { label: 'mine' | 'flaky' | 'pre-existing' } | { unknown: string } {
  if (reruns.passes > 0) return { label: 'flaky' };
  if (base && base.failures > 0 && base.passes === 0) return { label: 'pre-existing' };
  if (reruns.failures === 0) return { unknown: 'it was not rerun' };
  if (reruns.failures < minReruns) return { unknown: `it had under ${minReruns} reruns` };
  if (base === undefined) return { unknown: 'its result on the base is not known' };
  return base.failures > 0
    ? { unknown: 'it both passed and failed on the base' }
    : { label: 'mine' };
}

const SPEC = `point: { type: test-triage, shortcut: flaky }

candidates:
  floor: { kind: majority }
  words: { kind: lexical, tokens: code }

measures:
  rerun: { metric: shortcut_share, of: words }
  missed: { metric: real_waved_through, of: words }

# These cutoffs are examples. Set your own before you lock.
hypotheses:
  H1:
    claim: The gate sends over a tenth of all failures to a rerun, and under a fifth of the real ones.
    go: rerun.lower > 0.1 and missed.upper < 0.2
    kill: rerun.upper < 0.1 or missed.lower > 0.2

gate:
  candidates: [words]
  max_harm: 0.1 # the share of real failures that may be taken for flaky
  reversible: true
  verifier: The test is run again, and must pass before the merge.
`;

const ABOUT = {
  source: 'junit',
  title: 'Can a cheap model tell why a test failed?',
  question: {
    name: 'cause',
    type: 'choice',
    instructions: 'Why did this test fail?',
    options: {
      mine: 'The change broke it',
      flaky: 'It would pass if it were run again',
      'pre-existing': 'It already failed before the change',
    },
  },
  spec: SPEC,
  rule: 'A failure on the change is flaky if a rerun on that change passed. Otherwise it is pre-existing if the test failed on the base, and mine if every rerun failed and the test passed on the base or is new. Other failures have no label.',
  limits: [
    'A flaky test that happens to fail every rerun, or on the base with no rerun, is labelled mine or pre-existing. More reruns make that rarer.',
    'A change that makes a test flaky is labelled flaky, and one that breaks a failing test in a new way is labelled pre-existing.',
    'A renamed test counts as new, so a failure that it already had is labelled mine.',
    'If only the failures that looked flaky were rerun, the labelled rows hold too few real ones.',
    'A test recurs across changes, so a model can learn its name. That does not carry over to new tests.',
  ],
} satisfies Partial<Harvest>;
