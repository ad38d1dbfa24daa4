import { z } from 'zod';
import { fieldsSchema } from '../candidates/fields/fields-schema.js';
import { candidateSchema } from '../candidates/kinds.js';
import { gateSchema, type GateSettings } from '../core/gate-schema.js';
import type { LabelledQuestion } from '../core/question.js';
import { CALIBRATION_METHODS, CALIBRATION_SCOPES } from '../core/recalibration.js';
import { datasetSchema, type DatasetSpec } from '../data/dataset-schema.js';
import { pointSchema } from '../points/table.js';
import { questionSchema } from './resolve-question.js';
import { measureSchema } from './sections/measure-schema.js';
import { planSchema } from './sections/plan-schema.js';
import { probeSchema, type Probe } from './sections/probe-schema.js';

export const calibrationSchema = z
  .strictObject({
    method: z.enum(CALIBRATION_METHODS),
    by: z
      .enum(CALIBRATION_SCOPES)
      .default('bucket')
      .describe('Which questions share a fit. A bucket is a type and a range of option counts.'),
  })
  .describe("Recalibrates each candidate's probabilities on the calibration split.");

export const SPEC_FORMAT = 1;

const name = z
  .string()
  .regex(/^[A-Za-z][\w-]*$/, 'a name starts with a letter and holds only letters, digits, _ and -');

const rule = (verdict: string): z.ZodString =>
  z.string().describe(`The rule for ${verdict}, such as "gain.lower > 0 and speedup >= 2".`);

export const hypothesisSchema = z.strictObject({
  claim: z.string().describe('What is claimed, in plain words.'),
  go: rule('GO'),
  kill: rule('KILL'),
});

export const specSchema = z.strictObject({
  prereg: z.literal(SPEC_FORMAT).describe('The version of the spec format.'),
  id: z
    .string()
    .regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]*$/u, 'an id holds only letters, digits, ., _ and -')
    .describe('Names the study and its run folders.'),
  title: z.string().optional(),
  disclosures: z
    .array(z.string().min(1))
    .optional()
    .describe(
      'What a reader must know, such as earlier use of the test rows. Every report opens with them.',
    ),
  seed: z.int().min(0).default(0).describe('Fixes splits, samples, training and resampling.'),
  dataset: datasetSchema,
  questions: z.record(name, questionSchema).optional().describe('May be left out with `use:`.'),
  fields: fieldsSchema,
  candidates: z.record(name, candidateSchema),
  repeats: z
    .int()
    .min(1)
    .max(100)
    .default(1)
    .describe('How often each test item is asked. Only the first answer is scored.'),
  sequential: z
    .boolean()
    .optional()
    .describe('Stops asking test rows as soon as always-valid bounds settle every hypothesis.'),
  max_cost: z.number().positive().optional().describe('USD. The run pauses before it spends more.'),
  intervals: z
    .strictObject({
      level: z.number().min(0.5).max(0.9999).default(0.95),
      resamples: z.int().min(1000).max(1_000_000).default(10_000),
    })
    .prefault({}),
  calibration: calibrationSchema.optional(),
  measures: z.record(name, measureSchema).default({}),
  probes: z
    .record(
      name.refine((text) => text !== 'base', '"base" names the unprobed items'),
      probeSchema,
    )
    .optional(),
  point: pointSchema.optional(),
  gate: gateSchema.optional(),
  checks: z
    .array(z.string())
    .default([])
    .describe('Rules. If one fails, every verdict is INVALID.'),
  correction: z
    .enum(['none', 'bonferroni', 'holm'])
    .optional()
    .describe('For several hypotheses. Either name gives Bonferroni intervals and Holm p-values.'),
  hypotheses: z.record(name, hypothesisSchema).default({}),
  plan: planSchema.optional(),
});

export type Spec = z.infer<typeof specSchema>;

export interface Hypothesis {
  claim: string;
  go: string;
  kill: string;
}

/** A spec with every default filled in. */
export interface ResolvedSpec extends Omit<Spec, 'dataset' | 'questions' | 'gate' | 'probes'> {
  title: string;
  dataset: DatasetSpec;
  gate?: GateSettings;
  probes?: Record<string, Probe>;
  questions: Record<string, LabelledQuestion>;
  /** In a sequential study: the candidates that are asked the calibration rows. Left out: all. */
  calibrated?: string[];
}
