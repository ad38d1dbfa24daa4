import { byField, fieldText } from '../../candidates/fields/field-values.js';
import { renderState } from '../../candidates/fields/render-state.js';
import { stateWindow } from '../../candidates/fields/token-window.js';
import type { CandidateConfig } from '../../core/candidate.js';
import { stateText, type State } from '../../core/item.js';

/** Enough of a text to know it again. */
const SAMPLE = 40;
/** Any model's window holds this many characters. */
const SURELY_READ = 200;

export interface Added {
  text: string;
  position: 'start' | 'end';
}

/**
 * Whether a field policy or the model's window may have cut the added text away. If its outer end
 * is left, then it is whole or has pushed the item out, and either is the probe's own effect.
 */
export function isUnseen(
  config: CandidateConfig,
  state: State,
  { text, position }: Added,
  truncated = false,
): boolean {
  const views = renderState(state, config);
  const head = text.slice(0, SAMPLE);
  const isLeft = (field: string): boolean =>
    position === 'start' ? field.startsWith(head) : field.endsWith(text.slice(-SAMPLE));
  if (!views.some((view) => Object.values(byField(view)).map(fieldText).some(isLeft))) {
    // The last chunk may hold less than a sample.
    return views.length === 1 || !views.some((view) => stateText(view).includes(head));
  }
  // A model does not say what it cut, but a window keeps the start unless it is told otherwise.
  if (!truncated) return false;
  if (position === 'end' || stateWindow(config) === 'tail') return true;
  return stateText(views[0]!).indexOf(head) > SURELY_READ;
}
