import { sum } from 'simple-statistics';
import { latencyModel } from '../../analysis/power/from-assumptions.js';
import { measuresRead } from '../../analysis/power/simulate.js';
import type { StudyGenerator } from '../../analysis/power/study-generator.js';
import type { ScoredRun, ScoredRun as Pilot } from '../../analysis/scored-run.js';
import { canStopEarly } from '../../analysis/sequential/obstacles.js';
import { lookSizes, stoppingRow } from '../../analysis/sequential/stopping-rule.js';
import { callPolicy } from '../../candidates/calling/call-policy.js';
import { isFree, kindOf } from '../../candidates/kinds.js';
import { counted } from '../../core/support/format.js';
import { groupBy } from '../../core/support/records.js';
import { dollars, estimateCost } from '../../run/estimate-cost.js';
import { contextOf, type LoadedStudy } from '../../run/loaded-study.js';
import { callPlanner, testOrder } from '../../run/plan-calls.js';
import { probedItems } from '../../run/probes/arms.js';
import { seededRandom } from '../../stats/random.js';

/**
 * A sum over candidates. `without` names those whose value is unknown. The sum is null if all are
 * unknown.
 */
export interface Total {
  value: number | null;
  without: string[];
}

export interface Expense {
  /** Of remote candidates and of your own code. Built-in local models are free, and do not count. */
  calls: number;
  usd: Total;
  /** With one candidate after another, and no loading or training. */
  ms: Total;
}

/** What a run of `n` test rows takes, by the pilot, or else by `plan:`, or else by list prices. */
export function expenseOf(study: LoadedStudy, n: number, pilot?: Pilot): Expense {
  const { spec, items } = study;
  const callsOf = callPlanner(study);
  const questions = Object.keys(spec.questions);
  const each = Object.entries(spec.candidates).map(([name, config]) => {
    const planned = callsOf(name);
    const { cost, latency } = spec.plan?.candidates?.[name] ?? {};
    const seen = (column: 'cost' | 'wait'): number | undefined =>
      pilot?.spec.candidates[name] &&
      knownMean(
        Object.keys(pilot.spec.questions).flatMap((question) => [
          ...pilot.decisionTable.columns(name, question, 'test')[column],
        ]),
      );
    const listed = (): number => {
      if (isFree(config)) return 0;
      const { usd, calls } = estimateCost(
        config,
        contextOf(study, name, () => {}),
        planned,
      );
      return (usd ?? NaN) / calls;
    };
    const decision = seen('cost') ?? (cost === undefined ? undefined : cost / 1000);
    const wait = seen('wait') ?? (latency ? latencyModel(latency).mean : NaN);
    const { concurrency, gap_ms = 0 } = callPolicy(config);
    // Calibration rows and a probe's sample do not grow with the test rows.
    const calls = sum(
      [...groupBy(planned, ({ split, arm }) => `${split} ${arm}`).values()].map((same) => {
        const { split, arm } = same[0]!;
        if (split === 'calibration') return same.length;
        const probe = spec.probes?.[arm.split(':')[0]!];
        const all = probe ? probedItems({ ...probe, sample: undefined }, items.test) : same;
        return Math.min(probe?.sample ?? Infinity, (n * all.length) / items.test.length);
      }),
    );
    return {
      name,
      calls: kindOf(config).runs === 'recorded' || isFree(config) ? 0 : calls,
      usd: calls * (decision === undefined ? listed() : decision * questions.length),
      ms: calls * Math.max(wait / concurrency, gap_ms),
    };
  });
  const total = (key: 'usd' | 'ms'): Total => {
    const known = each.filter((one) => !Number.isNaN(one[key]));
    return {
      value: known.length > 0 ? sum(known.map((one) => one[key])) : null,
      without: each.filter((one) => !known.includes(one)).map(({ name }) => name),
    };
  };
  return {
    calls: Math.round(sum(each.map(({ calls }) => calls))),
    usd: total('usd'),
    ms: total('ms'),
  };
}

function knownMean(values: number[]): number | undefined {
  const known = values.filter((value) => !Number.isNaN(value));
  return known.length > 0 ? sum(known) / known.length : undefined;
}

const SIMULATED_ROWS = 300_000;
const SIMULATIONS = { fewest: 20, most: 200 };

/** The test rows of a run, and the calls and cost of all candidates. */
interface RunSize {
  rows: number;
  calls: number;
  usd: Total;
}

export interface ExpectedStop {
  /** The mean over simulated runs. It is null if there are no assumptions or pilot to simulate. */
  expected: RunSize | null;
  /** At the first look, and at the last row. */
  least: RunSize;
  most: RunSize;
}

/** How far a sequential run is expected to get. It is undefined if the run cannot stop early. */
export function expectedStop(
  study: LoadedStudy,
  generator: StudyGenerator,
  pilot?: ScoredRun,
): ExpectedStop | undefined {
  const { spec, items } = study;
  if (!canStopEarly(spec)) return undefined;
  const all = items.test.length;
  const sizeAt = (rows: number): RunSize => {
    const { calls, usd } = expenseOf(study, rows, pilot);
    return { rows, calls, usd };
  };
  const range = {
    least: sizeAt(lookSizes(testOrder(spec, items.test))[0] ?? all),
    most: sizeAt(all),
  };
  const read = [...measuresRead(spec, Object.keys(spec.hypotheses))];
  if (read.some(([name, bounds]) => generator.obstacles(spec.measures[name]!, bounds).length > 0))
    return { expected: null, ...range };

  const affordable = Math.floor(SIMULATED_ROWS / all);
  const simulations = Math.min(SIMULATIONS.most, Math.max(SIMULATIONS.fewest, affordable));
  const random = seededRandom(spec.seed, 'plan', 'sequential');
  let share = 0;
  for (let round = 0; round < simulations; round++) {
    const drawn = generator.draw(all, random() * 2 ** 32);
    share += stoppingRow(drawn) / drawn.dataset.test.length / simulations;
  }
  return { expected: sizeAt(Math.round(share * all)), ...range };
}

export function expectedStopText({ expected, least, most }: ExpectedStop): string {
  const size = ({ rows, calls, usd }: RunSize): string => {
    const unknown = usd.without.length > 0 ? ` without ${usd.without.join(', ')}` : '';
    const expense = [
      ...(calls > 0 ? [counted(calls, 'call')] : []),
      ...(usd.value ? [`${dollars(usd.value)}${unknown}`] : []),
    ];
    return `${counted(rows, 'test row')}${expense.length > 0 ? ` (${expense.join(', ')})` : ''}`;
  };
  if (!expected)
    return `The run asks from ${size(least)} to ${size(most)}. For the expected number, add \`plan:\` or run \`prereg plan --pilot\`.`;
  return `The run is expected to stop after about ${size(expected)} of ${size(most)}.`;
}
