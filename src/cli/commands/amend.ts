import { oneLine } from '../../core/support/format.js';
import { whenMade } from '../../report/sections/history.js';
import { shortDigest } from '../../run/lock/lock.js';
import { authorityUrl, timestampLock } from '../../run/timestamps/timestamp-lock.js';
import { amendSpec } from '../../workflows/lock/lock-spec.js';
import { findSpec } from '../find-spec.js';
import { printProblems, printResult, withProgress, type Printing } from '../output.js';
import { timestampLines, type Stamping } from '../timestamp-flag.js';

export default async function amend(
  named: string | undefined,
  flags: Printing & Stamping & { reason: string },
): Promise<void> {
  const spec = named ?? findSpec({ locked: true });
  const authority = flags.timestamp === undefined ? undefined : authorityUrl(flags.timestamp);
  const result = await withProgress((progress) =>
    amendSpec(spec, { reason: flags.reason, progress }),
  );
  printProblems(result.warnings, 'warning');
  const timestamp = authority && (await timestampLock(spec, result.digest, authority));
  printResult(flags, { ...result, timestamp }, () =>
    [
      `Amended ${spec} from ${shortDigest(result.previous)} to ${shortDigest(result.digest)}, ${whenMade(result)}.`,
      ...result.changes.map((change) => `  ${oneLine(change)}`),
      `Commit ${result.path}, then: prereg run ${spec}`,
      ...timestampLines(timestamp),
    ].join('\n'),
  );
}
