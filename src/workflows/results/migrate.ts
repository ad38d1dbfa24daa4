// Everything that depends on the version that wrote a summary or a report.

import type { GateComparison } from '../../analysis/gate/comparison.js';
import type { AmendmentSummary } from '../../analysis/summary/figure.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { mapValues } from '../../core/support/records.js';
import { WITHOUT_DATA_MARK } from '../../report/markdown.js';
import type { Change } from '../../run/lock/lock-changes.js';
import { parseRule } from '../../spec/rules/parse-rule.js';
import { holds, settledForm } from '../../spec/rules/rule.js';

/** A stored summary with the keys that today's reports read. No figure or verdict changes. */
export function upgradeSummary(stored: Summary): Summary {
  const { candidates, amendments, gate, hypotheses, measures } = stored;
  return {
    ...stored,
    candidates: mapValues(candidates, (candidate) => ({
      ...(candidate.kind === 'majority' && { baseline: true as const }),
      ...(candidate.kind === 'column' && { reads_column: true as const }),
      ...candidate,
    })),
    hypotheses: mapValues(hypotheses, (result) => {
      const decided = result.verdict === 'GO' ? result.go : result.verdict === 'KILL' && result.kill;
      const isShown = !decided || holds(settledForm(parseRule(decided.rule), 'estimate'), measures);
      return isShown ? result : { ...result, by_estimate: true as const };
    }),
    amendments: amendments?.map((one) => ({ ...one, edits: one.edits ?? one.changes.map(editIn) })),
    gate: gate && { ...gate, advice: gate.advice ?? adviceIn(gate) },
  };
}

/** Formats 1 and 2 stored a change only as a sentence. */
function editIn(sentence: string): AmendmentSummary['edits'][number] {
  const [, candidate] = /^candidate "(.*?)":/.exec(sentence) ?? [];
  if (candidate !== undefined) return { code: 'changed', path: ['candidates', candidate] };
  if (sentence.startsWith('the '))
    return { code: 'changed', path: [sentence.includes(' methods ') ? 'methods' : 'dataset'] };
  const [, key = '', code = 'changed'] = /^(?:resolved: )?(\S*)(?: was (added|removed))?/.exec(sentence)!;
  return { code: code as Change['code'], path: key.split('.') };
}

function adviceIn({ recommended, recommendation }: GateComparison): GateComparison['advice'] {
  const [, lead = '', rest = ''] = /^(None qualifies\b|Use [\w-]+|\S+ is the best so far)?(.*)$/s.exec(recommendation)!;
  const code = recommended === null ? 'none' : lead.startsWith('Use') ? 'use' : 'shadow';
  return { code, lead, rest };
}

/** Whether a stored report.md shows no data. Formats 1 and 2 said so only in a sentence. */
export function isWithoutData(markdown: string): boolean {
  return [WITHOUT_DATA_MARK, 'text and labels are left out of this report'].some((mark) =>
    markdown.includes(mark),
  );
}
