import type { GatePoint } from '../core/policy.js';
import { InputError } from '../core/support/errors.js';
import type { LoadedGate } from './gate.js';

/** Returns the gate's decision point, and throws if the gate was evaluated for another one. */
export function requirePoint({ point, evidence }: LoadedGate, type: string): GatePoint {
  if (point?.type === type) return point;
  throw new InputError({
    message: `this needs a gate for the point "${type}", but "${evidence.id}" ${point ? `is for "${point.type}"` : 'has no point'}`,
    hint: `Export it again, from a study with \`point: { type: ${type} }\`.`,
  });
}
