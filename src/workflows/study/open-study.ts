import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { calibrationProblems } from '../../analysis/calibration/calibration-problems.js';
import { limitEvidence } from '../../analysis/gate/limit-evidence.js';
import { gateProblems, resolveGate } from '../../analysis/gate/resolve-gate.js';
import { candidatesOf } from '../../analysis/measures/measure-target.js';
import { resolveMeasure } from '../../analysis/measures/resolve-measure.js';
import { metricOf } from '../../analysis/metrics/table.js';
import { planProblems } from '../../analysis/power/plan-problems.js';
import { probeProblems, resolveProbe } from '../../analysis/probes/probe-problems.js';
import { sequentialWarnings } from '../../analysis/sequential/obstacles.js';
import { fieldProblems, resolveFields } from '../../candidates/fields/field-problems.js';
import { fieldsSchema } from '../../candidates/fields/fields-schema.js';
import { candidateSchema, withPresets } from '../../candidates/kinds.js';
import { gateSchema } from '../../core/gate-schema.js';
import { SPLITS } from '../../core/item.js';
import type { LabelledQuestion } from '../../core/question.js';
import { seenSentence } from '../../core/status.js';
import { collecting, InputError, type Problem } from '../../core/support/errors.js';
import { count, counted, percent } from '../../core/support/format.js';
import { compareText, isRecord, type JsonObject } from '../../core/support/json.js';
import type { Progress } from '../../core/support/progress.js';
import { mapValues } from '../../core/support/records.js';
import { datasetSchema, type DatasetSpec } from '../../data/dataset-schema.js';
import type { ExploredRows } from '../../data/dev-rows.js';
import { LABEL_LOG_SUFFIX } from '../../data/label-log.js';
import { loadDataset } from '../../data/load-dataset.js';
import { resolveDataset } from '../../data/resolve-dataset.js';
import { pointProblems, pointSchema } from '../../points/table.js';
import { unpriced } from '../../run/estimate-cost.js';
import { contextOf, type LoadedStudy } from '../../run/loaded-study.js';
import { besideSpec } from '../../run/lock/lock-file.js';
import type { RunRecord } from '../../run/record.js';
import { namesIn, otherColumns, soundEntries } from '../../spec/entries.js';
import { expandMatrix } from '../../spec/expand-matrix.js';
import { readSpec, type SpecFile } from '../../spec/read-spec.js';
import { questionSchema, resolveQuestion } from '../../spec/resolve-question.js';
import { specSchema, type ResolvedSpec } from '../../spec/schema.js';
import { probeSchema } from '../../spec/sections/probe-schema.js';
import { shapeProblems } from '../../spec/shape-problems.js';
import { foldVariants, presumedVariants } from '../../spec/variant-problems.js';
import { candidateProblems } from './candidate-problems.js';
import { allMeasureProblems, allRuleProblems } from './claim-problems.js';
import { columnProblems } from './column-problems.js';
import { recordedGaps } from './recorded-gaps.js';

/**
 * Reads a spec and its data. Every valid part is checked further, whatever is wrong with
 * the others, so that one pass reports all problems.
 */
