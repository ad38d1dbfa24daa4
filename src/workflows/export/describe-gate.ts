import { join } from 'node:path';
import { gateFigure, pointFigures } from '../../analysis/gate/assess-candidate.js';
import { gatedStudy } from '../../analysis/gate/gated-study.js';
import { guaranteeOf } from '../../analysis/gate/guarantee.js';
import { mayAct } from '../../analysis/gate/resolve-gate.js';
import { shortRunWarnings } from '../../analysis/sequential/stopping-rule.js';
import type { Figure } from '../../analysis/summary/summary.js';
import { hasLimit } from '../../core/gate-schema.js';
import { actThresholds, IN_SHADOW, NO_VERIFIER, NOT_REVERSIBLE } from '../../core/policy.js';
import { DEFAULT_SCHEDULE } from '../../core/pruning/schedule.js';
import { mapValues } from '../../core/support/records.js';
import type { GateFile } from '../../gate/gate-file.js';
import type { GateEvidence, GateFigure } from '../../gate/gate.js';
import { shortcutsOf } from '../../points/point.js';
import { gatedPoint, hasBill } from '../../points/table.js';
import { BASE_ARM } from '../../run/decision.js';
import { learnsByFold } from '../../run/loaded-study.js';
import { readDecisions } from '../../run/read-decisions.js';
import { RUN_FILES } from '../../run/run-folder.js';
import type { OpenedGate } from '../compare/open-gated.js';

export function evidenceOf(opened: OpenedGate, name: string): GateEvidence {
  const { comparison, study } = opened;
  const { id, lock, status, settings, candidates } = comparison;
  const result = candidates[name]!;
  const { holds, notes } = guaranteeOf(study, result, candidates);
  const brief = ({ estimate, lower, upper, n }: Figure): GateFigure => ({
    estimate,
    lower,
    upper,
    n,
  });
  const point = gatedPoint(study.spec, settings);
  // With no threshold a hook goes by the top answer, so its figures are those of following each answer.
  const byAnswer = result.stopped && actThresholds(result.policy).length === 0;
  const none = { max_error: undefined, max_harm: undefined, max_stopped: undefined };
  const measured = byAnswer ? gatedStudy(study, { ...settings, ...none }) : study;
  const figure = (metric: string): GateFigure => brief(gateFigure(study, { metric, of: name }));
  return {
    id,
    lock,
    status,
    guarantee: { holds, notes },
    ...(!result.qualifies && { disqualified: result.reason ?? undefined }),
    max_error: settings.max_error ?? null,
    ...(settings.max_harm !== undefined && { max_harm: settings.max_harm }),
    ...(settings.max_stopped !== undefined && { max_stopped: settings.max_stopped }),
    test: {
      accuracy: brief(result.accuracy),
      coverage: brief(result.coverage),
      selective_error: brief(result.selective_error),
      completion: figure('completion'),
      latency_p50: figure('latency_p50'),
      latency_p95: figure('latency_p95'),
      ...(point &&
        mapValues<string, Figure, GateFigure>(pointFigures(measured, point, name), brief)),
    },
  };
}

export function pointOf({ study }: OpenedGate): GateFile['point'] {
  const point = gatedPoint(study.spec, study.gated.settings);
  const size = point && 'size' in point && { size: point.size, unit: point.unit };
  const schedule = point?.type === 'compaction' && {
    schedule: point.schedule ?? (hasBill(point) ? DEFAULT_SCHEDULE : undefined),
  };
  return point && { type: point.type, shortcut: shortcutsOf(point), ...size, ...schedule };
}

/** Whether the gate runs in shadow, and why it has no act tier, if it has none. */
export function standingOf(
  { comparison: { settings, candidates, point } }: OpenedGate,
  { name, uncertified }: { name: string; uncertified?: boolean },
): Pick<GateFile, 'shadow' | 'uncertified' | 'never_acts'> {
  const { policy, shadow } = candidates[name]!;
  const standing = shadow === undefined ? {} : uncertified ? { uncertified: shadow } : { shadow };
  const [, never_acts] =
    [
      [
        !hasLimit(settings) && !point?.has_bill,
        'no limit is set, so no threshold is certified',
      ] as const,
      [!settings.reversible, NOT_REVERSIBLE] as const,
      [!mayAct(settings), NO_VERIFIER] as const,
      [actThresholds(policy).length === 0, 'no threshold keeps to its limit'] as const,
      ['shadow' in standing, IN_SHADOW] as const,
    ].find(([applies]) => applies) ?? [];
  return { ...standing, never_acts };
}

/** Warnings about ways in which the exported gate goes beyond its evidence. */
export function caveatsOf(
  opened: OpenedGate,
  plan: { name: string; uncertified?: boolean },
  models: GateFile['candidate']['models'],
): string[] {
  const [{ source, study }, { name }] = [opened, plan];
  const { policy } = study.gated.of(name);
  const caveats = shortRunWarnings(study);
  if (models.length > 1)
    caveats.push(
      `The run's answers came from ${models.length} models, and the gate trusts each: ${models.map((model) => model ?? 'unnamed').join(', ')}.`,
    );
  if (learnsByFold(source, name))
    caveats.push(
      `The gate was trained on all ${source.items.test.length} rows. Its threshold and figures come from the folds' models, each of which was trained on fewer.`,
    );
  if (
    hasLimit(study.gated.settings) &&
    !standingOf(opened, plan).never_acts &&
    !policy.shortcut &&
    actThresholds(policy).includes(0)
  )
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
