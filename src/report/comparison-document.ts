import type { Comparison } from '../analysis/gate/comparison.js';
import { gateCaveats } from './answer.js';
import { strong, type Block, type ReportDocument } from './document.js';
import { cascadesSection } from './sections/cascades.js';
import { baselinesSection, gateSection } from './sections/gate.js';

const STATUS_NOTES = {
  exploratory: 'The run was exploratory, or its spec declares no gate.',
  amended: 'The spec was amended after it was locked. See the report of the run.',
  stopped: 'The run was stopped early. See its report.',
};

export function comparisonDocument(gate: Comparison): ReportDocument {
  const answer: Block = {
    type: 'answer',
    text: strong(gate.recommendation),
    caveats: gateCaveats(gate),
  };
  const sections = [
    { blocks: banner(gate) },
    { blocks: [answer] },
    gateSection({ gate }),
    baselinesSection(gate),
    cascadesSection({ gate }),
  ];
  return { title: gate.title, sections: sections.filter(({ blocks }) => blocks.length > 0) };
}

function banner({ status, overridden }: Comparison): Block[] {
  if (status === 'confirmatory') return [];
  const text =
    overridden.length > 0
      ? `These settings were chosen after the run, and are not in the lock: ${overridden.join(', ')}.`
      : STATUS_NOTES[status];
  return [{ type: 'banner', label: status.toUpperCase(), text }];
}
