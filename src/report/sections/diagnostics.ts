import { DASH, plainNumber } from '../../analysis/figure-text.js';
import {
  DIAGNOSTIC_METRICS,
  type DiagnosticMetric,
  type Diagnostics,
} from '../../analysis/summary/diagnostics.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { count, percent } from '../../core/support/format.js';
import { resultsOn } from '../descriptive-metrics.js';
import {
  muted,
  notes,
  right,
  type Block,
  type Column,
  type Section,
  type Text,
} from '../document.js';
import { estimateNotes, gridRemarks, whyNoEstimate } from '../figure-notes.js';
import { rankingFigures, reliabilityFigures } from '../figures/confidence.js';
import { latencyFigure } from '../figures/latency.js';
import { chartedModels } from '../figures/series.js';

const TITLES: Record<DiagnosticMetric, string> = {
  macro_f1: 'Macro F1',
  nll: 'NLL',
  brier: 'Brier',
  ece_floor: 'ECE floor',
  aurc: 'AURC',
  tied_at_top: 'Tied at top',
};
const COVERAGES = [0.25, 0.5, 0.75, 0.9, 1];
const MOST_LISTED = 5;

type ByCandidate = (readonly [string, Diagnostics])[];

export function diagnosticsSection(summary: Summary): Section {
  return {
    title: 'Diagnostics, without intervals',
    blocks: Object.keys(summary.questions).flatMap((question): Block[] => {
      const all = [...resultsOn(summary, question)].flatMap(([who, { diagnostics }]) =>
        diagnostics ? [[who, diagnostics] as const] : [],
      );
      if (all.length === 0) return [];
      const charted = chartedModels(summary, question).map(({ name }) => name);
      const models = all.filter(([who]) => charted.includes(who));
      return [
        { type: 'heading', text: question },
        ...figures(all),
        ...riskCoverage(models),
        ...worstOptions(models),
        ...confusions(models),
      ];
    }),
  };
}

function figures(all: ByCandidate): Block[] {
  const byName = new Map(all);
  const remarks = gridRemarks(
    [...byName.keys()],
    DIAGNOSTIC_METRICS.map((metric) => ({
      title: TITLES[metric],
      remarks(who) {
        const figure = byName.get(who)![metric];
        return figure.estimate === null ? whyNoEstimate(figure) : estimateNotes(figure);
      },
    })),
  );
  const rows = all.map(([who, found]) => [
    who,
    ...DIAGNOSTIC_METRICS.map((metric) => {
      const { estimate } = found[metric];
      return metric === 'tied_at_top' ? share(estimate) : plainNumber(estimate, 'score');
    }),
  ]);
  const lead =
    'The ECE floor is what a perfectly calibrated model would show with the same probabilities. AURC is the area under the risk-coverage curve; lower is better.';
  const titles = DIAGNOSTIC_METRICS.map((metric) => TITLES[metric]);
  return [...table(lead, ['Candidate'], titles, rows), ...notes(remarks)];
}

function riskCoverage(all: ByCandidate): Block[] {
  const rows = all
    .filter(([, found]) => found.risk_coverage.length > 0)
    .map(([who, found]): Text[] => [
      who,
      ...COVERAGES.map((wanted): Text => {
        const { risk, coverage } = found.risk_coverage.find((point) => point.coverage >= wanted)!;
        return [percent(risk), muted(` (${percent(coverage)})`)];
      }),
    ]);
  const lead =
    'Risk and coverage: the error rate of the most confident answers, with the share really kept, since ties stay together.';
  const titles = COVERAGES.map((coverage) => `Keep ${coverage * 100}%`);
  return table(lead, ['Candidate'], titles, rows);
}

function worstOptions(all: ByCandidate): Block[] {
  const rows = all.flatMap(([who, { options }]) =>
    options
      .filter(({ support, f1 }) => support > 0 && f1 < 1)
      .sort((a, b) => a.f1 - b.f1 || b.support - a.support)
      .slice(0, MOST_LISTED)
      .map(({ option, support, recall, precision, f1 }) => [
        who,
        option,
        count(support),
        share(recall),
        share(precision),
        plainNumber(f1, 'score'),
      ]),
  );
  const lead =
    'The options with the lowest F1; summary.json has all. One that was never the answer has no precision.';
  return table(lead, ['Candidate', 'Option'], ['Rows', 'Recall', 'Precision', 'F1'], rows);
}

function confusions(all: ByCandidate): Block[] {
  const rows = all.flatMap(([who, found]) =>
    found.confusions
      .slice(0, MOST_LISTED)
      .map(({ label, answer, n }) => [who, label, answer, count(n)]),
  );
  return table('The most confused pairs.', ['Candidate', 'Label', 'Answer'], ['Rows'], rows);
}

function table(lead: string, names: string[], numbers: string[], rows: Text[][]): Block[] {
  if (rows.length === 0) return [];
  const columns = [
    ...names.map((title): Column => ({ title, wraps: true })),
    ...numbers.map(right),
  ];
  return [
    { type: 'paragraph', text: lead },
    { type: 'table', columns, rows },
  ];
}

function share(value: number | null): string {
  return value === null ? DASH : percent(value);
}

export function confidenceSection(summary: Summary): Section {
  return {
    title: 'Confidence',
    blocks: [...reliabilityFigures(summary), ...rankingFigures(summary)],
  };
}

export function latencySection(summary: Summary): Section {
  return { title: 'Latency', blocks: latencyFigure(summary) };
}
