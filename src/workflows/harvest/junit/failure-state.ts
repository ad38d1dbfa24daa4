import { truncate, type Masker } from '../../../core/masking/masker.js';
import type { JsonObject } from '../../../core/support/json.js';
import { groupBy } from '../../../core/support/records.js';
import type { TestCase } from './read-report.js';

const LIMITS = { message: 500, line: 200, linesAtEachEnd: 10 };

/** A test that failed at least once in a run. */
export interface FailedTest extends TestCase {
  /** The browser or other project, if the run has this test in several. */
  project?: string;
  /** Another test has the same name, so neither can be found in another run. */
  isAmbiguous: boolean;
  /** What a gate decides on. Its texts are masked. */
  state: JsonObject;
}

/** The failures of a run. A harvest and `decide --junit` both call this, so their states agree. */
export function failedTests(run: readonly TestCase[], masker: Masker): FailedTest[] {
  return [...groupBy(run, ({ test }) => test).values()].flatMap((sameName) => {
    const byHost = groupBy(sameName, ({ host }) => host);
    return sameName.flatMap((one) => {
      if (one.failures === 0) return [];
      const project = byHost.size > 1 ? one.host : undefined;
      const isAmbiguous = byHost.get(one.host)!.length > 1;
      return { ...one, project, isAmbiguous, state: stateOf(one, project, masker) };
    });
  });
}

function stateOf(
  { test, first }: TestCase,
  project: string | undefined,
  masker: Masker,
): JsonObject {
  // A dataset's cells are read with these line ends and in this form of Unicode.
  const clean = (text = ''): string => masker.text(text.replace(/\r\n?/g, '\n').normalize('NFC'));
  const stack = clean(first?.trace)
    .split('\n')
    .map((line) => truncate(line.trim(), LIMITS.line))
    .filter(Boolean);
  // Java names the cause at the top of a trace, and Python at the bottom.
  const surplus = stack.length - 2 * LIMITS.linesAtEachEnd;
  if (surplus > 1) stack.splice(LIMITS.linesAtEachEnd, surplus, '…');
  return {
    test: truncate(clean(project ? `[${project}] ${test}` : test), LIMITS.message),
    exception: truncate(clean(first?.exception), LIMITS.line),
    message: truncate(clean(first?.message), LIMITS.message),
    stack,
  };
}
