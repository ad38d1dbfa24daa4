import type { GateSettings } from '../../core/gate-schema.js';
import { percent } from '../../core/support/format.js';
import type { GateCandidate, Guarantee } from './comparison.js';
import { limitedFigures } from './disqualify.js';

/** Advice for a gate with a limit that neither the guarantee nor its test interval shows to hold. */
export function unshownLimit(
  settings: GateSettings,
  candidate: GateCandidate,
  { holds }: Pick<Guarantee, 'holds'>,
): string | undefined {
  if (holds) return undefined;
  const doubts = limitedFigures(settings, candidate)
    .filter(({ figure, limit }) => (figure.upper ?? Infinity) > limit)
    .map(({ name, figure: { upper }, limit }) => {
      const bound =
        upper === null ? 'give it no upper bound' : `allow it to be as high as ${percent(upper)}`;
      return `The limit of ${percent(limit)} on its ${name} is not shown to hold: it is not guaranteed, and the test rows ${bound}.`;
    });
  return doubts.length > 0 ? `${doubts.join(' ')} Run it in shadow, or add data.` : undefined;
}
