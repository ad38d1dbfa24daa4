// A second implementation of the intervals and the stopping rule, written from the docs alone.

import { expect } from 'vitest';
import { readFinishedRun, studyOfRun } from '../../src/run/open-run.js';
import { testOrder } from '../../src/run/plan-calls.js';
import { readSummary } from '../../src/workflows/results/stored-summary.js';
import { wholeLog } from '../../src/workflows/verify/check-decisions.js';
import { Audit, toleranceFor } from '../../src/workflows/verify/independent/audit.js';
import {
  decidingNames,
  recompute,
  sequentialLevel,
} from '../../src/workflows/verify/independent/recompute.js';
import { namesIn } from '../../src/workflows/verify/independent/rules.js';
import { verifyRun } from '../../src/workflows/verify/verify-run.js';
import { EFFORT, rangesOf } from './bounds.js';
import { sequenceBounds, stoppingRow } from './sequences.js';
import { withStructure } from './structure.js';

/** A bound is the root of an equation, which two solvers find less precisely. */
const BOUND_TOLERANCE = 1e-6;

class BoundsAudit extends Audit {
  figure(figure) {
    const estimate = super.figure(figure);
    if (estimate && figure.stored.method) this.bounds(figure, estimate);
    return estimate;
  }

  bounds({ key, stored, measure, context, precision }, estimate) {
    const own = withStructure(estimate, measure, context);
    const { level, anytime } = precision ?? context.spec.intervals;
    // Giving no bounds at an early stop is always safe.
    if (anytime && stored.lower === null && stored.upper === null) return;
    const effort = precision ? EFFORT.declared : EFFORT.descriptive;
    const exactly = (bounds) => bounds.map((bound) => [bound, bound]);
    const ranges = !Number.isFinite(own.estimate)
      ? exactly([NaN, NaN])
      : anytime
        ? exactly(sequenceBounds(measure, own, context, level))
        : rangesOf({ level, effort, seed: key, stored, own, measure });
    ranges?.forEach(([least, most], at) => {
      const name = at === 0 ? 'lower' : 'upper';
      const bound = stored[name];
      const tolerance = Math.max(toleranceFor(measure), BOUND_TOLERANCE);
      const slack = tolerance * Math.max(1, Math.abs(bound));
      const fits = bound !== null && bound >= least - slack && bound <= most + slack;
      this.same(`${key}.${name}`, bound, fits ? bound : bound > most ? most : least);
    });
  }
}

function checkStoppingRow(ordered, context, summary, audit) {
  const { spec } = context;
  const deciding = decidingNames(spec);
  const early = { stoppedEarly: true, stoppedByHand: false, couldStop: true };
  const levels = new Map(
    [...deciding, ...spec.checks.flatMap(namesIn)].map((name) => {
      const isBounded = deciding.includes(name) && !summary.measures[name].uncertified;
      return [name, isBounded ? sequentialLevel(spec, name, early).level : undefined];
    }),
  );
  const row = stoppingRow(ordered, levels, context) ?? 'later';
  audit.same('sequential.stopping_row', summary.sequential.rows, row);
}

/** Recomputes a stored run's figures, with their bounds. */
export async function auditBounds(folder, options = {}, forge = (stored) => stored) {
  const { run, summary } = forge({
    run: await readFinishedRun(folder),
    summary: await readSummary(folder),
  });
  const dataset = (await studyOfRun(run, options)).items;
  const decisions = (await wholeLog(folder)).map(({ decision }) => decision);
  const ordered = testOrder(run.lock.resolved, dataset.test);
  const audit = new BoundsAudit();
  const context = recompute({ ...run, dataset }, decisions, summary, ordered, audit);
  if (summary.sequential && !summary.sequential.cannot_stop && !summary.stopped)
    checkStoppingRow(ordered, context, summary, audit);
  return audit;
}

/** `verifyRun`, after which the oracle must agree with every bound. `recomputed` includes those. */
export async function verifyWithOracle(folder, options = {}) {
  const verified = await verifyRun(folder, options);
  const { agreed, disagreements } = await auditBounds(folder, options);
  expect(disagreements.map(({ message }) => message)).toEqual([]);
  return { ...verified, recomputed: agreed };
}
