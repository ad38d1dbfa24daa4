import { Masker, truncate } from '../../../core/masking/masker.js';
import { opaqueId } from '../../../core/support/hash.js';
import type { JsonObject } from '../../../core/support/json.js';
import { groupBy, Tally } from '../../../core/support/records.js';
import type { Harvest, HarvestRow } from '../harvest.js';
import { findChanges, type ChangeReports, type ReportPaths } from './find-changes.js';
import { readReport, reportText, type TestCase, type TestFailure } from './read-report.js';

export interface JunitOptions extends Partial<ReportPaths> {
  /** How many reruns must fail before a failure counts as persistent. */
  minReruns?: number;
  /** Replaces the encoding that a report declares, if the report is not UTF-8. */
  encoding?: string;
}

const LIMITS = { message: 500, line: 200, linesAtEachEnd: 10 };

type Run = Map<string, (TestCase & { file: string })[]>;
type Context = Pick<Harvest, 'skipped' | 'masker'> & {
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
  const [skipped, masker, singleChange] = [new Tally(), new Masker(), changes.length === 1];
  const rows: HarvestRow[][] = [];
  for (const change of changes)
    rows.push(await rowsOf(change, { skipped, masker, minReruns, singleChange, encoding }));
  const reports = changes.flatMap(({ base, change, reruns }) => [...base, ...change, ...reruns]);
  return {
    ...ABOUT,
    rows: rows.flat(),
    input: { changes: changes.length, reports: reports.length, min_reruns: minReruns },
    skipped,
    masker,
    warnings: singleChange
      ? ['the rows come from one change, so results may not hold for other changes']
      : [],
  };
}

async function rowsOf(reports: ChangeReports, context: Context): Promise<HarvestRow[]> {
  const { skipped, masker } = context;
  if (reports.change.length === 0) return skipped.add('folder: no report of the change') ?? [];
  const base = await readRun(reports.base, context);
  const change = await readRun(reports.change, context);
  const reruns = await readRun(reports.reruns, context);
  const name = masker.key(reports.name);

  const suites = new Set(
    [...change.values()].flat().flatMap((one) => (one.first ? one.suite : [])),
  );
  // Splitting needs several groups, so one change is grouped by suite, and one suite by test.
  const groupOf = ({ suite, test }: TestCase): string =>
    context.singleChange ? masker.key((suites.size > 1 && suite) || test) : name;

  return [...change].flatMap(([test, cases]) => {
    const failed = cases.find((one) => one.first);
    if (!failed && cases.some((one) => one.failures > 0))
      return skipped.add('failure: it passed a retry, and its failure has no text') ?? [];
    if (!failed) return [];
    const [before, after] = [base.get(test) ?? [], reruns.get(test) ?? []];
    if (cases.length > 1 || twiceInAFile(before) || twiceInAFile(after))
      return skipped.add('failure: several tests have its name') ?? [];
    const retries = { passes: failed.passes, failures: failed.failures - 1 };
    const finding = labelFailure(total(before), total([retries, ...after]), context.minReruns);
    if ('unknown' in finding) return skipped.add(`failure: ${finding.unknown}`) ?? [];
    return {
      id: opaqueId(`${name}:${test}`),
      group: groupOf(failed),
      state: stateOf(test, failed.first!, masker),
      label: finding.label,
      created_at: failed.time,
    };
  });
}

async function readRun(files: readonly string[], { skipped, encoding }: Context): Promise<Run> {
  const cases = [];
  for (const file of files) {
    const report = readReport(await reportText(file, encoding), file);
    if (report) cases.push(report.map((one) => ({ ...one, file })));
    else skipped.add('file: not a JUnit report');
  }
  return groupBy(cases.flat(), (one) => one.test);
}

/** A name in several files is one test that ran again. Twice in one file, it may be two tests. */
function twiceInAFile(cases: readonly { file: string }[]): boolean {
  return new Set(cases.map(({ file }) => file)).size < cases.length;
}

function total(attempts: readonly Attempts[]): Attempts {
  return {
    passes: attempts.reduce((sum, one) => sum + one.passes, 0),
    failures: attempts.reduce((sum, one) => sum + one.failures, 0),
  };
}

function stateOf(test: string, failure: TestFailure, masker: Masker): JsonObject {
  const stack = masker
    .text(failure.trace)
    .split('\n')
    .map((line) => truncate(line.trim(), LIMITS.line))
    .filter(Boolean);
  // Java names the cause at the top of a trace, and Python at the bottom.
  const surplus = stack.length - 2 * LIMITS.linesAtEachEnd;
  if (surplus > 1) stack.splice(LIMITS.linesAtEachEnd, surplus, '…');
  return {
    test: masker.text(test),
    exception: truncate(masker.text(failure.exception), LIMITS.line),
    message: truncate(masker.text(failure.message), LIMITS.message),
    stack,
  };
}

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
  rule: 'A failure on the change is flaky if a rerun on that change passed. If every rerun failed, it is mine where the test passed on the base, and pre-existing where it failed there. Other failures are skipped.',
  limits: [
    'A flaky test that happens to fail every rerun is labelled mine or pre-existing. More reruns make that rarer.',
    'A change that makes a test flaky is labelled flaky, and one that breaks a failing test in a new way is labelled pre-existing.',
    'Tests that the change adds or renames, and files that it keeps from loading, have no base result, so their persistent failures are skipped.',
    'A test recurs across changes, so a model can learn its name. That does not carry over to new tests.',
  ],
} satisfies Partial<Harvest>;

export interface Attempts {
  passes: number;
  failures: number;
}

export type Finding = { label: 'mine' | 'flaky' | 'pre-existing' } | { unknown: string };

/** Labels a failure on a change. `reruns` are the later attempts on that same change. */
function labelFailure(base: Attempts, reruns: Attempts, minReruns: number): Finding {
  if (reruns.passes > 0) return { label: 'flaky' };
  if (reruns.failures === 0) return { unknown: 'it was not rerun' };
  if (reruns.failures < minReruns) return { unknown: `it had under ${minReruns} reruns` };
  if (base.passes > 0 && base.failures > 0)
    return { unknown: 'it both passed and failed on the base' };
  if (base.failures > 0) return { label: 'pre-existing' };
  // A new test cannot be distinguished from a renamed one, or from one that the base run never reached.
  return base.passes > 0 ? { label: 'mine' } : { unknown: 'it did not run on the base' };
}
