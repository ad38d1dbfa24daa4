import { shortDigest } from '../../run/lock/lock.js';
import { authorityUrl, timestampLock } from '../../run/timestamps/timestamp-lock.js';
import { lockSpec } from '../../workflows/lock/lock-spec.js';
import { findSpec } from '../find-spec.js';
import { printProblems, printResult, withProgress, type Printing } from '../output.js';
import { timestampLines, type Stamping } from '../timestamp-flag.js';

export default async function lock(
  named: string | undefined,
  flags: Printing & Stamping,
): Promise<void> {
  const spec = named ?? findSpec({ locked: false });
  const authority = flags.timestamp === undefined ? undefined : authorityUrl(flags.timestamp);
  const result = await withProgress((progress) => lockSpec(spec, { progress }));
  printProblems(result.warnings, 'warning');
  const timestamp = authority && (await timestampLock(spec, result.digest, authority));
  printResult(flags, { ...result, timestamp }, () =>
    [
      result.created
        ? `Locked ${spec} as ${shortDigest(result.digest)}.\nCommit ${result.path}, then: prereg run ${spec}`
        : `${spec} is already locked as ${shortDigest(result.digest)}, and nothing has changed.`,
      ...timestampLines(timestamp),
    ].join('\n'),
  );
}
