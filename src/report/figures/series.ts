import { DASH, forReading } from '../../analysis/figure-text.js';
import type { CandidateOnQuestion, Figure, Summary } from '../../analysis/summary/summary.js';
import { ranksByRisk } from '../../core/gate-schema.js';
import type { Axis, IntervalsChart } from '../chart.js';
import { resultsOn } from '../descriptive-metrics.js';

export const wholeShare = (label: string): Axis => ({ label, scale: 'share', domain: [0, 1] });

/** The first styles are the clearest, so baselines and the smaller sizes of a learning curve come last. */
export function styleIndexOf(summary: Summary, name: string): number {
  const smaller = smallerSizes(summary);
  const rank = (who: string): number =>
    summary.candidates[who]?.baseline ? 2 : Number(smaller.includes(who));
  return Object.keys(summary.candidates)
    .sort((a, b) => rank(a) - rank(b))
    .indexOf(name);
}

function smallerSizes({ learning_curves = {} }: Summary): string[] {
  return Object.values(learning_curves)
    .flatMap(({ questions }) => Object.values(questions)[0]!.points.slice(0, -1))
    .map(({ candidate }) => candidate);
}

/** The models that charts compare. A learning curve's smaller sizes have a chart of their own. */
export function chartedModels(summary: Summary, question: string): ReturnType<typeof modelsOn> {
  const smaller = smallerSizes(summary).filter((name) => name !== summary.gate?.recommended);
  return modelsOn(summary, question).filter(({ name }) => !smaller.includes(name));
}

/** A majority candidate has one answer and one confidence, so its curves say nothing. */
export function modelsOn(
  summary: Summary,
  question: string,
): (CandidateOnQuestion & { name: string; styleIndex: number })[] {
  return [...resultsOn(summary, question)]
    .filter(([name]) => !summary.candidates[name]?.baseline)
    .map(([name, result]) => ({ ...result, name, styleIndex: styleIndexOf(summary, name) }));
}

/** Names the question only where there are several. */
export function titleOn({ questions }: Summary, title: string, question: string): string {
  return Object.keys(questions).length > 1 ? `${title}: ${question}` : title;
}

/** Where harm is rare, a good gate can be less accurate than the majority answer, so accuracy misleads. */
export function isJudgedByHarm({ gate }: Summary, question: string): boolean {
  return (
    gate?.settings.question === question &&
    (ranksByRisk(gate.settings) || gate.point?.has_bill === true)
  );
}

/** A row for each share that is defined. */
export function sharesChart(title: string, shares: [name: string, Figure][]): IntervalsChart {
  const rows = shares.flatMap(([name, share]) => {
    const { estimate, lower, upper } = share;
    if (estimate === null) return [];
    const text = forReading(share);
    const interval = text.interval === DASH ? '' : ` (${text.interval.replaceAll('%', '')})`;
    return [{ label: `${name}: ${text.estimate}${interval}`, estimate, lower, upper }];
  });
  const alt = `${title}. ${rows.map(({ label }) => label).join('; ')}.`;
  return { type: 'intervals', title, alt, scale: 'share', rows, cutoffs: [] };
}