export async function openStudy(
  path: string,
  progress: Progress,
  exploring?: ExploredRows,
): Promise<{ study: LoadedStudy; warnings: Problem[] }> {
  const file = await readSpec(path);
  const expansion = expandMatrix(file.written);
  const { problems, mended } = shapeProblems(specSchema, await withPresets(expansion.spec));
  problems.push(...expansion.problems);
  const seed = specSchema.shape.seed.safeParse(mended.seed).data ?? 0;

  const { dataset, asked } = await declarations(file, mended, problems);
  const columns = otherColumns(mended);
  const loaded =
    dataset &&
    (await collecting(
      problems,
      () =>
        loadDataset(dataset, asked, {
          folder: file.folder,
          seed,
          progress,
          columns,
        }),
      ['dataset'],
    ));
  problems.push(...(loaded?.warnings ?? []));
  problems.push(...calibrationProblems(mended.calibration, dataset, loaded));
  const questions = loaded?.questions ?? asked;

  const declared = soundEntries(mended.candidates, candidateSchema);
  const fields = fieldsSchema.safeParse(mended.fields).data ?? {};
  const candidates = resolveFields(declared, fields, dataset?.state);
  if (loaded && dataset?.state !== undefined) {
    const states = SPLITS.flatMap((split) => loaded.items[split].map(({ state }) => state));
    problems.push(...fieldProblems(fields, declared, states, Object.values(questions)));
  }
  if (
    isRecord(mended.candidates) &&
    namesIn(file.written.candidates ?? mended.candidates).length === 0
  ) {
    problems.push({
      path: ['candidates'],
      message: 'there is no candidate',
      hint: 'Add one, such as floor: { kind: majority }.',
    });
  }
  problems.push(
    ...(await candidateProblems(candidates, { file, dataset, loaded, seed, progress })),
  );

  const gate = gateSchema.safeParse(mended.gate).data;
  const probes = soundEntries(mended.probes, probeSchema);
  const point = pointSchema.safeParse(mended.point).data;
  if (loaded) problems.push(...columnProblems(candidates, loaded, point));
  const allAsked = namesIn(mended.questions).every((name) => name in questions);
  if (allAsked && Object.keys(questions).length > 0) {
    const hasCalibration =
      dataset === undefined || (dataset.calibration ?? dataset.split?.calibration) !== undefined;
    const names = [...namesIn(mended.candidates), ...presumedVariants(mended.measures, expansion)];
    const known = {
      candidates: names,
      questions,
      hasCalibration,
      hasGroups: dataset === undefined || dataset.group !== undefined,
      probes: Object.fromEntries(namesIn(mended.probes).map((name) => [name, probes[name]])),
      point: point ?? (mended.point === undefined ? undefined : {}),
      recalibrates: mended.calibration !== undefined,
      gate: gate ?? (mended.gate === undefined ? undefined : {}),
    };
    problems.push(...probeProblems(probes, questions, loaded?.items.test, known.point));
    const rows = {
      state: dataset?.state,
      test: loaded?.items.test,
      calibration: loaded?.items.calibration,
    };
    if (point) problems.push(...pointProblems(point, questions, { ...known, ...rows, gate }));
    if (gate) problems.push(...gateProblems(gate, known));
    problems.push(...allMeasureProblems(mended, known, loaded?.items.test));
    problems.push(...planProblems(mended.plan, known, loaded?.items.test));
  }
  problems.push(...(await allRuleProblems(mended, loaded?.items.test.length)));

  const warnings = refuseErrors(file, foldVariants(problems, expansion.origins));
  const parsed = specSchema.parse(mended);
  const spec: ResolvedSpec = {
    ...parsed,
    title: parsed.title ?? parsed.id,
    dataset: { ...dataset, ...loaded!.counts },
    questions,
    candidates,
    gate: gate && resolveGate(gate, { candidates: Object.keys(candidates), questions }),
    probes: parsed.probes && mapValues(probes, (probe) => resolveProbe(probe, questions)),
    measures: mapValues(parsed.measures, (measure) => resolveMeasure(measure, questions)),
  };
  // An exploration on dev rows is not sequential.
  if (exploring && exploring.on !== 'test') delete spec.sequential;
  if (spec.sequential) spec.calibrated = fittedOnCalibration(spec);
  warnings.push(...sequentialWarnings(spec).map(file.locate));
  const study = { file, spec, items: loaded!.items };
  warnings.push(...harmWarnings(study).map(file.locate));
  for (const [name, config] of spec.max_cost === undefined ? [] : Object.entries(candidates))
    for (const problem of unpriced(config, contextOf(study, name, progress)))
      warnings.push(file.locate({ ...problem, warning: true }));
  warnings.push(...(await recordedGaps(study, progress)).map(file.locate));
  if (!exploring) return { study, warnings };

  const { on: scored = 'dev' } = exploring;
  const fits = fittedOnCalibration({ ...spec, gate: undefined }).length > 0;
  const found: Problem[] = [];
  const rows = await collecting(found, () =>
    loaded!.explored({ ...exploring, fits }, (warning) => found.push(warning)),
  );
  warnings.push(...refuseErrors(file, found));
  const explored = { ...spec, dataset: { ...spec.dataset, ...rows!.counts, scored } };
  return { study: { file, spec: explored, items: rows!.items }, warnings };
}

