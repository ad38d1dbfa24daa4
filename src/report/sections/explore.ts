import type { Summary } from '../../analysis/summary/summary.js';
import { count, counted } from '../../core/support/format.js';
import { dataFlag, type ReportDetails } from '../details.js';
import type { Section } from '../document.js';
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
    const folder = location?.form === 'copy' ? 'RUN' : '.';
    const scenario = {
      answer: pooled(choice.recommendation),
      columns: pooled(columns),
      rows: rows.map(pooled),
      notes: [...gateRemarks(choice), ...guaranteeNotes(choice)].map(pooled),
      command: `prereg compare ${folder}${flags}${chosen.join('')}${dataFlag(location)}`,
    };
    return [position, scenario] as const;
  });
  const data = {
    controls: controls.map(({ name, initial, steps }) => ({
      name,
      initial,
      steps: steps.map(({ label, replaces }) => ({ label, replaces })),
    })),
    scenarios: Object.fromEntries(scenarios),
    pool: [...pool.keys()].map((json) => JSON.parse(json) as unknown),
  };
  const { question } = [...choices.values()][0]!.settings;
  const lead = 'The command below the table gives the same figures, and accepts any other values.';
  return {
    title: `Try other gates on ${question} (exploratory)`,
    blocks: [{ type: 'explorer', kind: 'gate', lead, data }],
  };
}

export function itemExplorerSection(summary: Summary, { items, tooLarge }: ReportDetails): Section {
  const title = 'Items';
  if (tooLarge) return { title, blocks: [{ type: 'paragraph', text: tooLarge }] };
  if (!items || items.candidates.length === 0) return { blocks: [] };
  const { ids, total, texts } = items;
  const scope =
    ids.length < total
      ? `This page holds an evenly spaced sample of ${count(ids.length)} of the ${counted(total, 'test item')}; prereg inspect reads them all.`
      : `Each model's answer and confidence on all ${counted(total, 'test item')}, before any recalibration.`;
  const limits = texts
    ? 'Texts are cut at 400 characters.'
    : 'It shows no text or label, nor whether an answer is right.';
  return {
    title,
    blocks: [
      {
        type: 'explorer',
        kind: 'items',
        lead: `${scope} ${limits}`,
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
