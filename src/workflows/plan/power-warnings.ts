import { familyOfMetric } from '../../analysis/intervals/interval-choice.js';
import { isAlone } from '../../analysis/metrics/metric.js';
import { studiesFromAssumptions } from '../../analysis/power/from-assumptions.js';
import { simulator } from '../../analysis/power/simulate.js';
import type { Problem } from '../../core/support/errors.js';
import { count } from '../../core/support/format.js';
import type { LoadedStudy } from '../../run/loaded-study.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import { holds, type Rule } from '../../spec/rules/rule.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { DEFAULT_POWER } from '../../spec/sections/plan-schema.js';
import { unseenShare } from '../../stats/design.js';

/** The limit on row draws in the simulation, so that locking stays fast. */
const BUDGET = 40_000_000;
const MOST_ROWS = 50_000;

/** Warns about hypotheses that the spec's test rows are unlikely to decide. */
export function powerWarnings({ spec, items, file }: LoadedStudy): Problem[] {
  const n = items.test.length;
  const units = new Set(items.test.map((item) => item.group ?? item.duplicates ?? item)).size;
  const size = `${count(n)} test rows${units < n ? ` in ${count(units)} groups` : ''}`;
  const found: [string, string][] = [];
  for (const [name, { go }] of Object.entries(spec.hypotheses)) {
    if (!withinReach(parseRule(go), spec, n, units))
      found.push([name, `cannot be GO on ${size}, even if every answer is right`]);
  }
  if (spec.plan?.candidates && n <= MOST_ROWS) {
    const { power = DEFAULT_POWER } = spec.plan;
    const simulation = simulator(spec, studiesFromAssumptions(spec, items));
    const simulations = Math.min(1000, Math.max(40, simulation.affordable(n, BUDGET)));
    const percent = (share: number): string => `${Math.round(share * 100)}%`;
    for (const [name, { GO, KILL }] of Object.entries(simulation.at(n, simulations))) {
      if (Math.max(GO, KILL) >= power) continue;
      const chances = `GO has a chance of about ${percent(GO)} and KILL of ${percent(KILL)}`;
      found.push([
        name,
        `is underpowered: on ${count(n)} test rows, ${chances}; the target is ${percent(power)}`,
      ]);
    }
    for (const [name, reasons] of Object.entries(simulation.blocked))
      found.push([name, `has unknown power: ${reasons.join('; ')}`]);
  }
  const hint = '`prereg plan` gives the rows needed.';
  return found.map(([name, fault]) =>
    file.locate({ path: ['hypotheses', name], message: `${name} ${fault}`, hint, warning: true }),
  );
}

/**
 * False only where a rule asks for more rows, or for a higher lower bound than a perfect score has.
 */
function withinReach(rule: Rule, spec: ResolvedSpec, n: number, units: number): boolean {
  if (rule.type !== 'comparison')
    return rule.rules[rule.type === 'and' ? 'every' : 'some']((part) =>
      withinReach(part, spec, n, units),
    );
  const measure = spec.measures[rule.measure]!;
  const lone = familyOfMetric(measure) === 'proportion' && isAlone(measure);
  const capped =
    rule.field === 'n' ||
    (rule.field === 'lower' && lone && (measure.interval ?? 'exact') === 'exact');
  if (!capped || !rule.operator.startsWith('>')) return true;
  const best = { estimate: 1, lower: 1 - unseenShare(units, spec.intervals.level), upper: 1, n };
  return holds(rule, { [rule.measure]: best });
}
