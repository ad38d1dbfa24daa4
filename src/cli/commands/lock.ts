import { shortDigest } from '../../lock/digest.js';
import { lockSpec } from '../../lock/lock-spec.js';
import { findSpec } from '../find-spec.js';
import { printProblems, printResult, withProgress, type Printing } from '../output.js';

export default async function lock(named: string | undefined, options: Printing): Promise<void> {
  const spec = named ?? findSpec({ locked: false });
  const result = await withProgress((progress) => lockSpec(spec, { progress }));
  printProblems(result.warnings, 'warning');
  printResult(options, result, () =>
    result.created
      ? `Locked ${spec} as ${shortDigest(result.digest)}.\nCommit ${result.path}, then: prereg run ${spec}`
      : `${spec} is already locked as ${shortDigest(result.digest)}, and nothing has changed.`,
  );
}
