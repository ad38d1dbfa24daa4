import { z } from 'zod';
import { whereSchema } from '../../data/where-problems.js';

/** What `interval:` can ask for in place of the default. */
const INTERVAL_CHOICES = ['score', 'exact', 'jackknife', 'widened', 'bootstrap'] as const;

export type IntervalChoice = (typeof INTERVAL_CHOICES)[number];

/** Parameters that several metrics take, or that code outside the metrics reads. */
const SHARED_PARAMETERS = {
  option: z
    .string()
    .optional()
    .describe('For recall, precision and false_alarm_rate: the label to find. A noul takes yes.'),
  k: z
    .int()
    .min(1)
    .optional()
    .describe('For top_k_accuracy and recall_at_k: how many options, or rows, count from the top.'),
  fallback: z
    .string()
    .optional()
    .describe('For escalation_rate and cascades: the candidate that answers what is escalated.'),
  margin: z
    .number()
    .min(0)
    .max(1)
    .optional()
    .describe(
      "For escalation_rate: how far the cascade's accuracy may lie below the fallback's. 0.01 is one point; the default is 0.",
    ),
  bins: z
    .int()
    .min(1)
    .max(1000)
    .optional()
    .describe('For ece and its variants: the number of bins. The default is 15.'),
  answered_only: z
    .boolean()
    .optional()
    .describe('For accuracy, recall and macro_f1: leaves failures out, which else are misses.'),
  threshold_from: z
    .enum(['test', 'cross-fit', 'calibration'])
    .optional()
    .describe(
      'For escalation_rate: the rows that choose the threshold. test, the default, is hindsight; cross-fit uses other test rows; calibration gives the figure that a deployment would see.',
    ),
};

/** Picks the shared parameters that a metric takes. */
export function sharedParameters(
  ...names: (keyof typeof SHARED_PARAMETERS)[]
): Record<string, z.ZodType> {
  return Object.fromEntries(names.map((name) => [name, SHARED_PARAMETERS[name]]));
}

/** A metric may declare further parameters, so `measureProblems` is what rejects unknown keys. */
export const measureSchema = z
  .looseObject({
    // measureProblems checks the name, so that it is reported with the other problems.
    metric: z.string().describe('What is measured.'),
    of: z.string().describe('The candidate that is measured.'),
    minus: z.string().optional().describe("Subtracts this candidate's figure on the same items."),
    over: z.string().optional().describe("Divides by this candidate's figure on the same items."),
    question: z.string().optional().describe('May be left out where there is only one.'),
    where: whereSchema.optional(),
    probe: z.string().optional().describe('Measures the items as this probe changed them.'),
    length: z.int().optional().describe('For a padding probe. The default is its longest.'),
    calibrated: z.boolean().optional().describe('Uses the recalibrated probabilities.'),
    interval: z
      .enum(INTERVAL_CHOICES)
      .optional()
      .describe('Replaces the default interval. bootstrap is the plain percentile bootstrap.'),
    average: z
      .enum(['rows', 'groups'])
      .optional()
      .describe('groups gives the mean of the per-group figures. The default pools the rows.'),
    ...SHARED_PARAMETERS,
  })
  .describe('A metric of one candidate, or its difference from or ratio to that of another.');

export type Measure = z.infer<z.ZodObject<typeof measureSchema.shape>>;
