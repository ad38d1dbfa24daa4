import { drawShots } from '../../candidates/training/shots.js';
import { mapValues } from '../../core/support/records.js';
import { curvesOf, type CurvePoint } from '../../spec/curves.js';
import { descriptivePrecision, estimateMeasure } from '../measures/estimate-measure.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import type { ScoredRun } from '../scored-run.js';
import type {
  CurveOnQuestion,
  CurveSize,
  Figure,
  LearningCurve,
  Passing,
} from '../summary/summary.js';

/** By the name of the spec's entry. Another curve is compared at its largest size. */
export function learningCurves(study: ScoredRun): {
  learning_curves?: Record<string, LearningCurve>;
} {
  const { spec, dataset } = study;
  const curves = [...curvesOf(spec)].filter(([, points]) => points.length > 1);
  if (curves.length === 0) return {};
  const names = (points: CurvePoint[]): string[] => points.map(({ candidate }) => candidate);
  const smaller = curves.flatMap(([, points]) => names(points).slice(0, -1));

  const curveOf = (points: CurvePoint[]): LearningCurve => {
    const sizes = points.map(({ candidate, shots, question }) => ({
      candidate,
      shots,
      labels: drawShots(dataset.train, shots, question, spec.seed).length,
    }));
    const rivals = Object.keys(spec.candidates).filter(
      (name) => !smaller.includes(name) && !names(points).includes(name),
    );
    return {
      shots_question: points[0]!.question,
      questions: mapValues(spec.questions, (_, name) => onQuestion(study, name, sizes, rivals)),
    };
  };
  return {
    learning_curves: Object.fromEntries(curves.map(([name, points]) => [name, curveOf(points)])),
  };
}

function onQuestion(
  study: ScoredRun,
  question: string,
  sizes: CurveSize[],
  rivals: string[],
): CurveOnQuestion {
  const accuracyOf = (of: string, minus?: string): Figure => {
    const measure = { metric: 'accuracy', of, minus, question };
    const resolved = resolveMeasure(measure, study.spec.questions);
    return estimateMeasure(study, resolved, descriptivePrecision(study));
  };
  const points = sizes.map((size) => ({ ...size, accuracy: accuracyOf(size.candidate) }));
  const passing = (rival: string): Passing => {
    const accuracy = accuracyOf(rival);
    const isAhead = points.map(
      (point) => (point.accuracy.estimate ?? 0) > (accuracy.estimate ?? 1),
    );
    const ahead = sizes.filter((_, at) => isAhead[at]);
    return {
      accuracy,
      by_estimate: ahead[0] ?? null,
      by_lower_bound:
        ahead.find(({ candidate }) => (accuracyOf(candidate, rival).lower ?? 0) > 0) ?? null,
      falls_back: ahead.length > 0 && isAhead.lastIndexOf(false) > isAhead.indexOf(true),
    };
  };
  return { points, rivals: Object.fromEntries(rivals.map((rival) => [rival, passing(rival)])) };
}
