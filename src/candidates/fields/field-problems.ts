import type { CandidateConfig } from '../../core/candidate.js';
import type { State } from '../../core/item.js';
import type { Question } from '../../core/question.js';
import type { Problem } from '../../core/support/errors.js';
import { mapValues } from '../../core/support/records.js';
import { suggest } from '../../core/support/suggest.js';
import type { DatasetSpec } from '../../data/dataset-schema.js';
import { readsState } from '../kinds.js';
import { fieldNames, fieldText, fieldValues } from './field-values.js';
import { fieldsOf, PLAIN_TEXT, type FieldPolicy, type Fields } from './fields-schema.js';
import { pairsOf, type Pairs } from './pair-schema.js';
import { cutText, renderState } from './render-state.js';

/** What is wrong with the spec's `fields` and each candidate's, and how many items they cut. */
export function fieldProblems(
  shared: Fields,
  candidates: Record<string, CandidateConfig>,
  states: readonly State[],
  questions: readonly Question[],
): Problem[] {
  const under =
    (path: string[], prefix: string) =>
    (problem: Problem): Problem => ({
      ...problem,
      path: [...path, ...problem.path!],
      message: prefix + problem.message,
    });
  const judge = (fields: Fields): Problem[] =>
    Object.entries(fields).flatMap(([name, policy]) =>
      policyProblems(name, policy, states, questions).map(under(['fields', name], '')),
    );
  return [
    ...judge(shared),
    ...Object.entries(candidates).flatMap(([name, config]) =>
      [
        ...judge(fieldsOf(config)),
        ...viewProblems({ ...shared, ...fieldsOf(config) }, config.pair as Pairs, states),
      ].map(under(['candidates', name], `candidate "${name}": `)),
    ),
  ];
}

function policyProblems(
  name: string,
  policy: FieldPolicy,
  states: readonly State[],
  questions: readonly Question[],
): Problem[] {
  const values = states.map((state) => fieldValues(state).get(name));
  if (values.every((value) => value === undefined)) {
    const hint = suggest(name, fieldNames(states));
    return [{ path: [], message: `no state has the field "${name}"`, hint }];
  }
  const options = [...new Set(questions.flatMap((question) => question.options))];
  const { keep, max_chars, combine } = policy;
  if (typeof combine === 'object' && !options.includes(combine.max)) {
    const message = `no question has the option "${combine.max}"`;
    return [{ path: ['combine'], message, hint: suggest(combine.max, options) }];
  }
  const cut = values.map(fieldText).flatMap((text) => {
    const pieces = cutText(text, policy);
    return pieces[0] === text ? [] : [pieces.length];
  });
  if (cut.length === 0) return [];
  const what =
    keep === 'chunks'
      ? `they take up to ${cut.reduce((a, b) => Math.max(a, b))} calls each`
      : `they keep ${keep === 'both' ? 'both ends' : `the ${keep}`}`;
  const message = `"${name}" is over ${max_chars} characters in ${cut.length} of ${states.length} items; ${what}`;
  return [{ path: [], warning: true, message }];
}

function viewProblems(fields: Fields, pair: Pairs, states: readonly State[]): Problem[] {
  const chunked = Object.keys(fields).filter((name) => fields[name]!.keep === 'chunks');
  if (chunked.length > 1) {
    const message = `only one field can be read in chunks, not ${chunked.join(' and ')}`;
    return [{ path: [], message, hint: 'Keep the head or the tail of the others.' }];
  }
  if (pair === undefined && Object.values(fields).every(({ keep }) => keep !== 'none')) return [];
  const views = states.flatMap((state) => renderState(state, { fields }));
  const shown = fieldNames(views);
  const hidesText = fields[PLAIN_TEXT]?.keep === 'none' && views.some((v) => typeof v === 'string');
  if (shown.length === 0 || hidesText)
    return [{ path: [], message: 'every field is left out', hint: 'Keep at least one.' }];
  return [...new Set(pairsOf(pair).flat())]
    .filter((name) => !shown.includes(name))
    .map((name) => ({
      path: ['pair'],
      message: `"${name}" is not among the fields that it is shown`,
      hint: suggest(name, shown),
    }));
}

/** Merges the spec's `fields` with each candidate's. The candidate's setting for a field wins. */
export function resolveFields(
  candidates: Record<string, CandidateConfig>,
  shared: Fields | undefined,
  columns: DatasetSpec['state'],
): Record<string, CandidateConfig> {
  return mapValues(candidates, (config) => {
    if (!readsState(config)) return config;
    const fields = { ...shared, ...fieldsOf(config) };
    // Unlike the keys of a cell, a list of columns has an order that the lock holds.
    for (const [place, column] of (Array.isArray(columns) ? columns : []).entries())
      fields[column] = { keep: 'all', order: place + 1, ...fields[column] };
    return Object.keys(fields).length > 0 ? { ...config, fields } : config;
  });
}
