import type { Summary } from '../analysis/summary.js';
import type { ReportDocument, Section } from './document.js';
import { amendmentsSection, originalRulesSection } from './sections/amendments.js';
import { candidatesSection } from './sections/candidates.js';
import { cascadesSection } from './sections/cascades.js';
import { checksSection } from './sections/checks.js';
import { dataSection } from './sections/data.js';
import { descriptiveSection } from './sections/descriptive.js';
import { gateSection } from './sections/gate.js';
import { groupsSection } from './sections/groups.js';
import { diagnosticsSection } from './sections/diagnostics.js';
import { harnessSection } from './sections/harness.js';
import { learningCurvesSection } from './sections/learning-curves.js';
import { historySection } from './sections/history.js';
import { measuresSection } from './sections/measures.js';
import { methodsSection } from './sections/methods.js';
import { probesSection } from './sections/probes.js';
import { pointSection } from './sections/point.js';
import { provenanceSection } from './sections/provenance.js';
import { recalibrationGlance, recalibrationSection } from './sections/recalibration.js';
import { statusSection } from './sections/status.js';
import { verdictsSection } from './sections/verdicts.js';
import { warningsSection } from './sections/warnings.js';

interface Entry {
  /** A section with no blocks is left out. */
  build: (summary: Summary) => Section;
  /** Its place in the view that is read at a glance. Without one, it is in full reports only. */
  glance?: number;
  /** A shorter form for that view. */
  brief?: Entry['build'];
}

/** In the order of a full report. */
const SECTIONS: readonly Entry[] = [
  { build: statusSection, glance: 1 },
  { build: verdictsSection, glance: 3 },
  { build: originalRulesSection, glance: 3.1 },
  { build: amendmentsSection, glance: 3.2 },
  { build: checksSection, glance: 3.5 },
  { build: measuresSection, glance: 4 },
  { build: pointSection, glance: 4.2 },
  { build: gateSection, glance: 4.5 },
  { build: warningsSection, glance: 5 },
  { build: candidatesSection, glance: 2 },
  { build: learningCurvesSection, glance: 4.5 },
  { build: descriptiveSection },
  { build: recalibrationSection, glance: 2.5, brief: recalibrationGlance },
  { build: diagnosticsSection },
  { build: probesSection, glance: 2.8 },
  { build: cascadesSection },
  { build: groupsSection },
  { build: dataSection },
  { build: historySection },
  { build: provenanceSection },
  { build: harnessSection },
  { build: methodsSection },
];

export function buildDocument(summary: Summary, view: 'full' | 'glance'): ReportDocument {
  const entries =
    view === 'full'
      ? SECTIONS
      : SECTIONS.filter(({ glance }) => glance !== undefined).sort((a, b) => a.glance! - b.glance!);
  const sections = entries.map(({ build, brief = build }) =>
    (view === 'full' ? build : brief)(summary),
  );
  return { title: summary.title, sections: sections.filter(({ blocks }) => blocks.length > 0) };
}
