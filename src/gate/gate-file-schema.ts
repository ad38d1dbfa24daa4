import { z } from 'zod';
import { gateSchema } from '../core/gate-schema.js';
import { scheduleSchema } from '../core/pruning/schedule.js';
import {
  CALIBRATION_METHODS,
  CALIBRATION_SCOPES,
  RECALIBRATION_FORMAT,
} from '../core/recalibration.js';
import { STATUSES } from '../core/status.js';
import { namedMap } from '../core/support/named-map.js';
import type { GateFile } from './gate-file.js';

// Every object is loose: a later version may add a key without raising the format.

const question = z
  .looseObject({
    name: z.string(),
    type: z.enum(['choice', 'score', 'noul']),
    instructions: z.string(),
    options: z.array(z.string()).min(1),
    descriptions: z.array(z.string().nullable()),
  })
  .refine(({ options, descriptions }) => options.length === descriptions.length, {
    path: ['descriptions'],
    error: 'expected one for each option',
  });

const thresholds = z.looseObject({ act: z.number().nullable(), ask: z.number().nullable() });

const fit = z.looseObject({
  rows: z.number(),
  fallback: z.enum(['type', 'unfitted']).nullable(),
  fitted_rows: z.number(),
  floored: z.number(),
});

const recalibration = z.looseObject({
  format: z.literal(RECALIBRATION_FORMAT),
  method: z.enum(CALIBRATION_METHODS),
  by: z.enum(CALIBRATION_SCOPES),
  fits: namedMap(
    z.discriminatedUnion('method', [
      fit.extend({
        method: z.literal('temperature'),
        temperature: z.number().positive(),
        at_bound: z.boolean(),
      }),
      fit.extend({ method: z.literal('platt'), slope: z.number(), intercept: z.number() }),
      fit.extend({
        method: z.literal('isotonic'),
        knots: z.array(z.tuple([z.number(), z.number()])).min(1),
      }),
      fit.extend({ method: z.literal('identity') }),
    ]),
  ),
  scopes: namedMap(z.string()),
});

const stage = z.looseObject({
  candidate: z.looseObject({
    name: z.string(),
    config: z.looseObject({ kind: z.string() }),
    folder: z.string(),
    models: z.array(z.string().nullable()),
  }),
  recalibration: recalibration.optional(),
});

const figure = z.looseObject({
  estimate: z.number().nullable(),
  lower: z.number().nullable(),
  upper: z.number().nullable(),
  n: z.number(),
});

/** The contents of gate.json. */
export const gateFileSchema: z.ZodType<GateFile> = z
  .looseObject({
    format: z.int(),
    exported_with: z.string(),
    question: z.string(),
    questions: z.array(question),
    state: z.looseObject({
      form: z.enum(['text', 'columns', 'object', 'either']),
      fields: z.array(z.string()).optional(),
    }),
    seed: z.number(),
    ...stage.shape,
    fallback: stage.optional(),
    policy: thresholds.extend({
      by_answer: namedMap(thresholds).optional(),
      uncalibrated: z.literal(true).optional(),
      shortcut: z
        .looseObject({ max_risk: z.number().nullable(), per_size: z.boolean() })
        .optional(),
    }),
    point: z
      .looseObject({
        type: z.string(),
        shortcut: z.array(z.string()),
        size: z.string().optional(),
        schedule: z.looseObject(scheduleSchema.shape).optional(),
      })
      .optional(),
    never_acts: z.string().optional(),
    shadow: z.string().optional(),
    uncertified: z.string().optional(),
    settings: z.looseObject({
      ...gateSchema.shape,
      question: z.string(),
      candidates: z.array(z.string()),
    }),
    evidence: z.looseObject({
      id: z.string(),
      lock: z.string(),
      status: z.enum(STATUSES),
      guarantee: z.looseObject({ holds: z.boolean(), notes: z.array(z.string()) }),
      disqualified: z.string().optional(),
      max_error: z.number().nullable(),
      max_harm: z.number().optional(),
      max_stopped: z.number().optional(),
      test: z
        .object({ accuracy: figure, coverage: figure, selective_error: figure })
        .catchall(figure),
    }),
    warnings: z.array(z.string()),
    files: namedMap(z.string()),
    digest: z.string(),
  })
  .refine((gate) => gate.questions.some(({ name }) => name === gate.question), {
    path: ['question'],
    error: 'expected the name of one of the questions',
  });
