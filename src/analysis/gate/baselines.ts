import { gatedPoint, termsOf } from '../../points/table.js';
import { gateFigure } from './assess-candidate.js';
import type { Comparison } from './comparison.js';
import type { GatedStudy } from './gated-study.js';

/** At a decision point, what the candidates that do not compete would save under the same limit. */
export function baselinesOf(study: GatedStudy): Pick<Comparison, 'baselines'> {
  const { spec, gated } = study;
  const point = gatedPoint(spec, gated.settings);
  const names = Object.keys(spec.candidates).filter(
    (name) => !gated.settings.candidates.includes(name),
  );
  if (!point || names.length === 0) return {};
  const { saving, harm } = termsOf(point);
  const baselines = names.map((of) => {
    const figures = {
      saving: gateFigure(study, { metric: saving.metric, of }),
      harm: gateFigure(study, { metric: harm.metric, of }),
    };
    return [of, { policy: gated.of(of).policy, ...figures }] as const;
  });
  return { baselines: Object.fromEntries(baselines) };
}
