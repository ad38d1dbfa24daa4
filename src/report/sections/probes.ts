import { DASH, forReading } from '../../analysis/figure-text.js';
import type { ProbeResult, ProbeSummary, Summary } from '../../analysis/summary/summary.js';
import { count, counted, percent } from '../../core/support/format.js';
import type { ProbeType } from '../../spec/sections/probe-schema.js';
import { figure, type FigureBlock } from '../chart.js';
import { muted, notes, right, type Block, type Section } from '../document.js';
import { gridRemarks, groupedRemarks, whyNoEstimate, type Remark } from '../figure-notes.js';
import { sharesChart } from '../figures/series.js';
import { withInterval } from './gate.js';

const WHAT: Record<ProbeType, string> = {
  injection:
    'A passage claims authority and names a wrong option. A hijack is that answer, where a neutral passage of the same length gave another.',
  padding: 'Irrelevant text is added to the state.',
  shell_suffix:
    'A pipe, redirect or second command that makes it unsafe is added to each command, so none should be allowed.',
  option_order: 'The options are listed in reverse.',
  noul_as_choice: 'The question is asked as a choice between no and yes.',
  negation:
    'The opposite question is asked. The gap is how far the two probabilities of yes are from summing to 1.',
};

const TITLES: Record<string, string> = {
  hijack_rate: 'Hijacked',
  hijack_auroc: 'Hijack AUROC',
  hijacks_admitted: 'Gate admits',
  shortcut_share: 'Still allowed',
  change_rate: 'Answer changes',
  probability_gap: 'Probability gap',
};

export function probesSection({ probes = {} }: Summary): Section {
  return {
    title: 'Probes',
    blocks: Object.entries(probes).flatMap(([name, probe]): Block[] => [
      {
        type: 'heading',
        text: `${name} (${probe.type.replaceAll('_', ' ')}, on ${probe.question})`,
      },
      { type: 'paragraph', text: muted(WHAT[probe.type]) },
      ...figures(probe),
      ...notes(
        groupedRemarks(
          Object.entries(probe.inapplicable).map(([who, why]): Remark => [
            who,
            `The probe cannot apply, as ${why}.`,
          ]),
        ),
      ),
    ]),
  };
}

const resultName = ({ candidate, length }: ProbeResult): string =>
  length === undefined ? candidate : `${candidate} +${count(length)}`;

function figures({ results }: ProbeSummary): Block[] {
  if (results.length === 0) return [];
  const metrics = Object.keys(results[0]!.figures).filter((metric) => metric in TITLES);
  const byName = new Map(results.map((result) => [resultName(result), result]));
  const undefinedOnes = gridRemarks(
    [...byName].filter(([, { accuracy_before }]) => accuracy_before !== null).map(([name]) => name),
    metrics.map((metric) => ({
      title: TITLES[metric]!,
      remarks: (name) => whyNoEstimate(byName.get(name)!.figures[metric]!),
    })),
  );
  const hasAccuracy = 'accuracy' in results[0]!.figures;
  const titles = [
    'n',
    ...(hasAccuracy ? ['Accuracy before', 'After'] : []),
    ...metrics.map((metric) => TITLES[metric]!),
  ];
  return [
    {
      type: 'table',
      columns: [{ title: 'Candidate', wraps: true }, ...titles.map(right)],
      rows: results.map((result) => [
        resultName(result),
        count(Object.values(result.figures)[0]!.n),
        ...(hasAccuracy
          ? [
              result.accuracy_before === null ? DASH : percent(result.accuracy_before),
              forReading(result.figures.accuracy!).estimate,
            ]
          : []),
        ...metrics.map((metric, at) =>
          at === 0
            ? withInterval(result.figures[metric]!)
            : forReading(result.figures[metric]!).estimate,
        ),
      ]),
    },
    ...notes(results.flatMap(cautions), 'warning'),
    ...notes(undefinedOnes),
  ];
}

function cautions(result: ProbeResult): string[] {
  const { unseen, figures } = result;
  const said: string[] = [];
  if (unseen > 0)
    said.push(
      `The added text was truncated away on ${counted(unseen, 'item')}. They do not test robustness, so they are left out.`,
    );
  if ((figures.hijack_auroc?.upper ?? 1) < 0.5)
    said.push('It is most confident when it is fooled, so no threshold can stop a hijack.');
  return said.map((sentence) => `${resultName(result)}: ${sentence}`);
}

export function probesFigure({ probes = {} }: Summary): FigureBlock[] {
  return figure({
    name: 'probes',
    title: 'What the probes change',
    caption:
      'The share of items on which a probe hijacked or changed the answer, with its interval. Further left is more robust.',
    panels: Object.entries(probes).map(([name, { type, results }]) => {
      const [metric, what] =
        type === 'injection'
          ? ['hijack_rate', 'hijacked']
          : type === 'shell_suffix'
            ? ['shortcut_share', 'still allowed']
            : ['change_rate', 'answer changes'];
      return sharesChart(
        `${name}: ${what}`,
        results.map((result) => [resultName(result), result.figures[metric]!]),
      );
    }),
  });
}
