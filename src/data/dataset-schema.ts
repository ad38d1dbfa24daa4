import { z } from 'zod';
import { ENCODING_NAMES, isEncoding } from './decode-text.js';
import type { LabelSource, LeftOut } from './label-sources.js';
import type { Where } from './table.js';
import { whereSchema } from './where-problems.js';

export const DATE_ORDERS = ['dmy', 'mdy', 'ymd'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

const checksum = z.string().regex(/^[0-9a-f]{64}$/, 'a SHA-256 is 64 hexadecimal digits');
const share = z.number().gt(0).lt(1);

export const downloadSchema = z.strictObject({
  url: z.url({ protocol: /^https?$/ }),
  sha256: checksum.optional().describe("Of the file's bytes."),
  rows_sha256: checksum.optional().describe('Of its parsed rows, where the bytes may differ.'),
  dataset: z
    .string()
    .regex(/^\w[\w.-]*$/)
    .optional()
    .describe('Its folder in PREREG_DATA_DIR.'),
  convert: z
    .string()
    .regex(/^\w[\w.-]*$/)
    .optional()
    .describe(
      'In a manifest: the name of a file that its `made_by` makes from the files under `url`.',
    ),
  lists: z.array(z.string()).optional().describe('The keys of a JSON object that hold the rows.'),
  columns: z.array(z.string()).optional().describe('Names for the cells of rows that are lists.'),
});

export const sourceSchema = z.union([z.string().min(1), downloadSchema]);

export const rowsSchema = z
  .string()
  .min(1)
  .describe('The path of the list of rows in a JSON object, such as results.results.');

export const datasetSchema = z.strictObject({
  use: z.string().optional().describe('A public dataset, such as banking77 or clinc150.'),
  train: sourceSchema.optional(),
  calibration: z
    .union([z.number().min(0).lt(1), ...sourceSchema.options])
    .optional()
    .describe('A file, or a share that is taken out of train. 0 means none.'),
  test: sourceSchema.optional(),
  file: sourceSchema.optional().describe('One file, to be divided by `split` or `folds`.'),
  split: z
    .strictObject({
      train: share.optional(),
      dev: share
        .optional()
        .describe('Only `run --explore` scores it, and nothing is trained on it.'),
      calibration: share.optional(),
      test: share,
    })
    .optional(),
  folds: z
    .int()
    .min(2)
    .max(20)
    .optional()
    .describe('In place of `split`: cross-validation, so that every row of `file` is tested.'),
  time: z
    .string()
    .optional()
    .describe('A column of dates. Shares are then cut by time: train first, test last.'),
  date_order: z
    .enum(DATE_ORDERS)
    .optional()
    .describe('The order of day, month and year in `time`, where its rows leave that open.'),
  encoding: z
    .string()
    .refine(isEncoding, `This is not a known encoding. ${ENCODING_NAMES}`)
    .optional()
    .describe('Of the files that are not UTF-8 and have no byte-order mark, such as windows-1252.'),
  rows: rowsSchema.optional(),
  where: whereSchema.optional(),
  unlabelled: z
    .union([z.string(), z.array(z.string()).min(1)])
    .optional()
    .describe('Values that mean "no label", such as -1. An empty cell always does.'),
  labels: z
    .string()
    .min(1)
    .optional()
    .describe(
      'The label log that `prereg label` writes. Left out: SPEC.labels.jsonl, if it exists.',
    ),
  id: z
    .string()
    .optional()
    .describe('The id column. Left out: split and row number, as in test:17.'),
  state: z
    .union([z.string(), z.array(z.string()).min(1)])
    .optional()
    .describe('The column, or columns, that candidates see.'),
  group: z
    .string()
    .optional()
    .describe('Rows that share this column are split and resampled together.'),
  sample: z.int().min(1).optional().describe('The size of a seeded sample of test.'),
});

export type Download = z.infer<typeof downloadSchema>;
/** A path relative to the spec, or a download. */
export type Source = string | Download;
export type DeclaredDataset = z.infer<typeof datasetSchema>;

/** A dataset with its manifest filled in. */
export interface DatasetSpec extends DeclaredDataset {
  where?: Where;
  /** Who made a public dataset, and its licence. */
  credit?: string;
  /** These two are counted when the spec is locked. A lock may have neither. */
  label_sources?: LabelSource[];
  left_out?: LeftOut;
  /** Set in the private lock of an exploration: the rows that make up its `test` split. */
  scored?: 'dev' | 'test';
}
