// The entry point `prereg-eval/gate`. Whatever is listed here must keep working in every later release.
export { loadGate, type LoadOptions } from './load-gate.js';
export { serveGate, type GateServer, type ServeOptions } from './serve/serve-gate.js';
export type {
  AskedQuestion,
  DecideOptions,
  Gate,
  GateDecision,
  GateEvidence,
  GateFigure,
  GateQuestion,
  LoadedGate,
} from './gate.js';
export { InputError, IntegrityError, PreregError } from '../core/support/errors.js';
