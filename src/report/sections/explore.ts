import type { Summary } from '../../analysis/summary/summary.js';
import { count, counted } from '../../core/support/format.js';
import { dataFlag, type Location, type ReportDetails } from '../details.js';
import { code, link, strong, type Block, type Section } from '../document.js';
import { modelsOn } from '../figures/series.js';
import { gateRemarks, gateTable, guaranteeNotes } from './gate.js';

export function gateExplorerSection(
  _summary: Summary,
  { gates, location }: ReportDetails,
): Section {
  if (!gates) return { blocks: [] };
  const { controls, choices, flags } = gates;
  // Most rows and notes recur in many scenarios, so each is stored once.
  const pool = new Map<string, number>();
  const pooled = (value: unknown): number => {
    const key = JSON.stringify(value);
    if (!pool.has(key)) pool.set(key, pool.size);
    return pool.get(key)!;
  };
  const scenarios = [...choices].map(([position, choice]) => {
    const { columns, rows } = gateTable(choice);
    const chosen = position.split(',').map((step, at) => controls[at]!.steps[Number(step)]!.flags);
    const scenario = {
      answer: pooled([strong(choice.advice.lead), choice.advice.rest]),
      columns: pooled(columns),
      rows: rows.map(pooled),
      notes: [...gateRemarks(choice), ...guaranteeNotes(choice)].map(pooled),
      command: commandAt(location, 'compare', flags + chosen.join('')),
    };
    return [position, scenario] as const;
  });
  const data = {
    controls: controls.map(({ name, initial, steps }) => ({
      name,
      initial,
      steps: steps.map(({ label }) => label),
    })),
    scenarios: Object.fromEntries(scenarios),
    pool: [...pool.keys()].map((json) => JSON.parse(json) as unknown),
  };
  const { question } = [...choices.values()][0]!.settings;
  const lead = 'The command below the table gives the same figures, and accepts any other values.';
  const instead = [
    'To try other budgets, limits and thresholds, run ',
    code(commandAt(location, 'compare', flags)),
    ' with ',
    code('--latency'),
    ', a limit or ',
    code('--threshold'),
    '.',
  ];
  return {
    title: `Try other gates on ${question} (exploratory)`,
    blocks: [{ type: 'explorer', kind: 'gate', lead, data, instead }],
  };
}

function commandAt(location: Location | undefined, verb: string, flags = ''): string {
  return `prereg ${verb} ${location?.form === 'copy' ? 'RUN' : '.'}${flags}${dataFlag(location)}`;
}

function howToAddTexts(location: Location | undefined): Block[] {
  const dataset = location?.datasetUrl ? link('the dataset', location.datasetUrl) : 'the dataset';
  return [
    {
      type: 'paragraph',
      text: [
        'This report has no texts or labels, so it cannot show which answers are wrong. This command reads ',
        dataset,
        ', and writes a copy that does:',
      ],
    },
    {
      type: 'verbatim',
      text: commandAt(location, 'report', ' --with-data --out ../../with-texts'),
    },
  ];
}

export function itemExplorerSection(
  summary: Summary,
  { items, tooLarge, location }: ReportDetails,
): Section {
  const title = 'Items';
  if (tooLarge) return { title, blocks: [{ type: 'paragraph', text: tooLarge }] };
  if (!items || items.candidates.length === 0) return { blocks: [] };
  const { ids, total, texts } = items;
  const scope =
    ids.length < total
      ? `This page holds an evenly spaced sample of ${count(ids.length)} of the ${counted(total, 'test item')}; prereg inspect reads them all.`
      : `Each model's answer and confidence on all ${counted(total, 'test item')}, before any recalibration.`;
  return {
    title,
    blocks: [
      ...(texts ? [] : howToAddTexts(location)),
      {
        type: 'explorer',
        kind: 'items',
        lead: texts ? `${scope} Texts are cut at 400 characters.` : scope,
        instead: [
          'To list errors and disagreements, run ',
          code(commandAt(location, 'inspect')),
          '.',
        ],
        data: { ...items, ranking: ranking(summary) },
      },
    ],
  };
}

/** The recommended model and then the most accurate, so that the controls start with the two that matter. */
function ranking(summary: Summary): string[] {
  const { gate, questions } = summary;
  const recommended = (name: string): number => Number(name === gate?.recommended);
  return modelsOn(summary, gate?.settings.question ?? Object.keys(questions)[0]!)
    .sort(
      (a, b) =>
        recommended(b.name) - recommended(a.name) || b.accuracy.estimate! - a.accuracy.estimate!,
    )
    .map(({ name }) => name);
}
