import { ACT } from '../../core/policy.js';
import { itemNumber } from '../../data/cell-number.js';
import {
  SHORTCUT_POINTS,
  shortcutsOf,
  type PointOf,
  type PointType,
} from '../../spec/sections/point-schema.js';
import { contrastStatistic } from '../../stats/contrast-statistic.js';
import { meanStatistic } from '../../stats/mean-statistic.js';
import { ANY_QUESTION, type Metric, type Sample } from './metric.js';

/** Marks the rows that take the shortcut. A failed call never takes it. */
export function shortcutTaken({
  columns,
  question,
  point,
  gate,
}: Pick<Sample, 'columns' | 'question' | 'point' | 'gate'>): Uint8Array {
  const shortcuts = shortcutsOf(point!);
  const isShortcut = question.options.map((option) => shortcuts.includes(option));
  const gated = gate?.question === question.name;
  // A harm gate acts only by taking the shortcut, whatever the top answer is.
  if (gated && gate.max_harm !== undefined) return columns.tier.map((tier) => Number(tier === ACT));
  return Uint8Array.from(columns.answer, (answer, row) =>
    isShortcut[answer] && (!gated || columns.tier[row] === ACT) ? 1 : 0,
  );
}

/** A share of all rows, failures included. */
export function shareAt(points: readonly PointType[], name: string): Omit<Metric, 'build'> {
  return {
    unit: 'share',
    range: [0, 1],
    family: 'proportion',
    questionTypes: ANY_QUESTION,
    points,
    describe: () => name,
    needs: () => [],
  };
}

export const shortcutShare: Metric = {
  ...shareAt(SHORTCUT_POINTS, 'shortcut share'),
  build: (sample) => ({ hits: shortcutTaken(sample) }),
};

/** Of the rows whose label calls for the safe path, those that take the shortcut. */
function harm(type: PointType, name: string): Metric {
  return {
    ...shareAt([type], name),
    about(_items, { question }, point) {
      const shortcuts = shortcutsOf(point!);
      return {
        keeps: ({ labels }) => !shortcuts.includes(labels[question!]!),
        whyEmpty: 'No test row has a label that calls for the safe path.',
      };
    },
    build: (sample) => ({ hits: shortcutTaken(sample) }),
  };
}

export const neededLost = harm('compaction', '"needed outputs lost" rate');
export const realWavedThrough = harm('test-triage', '"real failures waved through" rate');
export const hardSentCheap = harm('routing', '"hard tasks sent to the cheap model" rate');
export const riskyAllowed = harm('approval', '"risky commands allowed" rate');
export const urgentDeferred = harm('issue-priority', '"urgent issues left to wait" rate');

/** In simulations with fewer rows, a lead over pruning the largest first got too many false GOs. */
const FEW_ROWS_FOR_A_LEAD = 2000;
const FEW_ROWS_NOTE =
  'These rows may be too few to include the largest outputs, so a lead in tokens saved may be overstated beyond its interval.';

export const tokensSaved: Metric = {
  ...shareAt(['compaction'], 'token saving'),
  family: 'mean',
  build(sample) {
    const { size, unit } = sample.point as PointOf<'compaction'>;
    const taken = shortcutTaken(sample);
    const sizes = Float64Array.from(taken, (_, row) => itemNumber(sample.itemAt(row), size));
    const saved = sizes.map((one, row) => one * taken[row]!);
    const largest = sizes.reduce((most, one) => Math.max(most, one), 0);
    const isDoubtfulLead = sample.measure.minus !== undefined && sizes.length < FEW_ROWS_FOR_A_LEAD;
    return {
      statistic: contrastStatistic(meanStatistic(saved), 'over', meanStatistic(sizes)),
      rowWeights: [sizes],
      unseenRow: largest / sizes.reduce((total, one) => total + one, largest),
      notes: [
        ...(unit === 'tokens' ? [] : ['Characters stand in for tokens.']),
        ...(isDoubtfulLead ? [FEW_ROWS_NOTE] : []),
      ],
    };
  },
};
