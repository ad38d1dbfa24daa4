import { forReading, plainNumber } from '../../analysis/figure-text.js';
import type { ReliabilityBin } from '../../analysis/summary/diagnostics.js';
import type { Figure, Summary } from '../../analysis/summary/summary.js';
import { count, counted, percent } from '../../core/support/format.js';
import { figure, type FigureBlock, type ReliabilityChart } from '../chart.js';
import { chartedModels, titleOn, wholeShare } from './series.js';

/** ROC and risk-coverage: whether confidence tells right answers from wrong ones. */
export function rankingFigures(summary: Summary): FigureBlock[] {
  return Object.keys(summary.questions).flatMap((question) => {
    const models = chartedModels(summary, question);
    const listed = (value: (model: (typeof models)[number]) => number | null): string =>
      models
        .filter((model) => value(model) !== null)
        .map((model) => `${model.name} ${plainNumber(value(model), 'score')}`)
        .join(', ');
    return figure({
      name: `confidence-${question}`,
      title: titleOn(summary, 'Does confidence find the errors?', question),
      caption:
        'Both panels lower a confidence threshold from left to right, before any recalibration. ROC is better towards the top left, and its diagonal is chance; risk is better low. No threshold lies within a long straight stretch, which comes from tied confidences.',
      panels: [
        {
          type: 'curves',
          title: 'ROC',
          alt: `ROC curves. The area under each: ${listed(({ auroc }) => auroc.estimate)}.`,
          x: wholeShare('Wrong answers kept'),
          y: wholeShare('Right answers kept'),
          guides: [{ type: 'diagonal' }],
          series: models.map(({ name, styleIndex, diagnostics }) => ({
            name,
            styleIndex,
            line: diagnostics?.roc?.map(([x, y]) => ({ x, y })),
          })),
        },
        {
          type: 'curves',
          title: 'Risk and coverage',
          alt: `Risk-coverage curves. The area under each: ${listed(({ diagnostics }) => diagnostics?.aurc.estimate ?? null)}.`,
          x: wholeShare('Answers kept'),
          y: { label: 'Error among those kept', scale: 'share' },
          series: models.map(({ name, styleIndex, diagnostics }) => ({
            name,
            styleIndex,
            line: diagnostics?.risk_coverage.map(({ coverage, risk }) => ({
              x: coverage,
              y: risk,
            })),
          })),
        },
      ],
    });
  });
}

export function reliabilityFigures(summary: Summary): FigureBlock[] {
  return Object.keys(summary.questions).flatMap((question) =>
    figure({
      name: `reliability-${question}`,
      title: titleOn(summary, 'Reliability', question),
      caption:
        'Answers are binned by the probability that they were given. On the diagonal, that probability is the share that was right; below it, the candidate is too sure. The bars count the answers in each bin: a dot above a short bar is mostly noise.',
      paired: Object.values(summary.candidates).some(({ recalibration }) => recalibration),
      panels: chartedModels(summary, question).flatMap(({ name, styleIndex, ece, diagnostics }) => {
        const given = diagnostics?.reliability ?? [];
        const effect = summary.candidates[name]!.recalibration?.questions[question];
        if (!effect) return [diagram(name, styleIndex, given, ece)];
        return [
          diagram(`${name}, as given`, styleIndex, given, effect.before.ece),
          diagram(`${name}, recalibrated`, styleIndex, effect.reliability, effect.after.ece),
        ];
      }),
    }),
  );
}

function diagram(
  who: string,
  styleIndex: number,
  bins: ReliabilityBin[],
  ece: Figure,
): ReliabilityChart {
  const title = `${who}: ECE ${forReading(ece).estimate}`;
  const [fullest] = bins.toSorted((a, b) => b.n - a.n);
  const alt = fullest
    ? `${title}, over ${counted(bins.length, 'bin')}. The fullest holds ${count(fullest.n)}, at a probability of ${percent(fullest.probability)} and an accuracy of ${percent(fullest.accuracy)}.`
    : title;
  return { type: 'reliability', title, alt, styleIndex, bins };
}
