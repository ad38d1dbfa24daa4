// The public API. Whatever is listed here must keep working in every later release.
export { writeSpec } from './workflows/library/write-spec.js';
export type { CandidateInput, SpecInput } from './workflows/library/write-spec.js';
export { scoreAnswers, type ScoreInput, type Scores } from './workflows/library/score-answers.js';
export { planSpec, type PlanOptions, type PlanResult } from './workflows/plan/plan-spec.js';
export { checkSpec, type CheckOptions, type CheckResult } from './workflows/check/check-spec.js';
export { lockSpec, type LockResult } from './workflows/lock/lock-spec.js';
export { amendSpec, type AmendResult } from './workflows/lock/lock-spec.js';
export { runSpec, type RunOptions, type RunResult } from './workflows/run/run-spec.js';
export { mergeRuns } from './workflows/run/merge-runs.js';
export {
  rebuildReport,
  type ReportOptions,
  type ReportResult,
} from './workflows/report/rebuild-report.js';
export {
  publishRun,
  type PublishOptions,
  type PublishResult,
} from './workflows/publish/publish-run.js';
export { compareRun, type CompareOptions } from './workflows/compare/open-gated.js';
export type { Comparison } from './analysis/gate/comparison.js';
export {
  exportGate,
  type ExportOptions,
  type ExportResult,
} from './workflows/export/export-gate.js';
export { loadGate } from './gate/load-gate.js';
export { serveGate, type GateServer, type ServeOptions } from './gate/serve/serve-gate.js';
export { verifyRun } from './workflows/verify/verify-run.js';
export type { Verification, VerifyOptions } from './workflows/verify/verification.js';
export type {
  AskedQuestion,
  DecideOptions,
  Gate,
  GateDecision,
  GateEvidence,
  GateFigure,
  GateQuestion,
  LoadedGate,
} from './gate/gate.js';
export type { MeasureResult, Summary } from './analysis/summary/summary.js';
export type { Decision } from './run/decision.js';
export type {
  ModuleAnswer,
  ModuleAnswers,
  ModuleDecide,
  ModuleQuestion,
  ModuleReply,
  ModuleSetup,
  ModuleState,
} from './candidates/custom/types.js';
export type { Progress } from './core/support/progress.js';
export {
  InputError,
  IntegrityError,
  PreregError,
  UnfinishedError,
  type Problem,
} from './core/support/errors.js';
export { listRuns } from './workflows/history/list-runs.js';
export type { RunList } from './run/ledger/history.js';
export { diffRuns } from './workflows/history/diff-runs.js';
export type { RunDiff } from './analysis/diff-candidates.js';
export {
  replayLogs,
  type ReplayOptions,
  type ReplayResult,
} from './workflows/replay/replay-logs.js';
export type { PruningPolicy } from './workflows/replay/policies.js';
