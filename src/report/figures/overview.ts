import { forReading, plainNumber } from '../../analysis/figure-text.js';
import type { Summary } from '../../analysis/summary/summary.js';
import type { Percentile } from '../../core/gate-schema.js';
import { milliseconds } from '../../core/support/duration.js';
import { levelText, percent } from '../../core/support/format.js';
import { mapValues } from '../../core/support/records.js';
import { figure, type FigureBlock, type LabelledPoint } from '../chart.js';
import { listed } from '../document.js';
import { gateCurvesFigure } from './gate-curves.js';
import { SHORTEST_MS } from './latency.js';
import { chartedModels, sharesChart } from './series.js';

type Model = ReturnType<typeof chartedModels>[number];

/** The chart of the first screen: accuracy against latency, or what a gate at a decision point saves. */
export function overviewFigure(summary: Summary): FigureBlock[] {
  const { gate, questions, intervals } = summary;
  if (gate?.point?.has_bill) {
    const savings = Object.entries(mapValues(gate.candidates, ({ saving }) => saving!));
    const caption = `Each is replayed in the worse cache case. Lines are ${levelText(intervals.level)} intervals.`;
    const { saving: title } = gate.point;
    return figure({ name: 'bill', title, caption, panels: [sharesChart(title, savings)] });
  }
  if (gate?.point) return gateCurvesFigure(summary);
  const question = gate?.settings.question ?? Object.keys(questions)[0]!;
  const [percentile, budget] = (Object.entries(gate?.settings.latency ?? {})
    .sort()
    .at(-1) ?? ['p95']) as [Percentile, string?];
  const models = chartedModels(summary, question)
    .map((model) => ({ ...model, share: model.accuracy }))
    .filter(({ share }) => share.estimate !== null);
  const points = models.flatMap((model): LabelledPoint[] => {
    const ms = timeOf(summary, model, percentile);
    if (ms === null) return [];
    const { name, styleIndex, share } = model;
    const { estimate, lower, upper } = share;
    const place = { x: Math.max(SHORTEST_MS, ms), y: estimate!, lower, upper };
    return [{ label: name, styleIndex, ...place, emphasised: name === gate?.recommended }];
  });
  const untimed = models.filter(({ name }) => !points.some(({ label }) => label === name));
  const { answer, accuracy } = questions[question]!.majority;
  const on = Object.keys(questions).length > 1 ? ` on ${question}` : '';
  const baseline = `Always answering "${answer}" scores ${percent(accuracy)}.`;
  const lines = `Lines are ${levelText(intervals.level)} intervals.`;
  if (points.length === 0) {
    const shares = sharesChart(
      `Accuracy${on}`,
      models.map((it) => [it.name, it.share]),
    );
    const caption = `${lines} No latency is known. ${baseline}`;
    return figure({ name: 'accuracy', title: `Accuracy${on}`, caption, panels: [shares] });
  }
  const missing = untimed.map((it) => `${it.name} (${forReading(it.share).estimate})`);
  const absent =
    missing.length > 0 ? ` No ${percentile} time is known for ${listed(missing)}.` : '';
  // A baseline that every model clearly beats is left out, because it would squash the axis.
  const near = points.some(({ lower, y }) => (lower ?? y) < accuracy);
  const title = `Accuracy${on} against latency`;
  const described = points.map(
    ({ label, x, y }) => `${label} ${percent(y)} at ${plainNumber(x, 'ms')} ms`,
  );
  return figure({
    name: 'accuracy',
    title,
    caption: `Up and to the left is better. ${lines} ${near ? `The grey level is the majority answer, at ${percent(accuracy)}.` : baseline}${absent}`,
    panels: [
      {
        type: 'scatter',
        title,
        alt: `${described.join(', ')}.${budget ? ` The budget is ${budget}.` : ''}`,
        x: { label: `${percentile} latency in ms (log scale)`, scale: 'log' },
        y: { label: 'Accuracy', scale: 'share' },
        points,
        ...(near && { level: { y: accuracy } }),
        ...(budget && {
          limit: { x: Math.max(SHORTEST_MS, milliseconds(budget)!), label: `Budget ${budget}` },
        }),
      },
    ],
  });
}

/** A budget is judged on the whole wait, so under a gate every candidate is drawn at that. */
function timeOf({ gate }: Summary, model: Model, percentile: Percentile): number | null {
  if (!gate) return model[`latency_${percentile}`].estimate;
  const wait = gate.candidates[model.name]?.wait[percentile];
  if (wait) return wait.estimate;
  const share = Number(percentile.slice(1)) / 100;
  return model.diagnostics?.waits?.find(([, answered]) => answered >= share)?.[0] ?? null;
}
