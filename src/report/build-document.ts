import type { Summary } from '../analysis/summary/summary.js';
import { seenSentence } from '../core/status.js';
import type { FigureBlock } from './chart.js';
import type { ReportDetails } from './details.js';
import { notes, type Part, type ReportDocument, type Section, type Text } from './document.js';
import { measuresSection } from './measure-table.js';
import { briefCandidatesSection, candidatesSection } from './sections/candidates.js';
import { cascadeFigures, cascadesSection } from './sections/cascades.js';
import { dataSection } from './sections/data.js';
import { confidenceSection, diagnosticsSection, latencySection } from './sections/diagnostics.js';
import { earlyStoppingSection } from './sections/early-stopping.js';
import { errorsSection, groupsSection } from './sections/errors.js';
import { gateExplorerSection, itemExplorerSection } from './sections/explore.js';
import { briefGateSection, gateSection } from './sections/gate.js';
import { harnessSection } from './sections/harness.js';
import { amendmentsSection, historySection } from './sections/history.js';
import { learningCurvesFigure, learningCurvesSection } from './sections/learning-curves.js';
import { limitsSection, methodsSection } from './sections/methods.js';
import { briefOpeningSection, openingSection, warningsSection } from './sections/opening.js';
import { pointSection, tradeOffFigure } from './sections/point.js';
import { probesFigure, probesSection } from './sections/probes.js';
import { provenanceSection } from './sections/provenance.js';
import { recalibrationSection } from './sections/recalibration.js';
import { reproduceSection } from './sections/reproduce.js';
import { briefVerdictsSection, checksSection, verdictsSection } from './sections/verdicts.js';

const DECLARED: Record<Summary['status'], Part> = {
  confirmatory: {
    title: 'Pre-registered',
    lead: 'The claims, rules and budgets in this part were locked before this run began. That does not show that the test rows were new: an earlier run under another lock may have scored them.',
  },
  amended: {
    title: 'Pre-registered, then amended',
    lead: 'The plan was locked and later changed. Every amendment is listed in this part.',
  },
  stopped: {
    title: 'Declared, but stopped early',
    lead: 'The claims, rules and budgets in this part come from the spec, which planned more items.',
  },
  exploratory: {
    title: 'Declared, but not locked',
    lead: 'The claims, rules and budgets in this part come from the spec. They were not locked, so they may have been chosen after the results.',
  },
};

/** The parts of a full report, which separate declared results from descriptive ones. */
const PARTS = {
  declared: ({ status, seen }: Summary): Part =>
    seen
      ? {
          title: 'Locked after the rows were seen',
          lead: `${seenSentence(seen)}, so the claims, rules and budgets in this part may have been chosen to suit the results.`,
        }
      : DECLARED[status],
  descriptive: (): Part => ({
    title: 'Not pre-registered',
    lead: 'This part describes the run. No verdict depends on it, and it is not corrected for multiple comparisons: treat what stands out as a hypothesis for the next study.',
  }),
  explore: (): Part => ({
    title: 'Explore',
    lead: 'Everything in this part is exploratory. What you choose here is chosen with the test results in view, so confirm it on new items.',
  }),
  record: (): Part => ({
    title: 'The record',
    lead: 'What was run and how, what it cannot show, and how to check it.',
  }),
};

interface Entry {
  /** A section with no blocks is left out. */
  build: (summary: Summary, details: ReportDetails) => Section;
  /** Figures that follow the blocks. */
  figures?: (summary: Summary) => FigureBlock[];
  /** The HTML page collapses the section, unless it holds a warning. */
  folded?: boolean;
}

/** The sections that follow the first screen, in order. */
const SECTIONS: Record<keyof typeof PARTS, readonly Entry[]> = {
  declared: [
    { build: verdictsSection },
    { build: earlyStoppingSection },
    { build: amendmentsSection },
    { build: gateSection },
    { build: checksSection, folded: true },
    { build: measuresSection },
  ],
  descriptive: [
    { build: candidatesSection },
    { build: pointSection, figures: tradeOffFigure },
    { build: probesSection, figures: probesFigure, folded: true },
    { build: cascadesSection, figures: cascadeFigures, folded: true },
    { build: learningCurvesSection, figures: learningCurvesFigure, folded: true },
    { build: confidenceSection, folded: true },
    { build: recalibrationSection, folded: true },
    { build: latencySection, folded: true },
    { build: diagnosticsSection, folded: true },
    { build: groupsSection, folded: true },
    { build: errorsSection, folded: true },
  ],
  explore: [{ build: gateExplorerSection }, { build: itemExplorerSection }],
  record: [
    { build: dataSection, folded: true },
    { build: historySection, folded: true },
    { build: provenanceSection, folded: true },
    { build: harnessSection, folded: true },
    { build: methodsSection, folded: true },
    { build: limitsSection },
    { build: reproduceSection },
  ],
};

/** `glance` is the terminal's default view: the answer, the candidates, the verdicts and every warning. */
export function buildDocument(
  summary: Summary,
  view: 'full' | 'glance',
  details: ReportDetails = {},
): ReportDocument {
  const sections =
    view === 'full'
      ? [openingSection(summary, details), ...detailSections(summary, details)]
      : briefSections(summary);
  return { title: summary.title, sections: sections.filter(({ blocks }) => blocks.length > 0) };
}

function detailSections(summary: Summary, details: ReportDetails = {}): Section[] {
  return (Object.keys(SECTIONS) as (keyof typeof SECTIONS)[]).flatMap((name) =>
    SECTIONS[name].map(({ build, figures, folded }) => {
      const section = build(summary, details);
      return {
        title: section.title,
        part: PARTS[name](summary),
        folded: (section.folded ?? folded) && warningsIn(section).length === 0,
        blocks: [...section.blocks, ...(figures?.(summary) ?? [])],
      };
    }),
  );
}

function briefSections(summary: Summary): Section[] {
  const shown = [
    briefOpeningSection(summary),
    briefCandidatesSection(summary),
    briefGateSection(summary),
    ...(summary.point?.decided_by === 'gate' ? [] : [pointSection(summary)]),
    briefVerdictsSection(summary),
    ...(Object.keys(summary.hypotheses).length > 0 ? [] : [measuresSection(summary)]),
  ];
  const said = new Set(shown.flatMap(warningsIn).map((text) => JSON.stringify(text)));
  const unsaid = detailSections(summary)
    .flatMap(warningsIn)
    .filter((text) => !said.has(JSON.stringify(text)));
  const { title, blocks } = warningsSection(summary);
  return [...shown, { title, blocks: [...notes(unsaid, 'warning'), ...blocks] }];
}

function warningsIn({ blocks }: Section): Text[] {
  return blocks.flatMap((block) =>
    block.type === 'notes' && block.tone === 'warning' ? block.items : [],
  );
}
