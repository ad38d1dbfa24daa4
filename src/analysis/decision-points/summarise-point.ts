import { mapValues } from '../../core/support/records.js';
import { definitionOf, pointQuestion } from '../../points/table.js';
import type { Point } from '../../points/table.js';
import { descriptivePrecision, estimateMeasure } from '../measures/estimate-measure.js';
import { resolveMeasure } from '../measures/resolve-measure.js';
import type { ScoredRun } from '../scored-run.js';
import type { Figure } from '../summary/summary.js';
import { tradeOff, type TradeOffPoint } from './trade-off.js';

/** What each candidate would do at the spec's decision point. These figures are descriptive. */
export interface PointSummary {
  settings: Point & { question: string };
  /** Whether the gate or the bare answer decides that a row takes the shortcut. Absent in a ranking. */
  decided_by?: 'gate' | 'answer';
  /** What `x` and `y` of each curve are. */
  axes: { x: string; y: string };
  candidates: Record<string, CandidateAtPoint>;
  /** The figures of policies that need no model, such as always choosing the strong one. */
  references?: Record<string, Record<string, number>>;
}

export interface CandidateAtPoint {
  /** By metric; recall at 3 is `recall_at_3`. */
  figures: Record<string, Figure>;
  /** If a gate decides, the same figures with every answer followed. */
  without_gate?: Record<string, Figure>;
  curve: TradeOffPoint[];
}

export function summarisePoint(study: ScoredRun): { point?: PointSummary } {
  const { spec, dataset } = study;
  const { point } = spec;
  if (!point) return {};
  const question = pointQuestion(point, spec.questions)!;
  const definition = definitionOf(point);
  const [ranks, shown] = [!definition.shortcut, definition.figures(point)];
  const gated = !ranks && study.gated?.settings.question === question;
  const [x, y] = ranks ? ['k', 'recall_at_k'] : Object.keys(shown);
  const figuresIn = (seen: ScoredRun, of: string): Record<string, Figure> =>
    mapValues(shown, ({ metric, k }, key) => {
      const measure = resolveMeasure({ metric: metric ?? key, k, of, question }, spec.questions);
      return estimateMeasure(seen, measure, descriptivePrecision(study));
    });
  return {
    point: {
      settings: { ...point, question },
      ...(!ranks && { decided_by: gated ? 'gate' : 'answer' }),
      axes: { x: x!, y: y! },
      candidates: mapValues(spec.candidates, (_, name) => ({
        figures: figuresIn(study, name),
        ...(gated && { without_gate: figuresIn({ ...study, gated: undefined }, name) }),
        curve: tradeOff(study, name, question),
      })),
      ...(definition.references && { references: definition.references.of(point, dataset.test) }),
    },
  };
}
