import { InputError, type Problem } from '../../core/support/errors.js';
import { listSome, suggest } from '../../core/support/suggest.js';
import { kindOf } from '../../candidates/kinds.js';
import { contextOf, type LoadedStudy } from '../../run/loaded-study.js';
import { expandMatrix } from '../../spec/expand-matrix.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import { measuresIn } from '../../spec/rules/rule.js';
import type { ResolvedSpec } from '../../spec/schema.js';

/**
 * The spec of an exploration. It keeps the candidates that `only` names, by their own name or their
 * matrix's, except recorded ones that have no answer for these rows. What needs the others is dropped.
 */
export async function exploredSpec(
  study: LoadedStudy,
  only: readonly string[] | undefined,
  warn: (warning: Problem) => void,
): Promise<ResolvedSpec> {
  const { spec, file } = study;
  const { origins } = expandMatrix(file.written);
  const namesOf = (name: string): string[] => [name, origins.get(name)?.entry ?? name];
  const known = [...new Set(Object.keys(spec.candidates).flatMap(namesOf))];
  for (const name of only ?? []) {
    if (known.includes(name)) continue;
    throw new InputError({
      message: `there is no candidate "${name}"`,
      hint: suggest(name, known),
    });
  }

  const kept: string[] = [];
  for (const [name, config] of Object.entries(spec.candidates)) {
    if (only && !namesOf(name).some((one) => only.includes(one))) continue;
    const kind = kindOf(config);
    const context = contextOf(study, name, () => {});
    const problems = (kind.runs === 'recorded' && (await kind.check?.(config, context, []))) || [];
    if (problems.every(({ warning }) => warning)) kept.push(name);
    else warn({ message: `"${name}" is left out: it has no recorded answer for these rows` });
  }
  if (kept.length === 0) throw new InputError('no candidate is left to answer these rows');

  const isKept = (name?: string): boolean => name === undefined || kept.includes(name);
  const those = <T>(all: Record<string, T>, keep: (one: T, name: string) => boolean): typeof all =>
    Object.fromEntries(Object.entries(all).filter(([name, one]) => keep(one, name)));
  const competing = spec.gate?.candidates.filter(isKept) ?? [];
  const fallback = isKept(spec.gate?.fallback) ? spec.gate?.fallback : undefined;
  const measures = those(spec.measures, ({ of, minus, over, fallback: second }) =>
    [of, minus, over, second].every(isKept),
  );
  const isMeasured = (rule: string): boolean =>
    measuresIn(parseRule(rule)).every((name) => name in measures);
  const hypotheses = those(spec.hypotheses, ({ go, kill }) => isMeasured(go) && isMeasured(kill));
  const dropped = Object.keys(spec.hypotheses).filter((name) => !(name in hypotheses));
  if (dropped.length > 0)
    warn({ message: `there is no verdict on ${listSome(dropped)} without the other candidates` });
  return {
    ...spec,
    candidates: those(spec.candidates, (_, name) => isKept(name)),
    gate: spec.gate && {
      ...spec.gate,
      candidates: competing.length > 0 ? competing : kept,
      fallback,
    },
    calibrated: only ? undefined : spec.calibrated,
    measures,
    checks: spec.checks.filter(isMeasured),
    hypotheses,
  };
}
