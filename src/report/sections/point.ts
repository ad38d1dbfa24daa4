import { mayAct } from '../../analysis/gate/resolve-gate.js';
import type { PointSummary } from '../../analysis/summarise-point.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { ranksByRisk } from '../../core/gate-schema.js';
import { notesOf, sentenceOf } from '../../core/note.js';
import { percent } from '../../core/support/format.js';
import { mapValues } from '../../core/support/records.js';
import { shortcutsOf } from '../../points/point.js';
import { definitionOf, hasBill, type Point } from '../../points/table.js';
import { figure, type Axis, type FigureBlock, type Series } from '../chart.js';
import {
  muted,
  notes,
  right,
  type Block,
  type Column,
  type Section,
  type Text,
} from '../document.js';
import { gridRemarks, whyNoEstimate, whyNoInterval } from '../figure-notes.js';
import { styleIndexOf } from '../figures/series.js';
import { withInterval } from './gate.js';

export function pointSection(summary: Summary): Section {
  const { point, stopped } = summary;
  if (!point) return { blocks: [] };
  const definition = definitionOf(point.settings);
  const ungated: Block[] =
    point.decided_by === 'gate'
      ? [
          { type: 'heading', text: 'Without the gate, following every answer' },
          ...table(point, 'without_gate'),
        ]
      : [];
  const tables = [...table(point, 'figures'), ...ungated];
  return {
    title: definition.title,
    blocks: [
      { type: 'paragraph', text: whatDecides(point, summary) },
      // A gate's own table already shows the saving and the harm.
      ...(summary.gate?.point
        ? [
            {
              type: 'fold',
              title: 'All figures, with and without the gate',
              blocks: tables,
            } as const,
          ]
        : tables),
      ...notes(definition.cautions?.({ stopped: stopped !== undefined }) ?? [], 'warning'),
    ],
  };
}

export function pointFigureTitle(settings: Point, key: string): string {
  return definitionOf(settings).figures(settings)[key]?.title ?? 'Recall@k';
}

function whatDecides({ settings, decided_by }: PointSummary, { gate }: Summary): string {
  if (!decided_by)
    return 'Each list is ranked by P(yes). Ties count by their expected value, and failures rank last.';
  const { row, stopped, ...terms } = definitionOf(settings).shortcut!;
  const taken = hasBill(settings) ? 'chosen, to be pruned when the schedule allows,' : terms.taken;
  const answers = shortcutsOf(settings).map((answer) => `"${answer}"`);
  const rule = `${row} is ${taken.toLowerCase()} where the answer is ${answers.join(' or ')}`;
  const safe = stopped
    ? 'The hook stops every other one, also after a failed call.'
    : 'A failed call takes the safe path.';
  if (decided_by === 'answer') return `${rule}, however unsure. ${safe}`;
  const only =
    stopped || mayAct(gate!.settings)
      ? ''
      : ' This gate is exported with no act tier, so these figures show what it would do if it had one.';
  if (ranksByRisk(gate!.settings))
    return `${row} is ${taken.toLowerCase()} where its risk is within the gate's threshold. ${safe}${only}`;
  return `${rule} and the gate acts on it. ${safe}${only}`;
}

function table(point: PointSummary, which: 'figures' | 'without_gate'): Block[] {
  const results = new Map(
    Object.entries(point.candidates).map(([who, result]) => [who, result[which]!]),
  );
  const keys = Object.keys([...results.values()][0]!);
  const titleOf = (key: string): string => pointFigureTitle(point.settings, key);
  const { references } = definitionOf(point.settings);
  const titles = [...keys.map(titleOf), ...(references ? [references.column.title] : [])];
  const rows = [...results].map(([who, figures]): Text[] => [
    who,
    ...keys.map((key) => withInterval(figures[key]!)),
    ...(references
      ? [percent(references.column.value(mapValues(figures, (it) => it.estimate!)))]
      : []),
  ]);
  const fixed = Object.entries(point.references ?? {}).map(([name, values]): Text[] => [
    muted(name.replace('_', ' ')),
    ...keys.map((key) => (key in values ? percent(values[key]!) : '')),
    '',
  ]);
  const columns: Column[] = [{ title: 'Candidate', wraps: true }, ...titles.map(right)];
  const blocks: Block[] = [{ type: 'table', columns, rows: [...rows, ...fixed] }];
  const remarks = gridRemarks(
    [...results.keys()],
    keys.map((key) => ({
      title: titleOf(key),
      remarks(who) {
        const figure = results.get(who)![key]!;
        const told = which === 'figures' ? [] : point.candidates[who]!.figures[key]!.notes;
        return [
          ...whyNoEstimate(figure),
          ...whyNoInterval(figure),
          ...notesOf(figure).filter((one) => !told.includes(sentenceOf(one))),
        ];
      },
    })),
  );
  return [
    ...blocks,
    ...notes(references && which === 'figures' ? [references.legend, ...remarks] : remarks),
  ];
}

/** What every threshold would have given at the decision point. */
export function tradeOffFigure(summary: Summary): FigureBlock[] {
  const { point } = summary;
  // The first screen has the gate's own curves, unless this point has other axes.
  if (!point || (point.decided_by === 'gate' && !definitionOf(point.settings).axes)) return [];
  const ranks = point.decided_by === undefined;
  const axis = (key: string): Axis => ({
    label: pointFigureTitle(point.settings, key),
    scale: 'share',
  });
  const x: Axis = ranks ? { label: 'Results read (k)', scale: 'number' } : axis(point.axes.x);
  const y = axis(point.axes.y);
  const series = Object.entries(point.candidates)
    .filter(([name]) => !summary.candidates[name]?.baseline)
    .map(([name, { curve, figures }]): Series => {
      const [across, up] = [point.axes.x, point.axes.y].map(
        (key) => figures[key]?.estimate ?? null,
      );
      const dots = across === null || up === null ? [] : [{ x: across!, y: up! }];
      return { name, styleIndex: styleIndexOf(summary, name), line: curve, dots };
    });
  const stands = series.flatMap(({ name, dots }) =>
    dots!.map((dot) => ` ${name} stands at ${percent(dot.y)} for ${percent(dot.x)}.`),
  );
  return figure({
    name: 'trade-off',
    title: 'The trade-off',
    caption: ranks
      ? 'The share of the relevant results that are among the first k. Higher is better.'
      : 'Each curve is what every threshold on the probability would have given, in hindsight on the test rows. The large symbol is where the candidate stands.',
    panels: [
      {
        type: 'curves',
        title: ranks ? 'Recall by depth' : 'At every threshold',
        alt: `${y.label} against ${x.label}.${stands.join('')}`,
        x,
        y,
        series,
      },
    ],
  });
}
