import { z } from 'zod';
import { durationSchema } from './support/duration.js';
import { namedMap } from './support/named-map.js';

export const PERCENTILES = ['p50', 'p95', 'p99'] as const;
export type Percentile = (typeof PERCENTILES)[number];

const strictShare = z.number().gt(0).lt(1);

export const gateSchema = z
  .strictObject({
    question: z.string().optional().describe('May be left out where there is only one.'),
    latency: z
      .strictObject({ p50: durationSchema, p95: durationSchema, p99: durationSchema })
      .partial()
      .optional()
      .describe('The budget for the whole wait, such as { p95: 50ms }.'),
    max_error: strictShare.optional().describe('Among the decisions acted on, such as 0.05.'),
    max_harm: strictShare
      .optional()
      .describe('With a point: the share of rows that must not take its shortcut, but do.'),
    max_stopped: strictShare
      .optional()
      .describe('For approval: the share of safe commands that the hook interrupts.'),
    max_cost: z.number().min(0).optional().describe('USD per 1,000 decisions.'),
    error_costs: namedMap(z.number().positive())
      .optional()
      .describe('By answer: how bad it is to give it wrongly. Other answers cost 1.'),
    ask_error: strictShare
      .default(0.5)
      .describe('An answer that is not acted on is proposed, unless it errs more often than this.'),
    delta: strictShare.default(0.05).describe('The risk that a limit is not kept.'),
    grid: z
      .array(z.number().min(0).max(1))
      .min(1)
      .max(1000)
      .optional()
      .describe('Fixed thresholds to test for max_error. Left out, they are placed by rank.'),
    candidates: z
      .array(z.string())
      .min(1)
      .optional()
      .describe('Those that compete. The default is all.'),
    fallback: z.string().optional().describe('The candidate that stands for the expensive path.'),
    steps: z
      .array(z.int().min(1))
      .default([5, 20, 100])
      .describe('Task lengths, to compound the error over.'),
    reversible: z.boolean().default(false).describe('Whether a wrong decision can be undone.'),
    verifier: z.string().trim().min(1).optional().describe('What would catch a wrong decision.'),
  })
  .describe('What a candidate must meet to decide alone.');

export type DeclaredGate = z.infer<typeof gateSchema>;

/** A gate that has no problems, with its question and its candidates named. */
export type GateSettings = DeclaredGate & {
  question: string;
  candidates: string[];
  /** Set by `compare --threshold`. Every candidate acts at it, and nothing is certified. */
  threshold?: number;
};

/** Whether the gate has thresholds. Without any, it acts on every answer. */
export function hasLimit(gate: GateSettings): boolean {
  return ranksByRisk(gate) || (gate.max_error ?? gate.threshold) !== undefined;
}

/** Whether a candidate can be too slow or too dear. */
export function hasBudget({ latency, max_cost }: GateSettings): boolean {
  return latency !== undefined || max_cost !== undefined;
}

/** Whether rows take the shortcut by their risk, whatever their top answer is. */
export function ranksByRisk({ max_harm, max_stopped }: Partial<DeclaredGate> = {}): boolean {
  return (max_harm ?? max_stopped) !== undefined;
}
