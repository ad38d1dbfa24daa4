import { isDoubtful } from '../../analysis/calibration/summarise-recalibration.js';
import { DASH, forReading } from '../../analysis/figure-text.js';
import {
  RECALIBRATION_METRICS,
  type RecalibrationEffect,
  type Summary,
} from '../../analysis/summary/summary.js';
import type { Fit } from '../../core/recalibration.js';
import { count, counted, levelText } from '../../core/support/format.js';
import {
  notes,
  right,
  type Column,
  type Section,
  type TableBlock,
  type Text,
} from '../document.js';
import { gridRemarks, whyNoEstimate } from '../figure-notes.js';

const TITLES = { ece: 'ECE', nll: 'NLL', brier: 'Brier', auroc: 'Confidence AUROC' };
const METHODS = { temperature: 'temperature', platt: 'Platt', isotonic: 'isotonic' };

interface Line extends RecalibrationEffect {
  who: string;
  question: string;
  scope: string;
  fit: Fit;
}

/** The fits, and every figure before and after. */
export function recalibrationSection(summary: Summary): Section {
  const lines = linesOf(summary);
  if (lines.length === 0) return { blocks: [] };
  const subjects = new Map(lines.map((line) => [`${line.who} on ${line.question}`, line]));
  const rows = count(summary.dataset.rows.calibration);
  return {
    title: titleOf(summary),
    blocks: [
      {
        type: 'paragraph',
        text: `Fitted on the ${rows} calibration rows and scored on the test rows, before → after. No answer changes. Intervals treat the fit as fixed.`,
      },
      table(lines, {
        Scope: ({ scope }) => scope,
        Fit: fitText,
        Rows: ({ fit }) => count(fit.fitted_rows),
        'Floored in test': ({ floored }) => count(floored),
      }),
      table(lines, {
        ...Object.fromEntries(RECALIBRATION_METRICS.map((name) => [TITLES[name], change(name)])),
        [`ECE after, ${levelText(summary.intervals.level)} interval`]: ({ after }) =>
          forReading(after.ece).interval,
      }),
      ...notes([
        ...Object.values(summary.candidates).flatMap((it) => it.recalibration?.notes ?? []),
        ...gridRemarks(
          [...subjects.keys()],
          RECALIBRATION_METRICS.map((name) => ({
            title: TITLES[name],
            remarks: (subject) => whyNoEstimate(subjects.get(subject)!.after[name]),
          })),
        ),
      ]),
    ],
  };
}

function titleOf({ candidates }: Summary): string {
  const { method, by } = Object.values(candidates)[0]!.recalibration!;
  return `Recalibration (${METHODS[method]}, ${by === 'global' ? by : `by ${by}`})`;
}

function linesOf({ candidates }: Summary): Line[] {
  return Object.entries(candidates).flatMap(([who, { recalibration }]) =>
    Object.entries(recalibration?.questions ?? {}).map(([question, effect]) => {
      const scope = recalibration!.scopes[question]!;
      return { ...effect, who, question, scope, fit: recalibration!.fits[scope]! };
    }),
  );
}

function table(lines: Line[], cells: Record<string, (line: Line) => Text>): TableBlock {
  const several = new Set(lines.map(({ question }) => question)).size > 1;
  const columns: Column[] = [
    { title: 'Candidate', wraps: true },
    ...(several ? [{ title: 'Question', wraps: true }] : []),
    ...Object.keys(cells).map(right),
  ];
  const rows = lines.map((line) => [
    line.who,
    ...(several ? [line.question] : []),
    ...Object.values(cells).map((cell) => cell(line)),
  ]);
  return { type: 'table', columns, rows };
}

function change(metric: keyof typeof TITLES): (line: Line) => string {
  return ({ before, after }) =>
    before[metric].estimate === null && after[metric].estimate === null
      ? DASH
      : `${forReading(before[metric]).estimate} → ${forReading(after[metric]).estimate}`;
}

function fitText({ fit }: Line): Text {
  const text = curveText(fit);
  return isDoubtful(fit) ? { text: `${text} !`, style: 'warning' } : text;
}

function curveText(fit: Fit): string {
  switch (fit.method) {
    case 'temperature':
      return `T = ${fit.temperature.toFixed(2)}`;
    case 'platt':
      return `slope ${fit.slope.toFixed(2)}, intercept ${fit.intercept.toFixed(2)}`;
    case 'isotonic':
      return counted(new Set(fit.knots.map(([, fitted]) => fitted)).size, 'level');
    case 'identity':
      return 'none';
  }
}
