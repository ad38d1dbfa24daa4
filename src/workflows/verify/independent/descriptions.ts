import type { Figure, Summary } from '../../../analysis/summary/summary.js';
import type { Measure } from '../../../spec/sections/measure-schema.js';
import type { Audit } from './audit.js';
import type { Context } from './rows.js';

const DESCRIPTIVE = [
  'accuracy',
  'completion',
  'auroc',
  'ece',
  'latency_p50',
  'latency_p95',
  'latency_p99',
  'cost',
];
const DIAGNOSTIC = ['macro_f1', 'nll', 'brier', 'aurc', 'tied_at_top'];
const RECALIBRATED = ['ece', 'nll', 'brier', 'auroc'];

/** Audits the figures that no rule reads. Those that an earlier version did not store are passed over. */
export function auditDescriptions(summary: Summary, context: Context, audit: Audit): void {
  const { spec } = context;
  const each = (
    key: string,
    holder: object | undefined,
    metrics: readonly string[],
    measure: Omit<Measure, 'metric'>,
  ): void => {
    for (const name of metrics) {
      const stored = (holder as Record<string, Partial<Figure>> | undefined)?.[name];
      const [, k] = /^recall_at_(\d+)$/.exec(name) ?? [];
      const own = k ? { metric: 'recall_at_k', k: Number(k) } : { metric: name };
      if (stored)
        audit.figure({ key: `${key}.${name}`, stored, measure: { ...measure, ...own }, context });
    }
  };

  for (const of of Object.keys(spec.candidates)) {
    for (const question of Object.keys(spec.questions)) {
      const [key, measure] = [`candidates.${of}.questions.${question}`, { of, question }];
      const stored = summary.candidates[of]?.questions[question];
      for (const metric of DESCRIPTIVE)
        audit.figure({
          key: `${key}.${metric}`,
          stored: stored?.[metric as 'accuracy'],
          measure: { ...measure, metric },
          context,
        });
      each(key, stored, ['flip_rate'], measure);
      each(`${key}.diagnostics`, stored?.diagnostics, DIAGNOSTIC, measure);
      const fitted = summary.candidates[of]?.recalibration?.questions[question];
      const place = `candidates.${of}.recalibration.questions.${question}`;
      each(`${place}.before`, fitted?.before, RECALIBRATED, measure);
      each(`${place}.after`, fitted?.after, RECALIBRATED, { ...measure, calibrated: true });
    }
    if (spec.gate) {
      const [key, stored] = [`gate.candidates.${of}`, summary.gate?.candidates[of]];
      const measure = { of, question: spec.gate.question };
      each(key, stored, ['accuracy', 'coverage', 'selective_error', 'harm'], measure);
      const bySize = spec.point && 'size' in spec.point ? 'tokens_saved' : 'shortcut_share';
      const saving = stored?.dearer ? 'bill_saved' : bySize;
      for (const [name, metric] of [
        ['saving', saving],
        ['dearer', 'sessions_dearer'],
        ['stopped', 'safe_stopped'],
      ] as const)
        if (stored?.[name])
          audit.figure({
            key: `${key}.${name}`,
            stored: stored[name],
            measure: { ...measure, metric },
            context,
          });
    }
    const figures = summary.point?.candidates[of]?.figures;
    if (spec.point && figures) {
      const question = spec.point.question ?? Object.keys(spec.questions)[0];
      each(`point.candidates.${of}.figures`, figures, Object.keys(figures), { of, question });
    }
  }
  for (const [probe, { question }] of Object.entries(spec.probes ?? {})) {
    summary.probes?.[probe]?.results.forEach(({ candidate: of, length, figures }, at) => {
      if (of in spec.candidates)
        each(`probes.${probe}.results.${at}.figures`, figures, Object.keys(figures), {
          of,
          question,
          probe,
          length,
        });
    });
  }
}
