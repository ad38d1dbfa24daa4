import { recalibrate, type Recalibration } from '../../core/recalibration.js';
import { mapValues } from '../../core/support/records.js';
import { BASE_ARM } from '../../run/decision.js';
import { writeDistribution, type Columns } from '../columns.js';
import type { ScoredRun } from '../scored-run.js';
import type { DecisionTable } from '../tabulate-decisions.js';
import { fitRecalibration, judgedAnswers } from './fit-recalibration.js';

/** The study with the recalibration that its spec declares, if any. */
export function recalibratedStudy(study: ScoredRun): ScoredRun {
  const { calibration, candidates } = study.spec;
  if (calibration === undefined) return study;
  const recalibrations = mapValues(candidates, (_, name) =>
    fitRecalibration(study, name, calibration),
  );
  const made = new Map<Columns, Columns>();
  const columns: DecisionTable['columns'] = (candidate, question, split, arm = BASE_ARM) => {
    const place = [candidate, question, split, arm] as const;
    const given = study.decisionTable.columns(...place);
    if (!made.has(given))
      made.set(
        given,
        recalibratedColumns(study.decisionTable, recalibrations[candidate]!, ...place),
      );
    return made.get(given)!;
  };
  return { ...study, recalibrations, calibrated: { columns } };
}

/** Answers, and the order of the options within each, are those that were given. */
export function recalibratedColumns(
  decisionTable: DecisionTable,
  recalibration: Recalibration,
  ...place: Parameters<DecisionTable['columns']>
): Columns {
  const [, question] = place;
  const given = decisionTable.columns(...place);
  const probability = new Float64Array(given.label.length).fill(NaN);
  const columns = {
    ...given,
    probability,
    confidence: probability,
    labelProbability: given.labelProbability.slice(),
    yesProbability: given.yesProbability.slice(),
    squaredError: given.squaredError.slice(),
    aboveLabel: given.aboveLabel.slice(),
    tiedWithLabel: given.tiedWithLabel.slice(),
  };
  judgedAnswers(given, decisionTable.distributions(...place)).forEach((answer, row) => {
    if (answer === undefined) return;
    const after = recalibrate(recalibration, question, answer);
    probability[row] = after.probability!;
    if (after.probabilities) writeDistribution(columns, row, after.probabilities);
  });
  // The floor would tie options that the candidate told apart, and so change its top-k accuracy.
  return { ...columns, aboveLabel: given.aboveLabel, tiedWithLabel: given.tiedWithLabel };
}
