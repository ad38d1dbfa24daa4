import { join } from 'node:path';
import { gateFigure } from '../../analysis/gate/assess-candidate.js';
import { guaranteeOf } from '../../analysis/gate/guarantee.js';
import { mayAct } from '../../analysis/gate/resolve-gate.js';
import { shortRunWarnings } from '../../analysis/sequential/stopping-rule.js';
import type { Figure } from '../../analysis/summary/summary.js';
import { hasLimit } from '../../core/gate-schema.js';
import { actThresholds, TIERS } from '../../core/policy.js';
import type { GateFile } from '../../gate/gate-file.js';
import type { GateEvidence, GateFigure } from '../../gate/gate.js';
import type { Judgement } from '../../gate/hooks/harnesses.js';
import { judge } from '../../gate/hooks/judge.js';
import { shortcutsOf } from '../../points/point.js';
import { gatedPoint } from '../../points/table.js';
import { BASE_ARM } from '../../run/decision.js';
import { learnsByFold } from '../../run/loaded-study.js';
import { readDecisions } from '../../run/read-decisions.js';
import { RUN_FILES } from '../../run/run-folder.js';
import type { OpenedGate } from '../compare/open-gated.js';

export function evidenceOf(opened: OpenedGate, name: string): GateEvidence {
  const { comparison, study } = opened;
  const { id, lock, status, settings, candidates } = comparison;
  const result = candidates[name]!;
  const { holds, notes } = guaranteeOf(study, result);
  const brief = ({ estimate, lower, upper, n }: Figure): GateFigure => ({
    estimate,
    lower,
    upper,
    n,
  });
  const figure = (metric: string): GateFigure => brief(gateFigure(study, { metric, of: name }));
  return {
    id,
    lock,
    status,
    guarantee: { holds, notes },
    ...(!result.qualifies && { disqualified: result.reason ?? undefined }),
    max_error: settings.max_error ?? null,
    ...(settings.max_harm !== undefined && { max_harm: settings.max_harm }),
    test: {
      accuracy: brief(result.accuracy),
      coverage: brief(result.coverage),
      selective_error: brief(result.selective_error),
      completion: figure('completion'),
      latency_p50: figure('latency_p50'),
      latency_p95: figure('latency_p95'),
      ...(result.harm && { harm: brief(result.harm), saving: brief(result.saving!) }),
      ...hookFigures(opened, name),
    },
  };
}

/** For an approval gate, the shares of the test rows at which a hook would step in. */
function hookFigures(
  opened: OpenedGate,
  name: string,
): Pick<GateEvidence['test'], 'judged_risky' | 'judged_unsure'> {
  const point = pointOf(opened);
  if (point?.type !== 'approval') return {};
  const { gated, spec } = opened.study;
  const { question } = gated.settings;
  const { options } = spec.questions[question]!;
  const { policy } = gated.of(name);
  const { answer, tier } = gated.columns(name, question, 'test');
  // A hook stays silent where the candidate gave no valid answer.
  const judgements = Array.from(answer, (option, row) =>
    option < 0
      ? undefined
      : judge({ point, policy }, { answer: options[option]!, tier: TIERS[tier[row]!]! }),
  );
  const shareOf = (wanted: Judgement): GateFigure => ({
    estimate: judgements.filter((one) => one === wanted).length / judgements.length,
    lower: null,
    upper: null,
    n: judgements.length,
  });
  return { judged_risky: shareOf('risky'), judged_unsure: shareOf('unsure') };
}

export function pointOf({ study }: OpenedGate): GateFile['point'] {
  const point = gatedPoint(study.spec, study.gated.settings);
  const size = point && 'size' in point && { size: point.size, unit: point.unit };
  return point && { type: point.type, shortcut: shortcutsOf(point), ...size };
}

export function whyNeverActs({ comparison }: OpenedGate, name: string): string | undefined {
  const { settings, candidates } = comparison;
  const { policy, never_acts } = candidates[name]!;
  if (!hasLimit(settings)) return 'no max_error is set, so no threshold is certified';
  if (!settings.reversible) return 'the decision is not declared reversible';
  if (!mayAct(settings)) return 'the gate names no verifier';
  if (actThresholds(policy).length > 0) return never_acts;
  return `no threshold keeps to ${policy.shortcut ? 'max_harm' : 'max_error'}`;
}

/** Warnings about ways in which the exported gate goes beyond its evidence. */
export function caveatsOf(
  opened: OpenedGate,
  name: string,
  models: GateFile['candidate']['models'],
): string[] {
  const { source, study } = opened;
  const { policy } = study.gated.of(name);
  const caveats = shortRunWarnings(study);
  if (models.length > 1)
    caveats.push(
      `The run's answers came from ${models.length} models, and the gate trusts each: ${models.map((model) => model ?? 'unnamed').join(', ')}.`,
    );
  if (learnsByFold(source, name))
    caveats.push(
      `The gate was trained on all ${source.items.test.length} rows. Its threshold and figures come from the folds' models, each of which was trained on fewer. The threshold is not certified for the final model, which may act on a quite different share of items. A study with a calibration split gives a threshold that is.`,
    );
  if (!whyNeverActs(opened, name) && !policy.shortcut && actThresholds(policy).includes(0))
    caveats.push(
      'At the threshold 0 the gate acts however unsure it is, even on an item unlike any in the study. To set a minimum confidence, start `gate.grid` there.',
    );
  return caveats;
}

/** The models that gave the answers from which the thresholds and figures were computed. */
export async function answeringModels(
  { run, study }: OpenedGate,
  name: string,
): Promise<GateFile['candidate']['models']> {
  const models = new Set<string | null>();
  for await (const decision of readDecisions(join(run.folder, RUN_FILES.decisions))) {
    const { candidate, question, repeat, arm, answer, model = null } = decision;
    const isOwn = candidate === name && question === study.gated.settings.question;
    if (isOwn && repeat === 0 && arm === BASE_ARM && answer !== undefined) models.add(model);
  }
  return [...models].sort();
}
