// The public API. Whatever is listed here must keep working in every later release.
export { checkSpec, type CheckOptions, type CheckResult } from './study/check-spec.js';
export { lockSpec, type LockResult } from './lock/lock-spec.js';
export { amendSpec, type AmendResult } from './lock/amend-spec.js';
export { runSpec, type RunOptions, type RunResult } from './run/run-spec.js';
export { rebuildReport, type ReportOptions, type ReportResult } from './publish/rebuild-report.js';
export { publishRun, type PublishOptions, type PublishResult } from './publish/publish-run.js';
export { compareRun, type CompareOptions } from './gate/open-gated.js';
export type { Comparison } from './gate/comparison.js';
export { exportGate, type ExportOptions, type ExportResult } from './ship/export-gate.js';
export { loadGate } from './ship/load-gate.js';
export { verifyRun } from './verify/verify-run.js';
export type { Verification, VerifyOptions } from './verify/verification.js';
export type {
  AskedQuestion,
  DecideOptions,
  Gate,
  GateDecision,
  GateEvidence,
  GateFigure,
  GateQuestion,
} from './ship/gate.js';
export type { Summary } from './analysis/summary.js';
export type { Decision } from './run/decision.js';
export type {
  ModuleAnswer,
  ModuleAnswers,
  ModuleDecide,
  ModuleQuestion,
  ModuleReply,
  ModuleSetup,
  ModuleState,
} from './candidates/own/types.js';
export type { Progress } from './support/progress.js';
export {
  InputError,
  IntegrityError,
  PreregError,
  UnfinishedError,
  type Problem,
} from './support/errors.js';