/** The candidates for which a recalibration or a threshold is fitted on the calibration rows. */
function fittedOnCalibration({
  calibration,
  gate,
  point,
  measures,
  candidates,
}: ResolvedSpec): string[] {
  // A decision point's table shows every candidate behind a gate.
  if (calibration || (gate && point)) return Object.keys(candidates).sort(compareText);
  const measured = Object.values(measures).flatMap((measure) => {
    if (measure.threshold_from === 'calibration')
      return [...candidatesOf(measure), measure.fallback!];
    return gate && metricOf(measure).gated ? candidatesOf(measure) : [];
  });
  return [...new Set([...(gate?.candidates ?? []), ...measured])].sort(compareText);
}

/** The dataset and the questions, with a public dataset's manifest filled in. */
export async function declarations(
  file: SpecFile,
  spec: JsonObject,
  problems: Problem[],
): Promise<{ dataset?: DatasetSpec; asked: Record<string, LabelledQuestion> }> {
  const declared = datasetSchema.safeParse(spec.dataset).data;
  const resolved =
    declared && (await collecting(problems, () => resolveDataset(declared), ['dataset']));
  const written = spec.questions ?? resolved?.questions;
  if (resolved && namesIn(written).length === 0) {
    const hint = 'Add questions: { topic: { type: choice, instructions: …, label: COLUMN } }.';
    problems.push({ path: ['questions'], message: 'there is no question', hint });
  }
  const asked: Record<string, LabelledQuestion> = {};
  for (const [name, question] of Object.entries(soundEntries(written, questionSchema))) {
    await collecting(problems, () => (asked[name] = resolveQuestion(name, question)));
  }
  const log = besideSpec(file.path, LABEL_LOG_SUFFIX);
  if (resolved && existsSync(log)) resolved.dataset.labels ??= basename(log);
  return { dataset: resolved?.dataset, asked };
}

/** Throws the errors, the spec's own first and in the order of its lines; returns the warnings. */
export function refuseErrors(file: SpecFile, problems: Problem[]): Problem[] {
  const rank = (problem: Problem): number =>
    problem.file === file.path ? problem.line! : Number.MAX_SAFE_INTEGER;
  const located = problems.map(file.locate).sort((a, b) => rank(a) - rank(b));
  const errors = located.filter((problem) => !problem.warning);
  if (errors.length > 0) throw new InputError(errors);
  return located;
}

/** Warns of each limit that these rows cannot certify, even for a perfect candidate. */
export function harmWarnings({ spec, items }: Pick<LoadedStudy, 'spec' | 'items'>): Problem[] {
  const split = items.calibration.length > 0 ? 'calibration' : 'test';
  return (spec.gate ? limitEvidence(spec, spec.gate, items[split]) : [])
    .filter(({ mostIndependent, needed }) => mostIndependent < needed)
    .map(({ limit, kind, rows, groups, mostIndependent, needed }) => {
      const inGroups = spec.dataset.group === undefined ? '' : ` in ${counted(groups, 'group')}`;
      const worth =
        groups < rows
          ? `, worth at most ${counted(Math.floor(mostIndependent), 'independent row')}`
          : '';
      const remedies = [
        spec.dataset.group === undefined ? 'Add rows' : 'Add rows from more groups',
        ...(split === 'calibration' ? ['give calibration a larger share'] : []),
        `or loosen ${limit}`,
      ];
      return {
        path: ['gate', limit],
        message: `${limit} cannot be certified, even for a candidate that makes no mistake: the ${split} rows hold ${counted(rows, `${kind} row`)}${inGroups}${worth}, and a limit of ${percent(spec.gate![limit]!)} needs ${count(needed)} independent ones`,
        hint: `${remedies.join(', ')}. A row is harmful if it must not take the shortcut, and safe if it may.`,
        warning: true,
      };
    });
}

/** Warns if the study cannot be confirmatory, because its test rows were explored. */
export function seenWarnings(seen: RunRecord['seen'], { file }: LoadedStudy): Problem[] {
  if (!seen) return [];
  const hint = seen.assumed
    ? 'Its rows are unknown, since its folder is gone or its data has changed. If these rows are new, move them and the spec to a folder of their own.'
    : 'Test on rows that were never scored. If you explored only on dev, restore the seed, the shares and the rows that you had then.';
  const message = `${seenSentence(seen)}, so no run on them is confirmatory`;
  return [file.locate({ path: ['dataset'], message, hint, warning: true })];
}
