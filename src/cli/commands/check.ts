import { checkSpec, type CheckResult } from '../../study/check-spec.js';
import { findSpec } from '../find-spec.js';
import { counted, printProblems, printResult, withProgress, type Printing } from '../output.js';

export default async function check(named: string | undefined, options: Printing): Promise<void> {
  const path = named ?? findSpec({ locked: false });
  const result = await withProgress((progress) => checkSpec(path, { progress }));
  printProblems(result.warnings, 'warning');
  printResult(options, result, () => described(path, result));
}

function described(
  path: string,
  { rows, questions, candidates, measures, hypotheses, lock, warnings }: CheckResult,
): string {
  const next = {
    none: `Next: prereg lock ${path}`,
    current: `It is locked. Next: prereg run ${path}`,
    changed: 'It no longer matches its lock.',
  };
  return [
    `${path} is valid${warnings.length > 0 ? `, with ${counted(warnings.length, 'warning')}` : ''}.`,
    `  rows        ${Object.entries(rows)
      .map(([split, count]) => counted(count, split, split))
      .join(', ')}`,
    `  questions   ${Object.entries(questions)
      .map(
        ([name, { type, options }]) =>
          `${name} (${type}${type === 'noul' ? '' : ` of ${options}`})`,
      )
      .join(', ')}`,
    `  candidates  ${Object.entries(candidates)
      .map(([name, { kind }]) => `${name} (${kind})`)
      .join(', ')}`,
    `  declared    ${counted(measures.length, 'measure')}, ${counted(hypotheses.length, 'hypothesis', 'hypotheses')}`,
    next[lock],
  ].join('\n');
}
