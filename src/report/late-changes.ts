import { metricOf } from '../analysis/metrics/table.js';
import type { AmendmentSummary } from '../analysis/summary/figure.js';
import type { Summary } from '../analysis/summary/summary.js';
import { groupBy } from '../core/support/records.js';
import { listed } from './document.js';

/** Keys of a spec that no verdict depends on. */
const HARMLESS = ['title', 'disclosures', 'plan', 'max_cost'];

type Edit = AmendmentSummary['edits'][number];

const SUBJECTS: Record<string, string> = {
  dataset: 'the data',
  questions: 'a question',
  checks: 'a validity check',
  intervals: 'the setting of the intervals',
  correction: 'the correction for multiple comparisons',
  point: 'the decision point',
  methods: 'the statistical methods',
};

/** What a reader must know beside a verdict: late changes that affect it, and other runs' verdicts. */
export function lateChanges(summary: Summary, name: string): string[] {
  const adds = ({ edits }: AmendmentSummary): boolean => edits.some(isOf(name, 'added'));
  const changed = [...groupBy(lateAmendments(summary), when)].flatMap(([time, amendments]) => {
    const edits = amendments.flatMap((amendment) => (adds(amendment) ? [] : amendment.edits));
    const subjects = new Set(edits.flatMap((edit) => subjectOf(summary, name, edit) ?? []));
    // Such an amendment reports a change that the spec does not show, and only its reason says which.
    const disclosing = amendments.filter(({ edits }) =>
      edits.every(({ path }) => path[0] === 'disclosures'),
    );
    return [
      ...disclosing.map(({ reason }) => `Amended ${time}: ${reason.replace(/\.?$/, '.')}`),
      ...(amendments.some(adds) ? [`Added ${time}, so it is not pre-registered.`] : []),
      ...(subjects.size > 0 ? [`Changed ${time}: ${listed([...subjects])}.`] : []),
    ];
  });
  const original = underOriginalRules(summary, name);
  const recorded = summary.recorded?.verdicts[name];
  const wasOther = recorded !== undefined && recorded !== summary.hypotheses[name]!.verdict;
  return [
    ...(wasOther ? [`The run recorded ${recorded}, by an earlier version's methods.`] : []),
    ...changed,
    ...otherRuns(summary, name),
    ...(original ? [`Under the original rules it is ${original}.`] : []),
  ];
}

/** A sentence for each hypothesis that an amendment removed once results could be seen. */
export function removedHypotheses(summary: Summary): string[] {
  const known = [
    ...Object.keys(summary.original?.hypotheses ?? {}),
    ...(summary.history?.runs ?? []).flatMap(({ verdicts = {} }) => Object.keys(verdicts)),
  ];
  return [...new Set(known)]
    .filter((name) => !Object.hasOwn(summary.hypotheses, name))
    .flatMap((name) => {
      const amendment = lateAmendments(summary).find(({ edits }) =>
        edits.some(isOf(name, 'removed')),
      );
      if (!amendment) return [];
      return [[`${name} was removed ${when(amendment)}.`, ...otherRuns(summary, name)].join(' ')];
    });
}

/** The verdict that the first lock's rules give on this run's decisions, if it is another one. */
export function underOriginalRules(
  { original, hypotheses }: Summary,
  name: string,
): string | undefined {
  const verdict = original?.hypotheses[name]?.verdict;
  return verdict === hypotheses[name]?.verdict ? undefined : verdict;
}

function lateAmendments({ amendments = [] }: Summary): AmendmentSummary[] {
  return amendments.filter(({ results_seen, runs_before }) => results_seen || runs_before > 0);
}

function when({ results_seen }: AmendmentSummary): string {
  return results_seen ? 'after results were seen' : 'after a run had begun';
}

/** Tests whether an edit added or removed a whole hypothesis. */
const isOf =
  (name: string, code: Edit['code']) =>
  ({ code: its, path: [section, key = name, rest] }: Edit): boolean =>
    its === code && section === 'hypotheses' && key === name && rest === undefined;

/** Names what a change altered, if the hypothesis depends on it. An unknown change counts. */
function subjectOf(summary: Summary, name: string, { path }: Edit): string | undefined {
  const [section = '', key, setting] = path;
  const used = [summary.hypotheses[name]!, ...summary.checks].flatMap(({ measures }) => measures);
  const definitions = used.map((measure) => summary.measures[measure]!.definition);
  const usesGate = definitions.some((it) => metricOf(it).gated || metricOf(it).points);
  switch (section) {
    case 'hypotheses':
      if (key !== name) return undefined;
      return setting === 'claim' ? 'its claim' : 'its rule';
    case 'measures':
      return key !== undefined && used.includes(key) ? `the measure ${key}` : undefined;
    case 'candidates': {
      // A candidate with a list of `shots` gives several candidates, which are named after it.
      const sizes = Object.values(summary.learning_curves?.[key!]?.questions ?? {})[0]?.points;
      const names = [key, ...(sizes ?? []).map(({ candidate }) => candidate)];
      const measured = definitions.flatMap(({ of, minus, over, fallback }) =>
        [of, minus, over, fallback].filter((it) => it !== undefined),
      );
      return measured.some((it) => names.includes(it)) ? `the candidate ${key}` : undefined;
    }
    case 'probes':
      return definitions.some(({ probe }) => probe && (key === undefined || probe === key))
        ? 'its probe'
        : undefined;
    case 'gate':
      return usesGate ? 'the gate' : undefined;
    case 'calibration':
      return usesGate || definitions.some((it) => it.calibrated) ? 'the recalibration' : undefined;
    default:
      return HARMLESS.includes(section) ? undefined : (SUBJECTS[section] ?? `the ${section}`);
  }
}

function otherRuns({ history, hypotheses }: Summary, name: string): string[] {
  const differing = (history?.runs ?? [])
    .map(({ verdicts = {}, status, on }, at) => ({
      verdict:
        on !== 'dev' && at + 1 !== history!.number && Object.hasOwn(verdicts, name)
          ? verdicts[name]
          : undefined,
      run: `${status === 'exploratory' ? 'exploratory ' : ''}run ${at + 1}`,
    }))
    .filter(({ verdict }) => verdict !== undefined && verdict !== hypotheses[name]?.verdict);
  return [...groupBy(differing, ({ verdict }) => verdict)].map(
    ([verdict, runs]) => `It was ${verdict} in ${listed(runs.map(({ run }) => run))}.`,
  );
}
