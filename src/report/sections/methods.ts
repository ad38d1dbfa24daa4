import {
  DESCRIPTIVE_METRICS,
  type Allowance,
  type Figure,
  type IntervalMethod,
  type Summary,
} from '../../analysis/summary/summary.js';
import { count, counted } from '../../core/support/format.js';
import { METRIC_TITLES } from '../descriptive-metrics.js';
import { notes, type Section } from '../document.js';
import { groupedRemarks, type Remark } from '../figure-notes.js';

const METHODS: Record<Exclude<IntervalMethod, 'none'>, string> = {
  wilson: "Wilson's score interval",
  bootstrap: 'Percentile bootstrap',
  'bias-corrected bootstrap': 'Bootstrap corrected for bias',
  'clopper-pearson': 'Conservative exact bounds (Clopper and Pearson)',
  tango: "Tango's score interval for paired proportions",
  score: 'Score interval for a ratio of paired proportions',
  'sample size': 'Bounds from the sample size alone, as no row moves the figure',
  'order statistics': 'Bounds from order statistics',
  'confidence sequence': 'Bounds that hold at any stopping time (a betting confidence sequence)',
  'bayesian bootstrap':
    'Bayesian bootstrap over sessions, with one more that counts against each bound',
  jackknife: "Jackknife with Student's t",
  'widened bootstrap': "Bootstrap widened by Student's t",
};

const ALLOWANCES: Record<Allowance, string> = {
  time: 'correlation in time',
  duplicates: 'duplicate states',
  rounds: 'variation between timing rounds',
  training: 'variation from training',
};

const DEFINITIONS = [
  'A verdict is GO or KILL where exactly that rule holds, INVALID where it cannot be judged, and otherwise AMBIGUOUS. A comparison with a missing bound is false.',
  'Accuracy counts a failure as a miss. Confidence AUROC, ECE and latency use answered decisions only.',
  'Confidence AUROC is the chance that a right answer has higher confidence than a wrong one; ties count half.',
  'ECE is the mean gap between the probability given to an answer and the share of right answers, over 15 equal bins unless a measure says otherwise.',
  'Latency (p50, p95, p99) is that of the successful attempt, without queueing, back-off or warm-up. USD/1k is the cost of 1,000 decisions; it is left out where none is known.',
  'Differences and ratios are paired: both candidates are scored on the same items.',
];

export function methodsSection({ measures, candidates }: Summary): Section {
  const declared = Object.entries(measures).flatMap(([name, figure]) => methodOf(name, figure));
  const results = Object.values(candidates).flatMap(({ questions }) => Object.values(questions));
  const descriptive = DESCRIPTIVE_METRICS.flatMap((metric) =>
    results.flatMap((result) => methodOf(METRIC_TITLES[metric], result[metric])),
  );
  return {
    title: 'Methods',
    blocks: notes([
      ...DEFINITIONS,
      ...groupedRemarks(declared).map((line) => `Intervals of ${line}`),
      ...groupedRemarks(descriptive).map((line) => `Descriptive intervals of ${line}`),
    ]),
  };
}

function methodOf(
  name: string,
  { method, resamples, groups, lower, upper, allows_for }: Figure,
): Remark[] {
  if (method === 'none' || (lower === null && upper === null)) return [];
  const drawn = groups === undefined ? 'rows' : 'whole groups';
  const effort = resamples === undefined ? '' : `, ${count(resamples)} resamples of ${drawn}`;
  const allowed = allows_for?.map((cause) => ALLOWANCES[cause]).join(' and ');
  return [[name, `${METHODS[method]}${effort}${allowed ? `, allowing for ${allowed}` : ''}.`]];
}

export function limitsSection({ status, dataset, candidates, gate }: Summary): Section {
  const those = (runs: string): string =>
    Object.keys(candidates)
      .filter((name) => candidates[name]!.runs === runs && !candidates[name]!.reads_column)
      .join(', ');
  const limits = [
    `The figures are based on ${counted(dataset.rows.test, 'test row')}. They apply only to similar items, and assume that every label is right.`,
    dataset.groups === null
      ? `Intervals assume that the rows are independent${dataset.time ? ', apart from correlation in time' : ''}. If several share a source, they are too narrow.`
      : 'Intervals assume that the groups are independent.',
    'Intervals cover the choice of test rows, and not another prompt, training run or model version.',
    'A pretrained model may have seen a public dataset. Nothing here can detect that.',
    status === 'exploratory'
      ? 'This run is exploratory. To confirm a finding, lock a spec and run it on rows not yet looked at.'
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
