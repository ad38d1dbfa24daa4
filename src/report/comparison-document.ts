import type { Comparison } from '../gate/comparison.js';
import type { Block, ReportDocument } from './document.js';
import { cascadesSection } from './sections/cascades.js';
import { gateSection } from './sections/gate.js';

export function comparisonDocument(gate: Comparison): ReportDocument {
  const { title, status, overridden } = gate;
  const why =
    overridden.length > 0
      ? `${overridden.join(' and ')} ${overridden.length > 1 ? 'were' : 'was'} set after the run.`
      : 'See the report of the run.';
  const banner: Block[] =
    status === 'confirmatory'
      ? []
      : [
          {
            type: 'banner',
            label: status.toUpperCase(),
            text: `This comparison is not as a lock fixed it: ${why}`,
          },
        ];
  const sections = [{ blocks: banner }, gateSection({ gate }), cascadesSection({ gate })];
  return { title, sections: sections.filter(({ blocks }) => blocks.length > 0) };
}
