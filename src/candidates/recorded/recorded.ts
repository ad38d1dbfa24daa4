import { z } from 'zod';
import type { CandidateContext, CandidateKind } from '../../core/candidate.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { listSome, suggest } from '../../core/support/suggest.js';
import { rowsSchema, sourceSchema, type Source } from '../../data/dataset-schema.js';
import { hashRows } from '../../data/hash-rows.js';
import { readSource } from '../../data/read-source.js';
import { readManifest } from '../../data/resolve-dataset.js';
import { matches, missingColumns, type Table } from '../../data/table.js';
import { whereProblems, whereSchema } from '../../data/where-problems.js';
import { priceSchema } from '../remote/price.js';
import { RECORDED_FIELDS } from './cells.js';
import { defaultColumns, layoutOf, scoredDecisions, type Layout } from './layout.js';
import { recordedReplies } from './replies.js';

const schema = z.strictObject({
  kind: z.literal('recorded'),
  file: z
    .union([...sourceSchema.options, z.strictObject({ use: z.string() })])
    .describe(
      "The answers: a path, a download, or { use: NAME } for a public dataset's test file.",
    ),
  rows: rowsSchema.optional(),
  where: whereSchema.optional(),
  columns: z
    .strictObject(
      Object.fromEntries(RECORDED_FIELDS.map((field) => [field, z.string().optional()])),
    )
    .default({})
    .describe(
      "The file's column or path for each field. `probabilities: p_*` reads one column per option.",
    ),
  question: z.string().optional().describe('The question answered, where no column says so.'),
  classes: z
    .array(z.string())
    .min(2)
    .optional()
    .describe("The model's classes in order, for class indexes and arrays of probabilities."),
  price: priceSchema.optional(),
  confidence_scale: z
    .enum(['probability', 'jev'])
    .default('probability')
    .describe("With jev, a choice's confidence is converted to a probability."),
});

export type RecordedConfig = z.infer<typeof schema> & {
  /** In a lock: the only columns to look for, besides those that `columns` names. */
  known_columns?: string[];
  /** In a lock: the file's encoding, if it is not the dataset's. */
  encoding?: string;
};

/** A candidate whose answers are read from a file. */
export const recorded: CandidateKind<RecordedConfig> = {
  schema,
  runs: 'recorded',
  pathKeys: ['file'],
  answersTable: ({ file, columns }) => ({ source: file, errorColumn: columns.error ?? 'error' }),

  async check(config, context) {
    const names = context.questions.map((question) => question.name);
    if (config.question !== undefined && !names.includes(config.question)) {
      return [
        {
          path: ['question'],
          message: `there is no question "${config.question}"`,
          hint: suggest(config.question, names),
        },
      ];
    }
    const warnings: Problem[] = [];
    const warn = (warning: Problem): void => void warnings.push(warning);
    const table = await readRows(config, context, warn);
    const answers = recordedReplies(table, config, context, warn);
    return [
      ...warnings,
      ...unmatched([...answers.keys()], context.testIds),
      ...classProblems(config),
      ...scaleProblems(config, context),
    ];
  },

  pin: async (config) => ({ ...config, file: await sourceOf(config) }),

  async inputs(config, context) {
    const { rows } = (await readRows(config, context)).table;
    return { 'recorded answers': hashRows(rows.map((row) => row.cells)) };
  },

  async create(config, context) {
    const replies = recordedReplies(await readRows(config, context), config, context);
    return { decide: ({ id }) => Promise.resolve(replies.get(id) ?? { answers: {} }) };
  },
};

async function sourceOf({ file }: RecordedConfig): Promise<Source> {
  if (typeof file === 'string' || !('use' in file)) return file;
  const { dataset } = await readManifest(file.use);
  return (dataset.test ?? dataset.file)!;
}

async function readRows(
  config: RecordedConfig,
  context: CandidateContext,
  warn?: (warning: Problem) => void,
): Promise<{ table: Table; layout: Layout }> {
  const filtered = Object.keys(config.where ?? {});
  const named = Object.values<string | undefined>({ id: 'id', ...config.columns }) as string[];
  const reading = { ...context, encoding: config.encoding ?? context.encoding };
  const table = await readSource(await sourceOf(config), reading, {
    needed: [...named.filter((column) => !column.includes('*')), ...filtered],
    ids: [config.columns.id ?? 'id'],
    optional: defaultColumns(config),
    rows: config.rows,
  });
  const layout = layoutOf(table, config, context);
  const missing = missingColumns(table, [
    ...Object.entries({ ...config.columns, id: layout.columns.id ?? 'id' })
      .filter(([field]) => field !== 'probabilities' || !layout.optionColumns)
      .map(([field, column]) => ({ column, path: ['columns', field] })),
    ...filtered.map((column) => ({ column, path: ['where', column] })),
  ]);
  if (missing.length > 0) throw new InputError(missing);
  const rows = table.rows.filter((row) => matches(row.cells, config.where ?? {}));
  if (rows.length === 0)
    throw new InputError({ path: ['where'], message: `no row of ${table.file} matches \`where\`` });
  if (warn) whereProblems(config.where ?? {}, table.rows, 'row').forEach((one) => warn(one));
  const kept = { ...table, rows };
  return { table: layout.isRunLog ? scoredDecisions(kept, context.name) : kept, layout };
}

function unmatched(recordedIds: string[], testIds: readonly string[]): Problem[] {
  const recorded = new Set(recordedIds);
  const absent = testIds.filter((id) => !recorded.has(id));
  if (absent.length === 0) return [];
  if (absent.length < testIds.length) {
    const message = `${absent.length} of ${testIds.length} test items have no row and count as failures: ${listSome(absent, 3)}`;
    return [{ message, warning: true }];
  }
  const hint = `Its ids are ${listSome(recordedIds, 3)}; the test ids are ${listSome(testIds, 3)}. Check \`id:\` in the dataset and in \`columns:\`.`;
  return [{ message: 'no row has the id of a test item', hint }];
}

function classProblems({ classes = [] }: RecordedConfig): Problem[] {
  const repeated = classes.find((name, at) => classes.indexOf(name) < at);
  return repeated === undefined
    ? []
    : [{ path: ['classes'], message: `\`classes\` lists "${repeated}" twice` }];
}

function scaleProblems(config: RecordedConfig, { questions }: CandidateContext): Problem[] {
  if (config.confidence_scale !== 'jev') return [];
  const path = ['confidence_scale'];
  return questions.flatMap(({ name, type, inferred, options }): Problem[] => {
    if (type === 'score') {
      return [
        {
          path,
          warning: true,
          message: `Jev's confidence in a score gives no probability, so "${name}" is not converted`,
        },
      ];
    }
    if (!inferred) return [];
    const message = `the conversion takes "${name}" to have the ${options.length} options that its labels show`;
    return [
      { path, warning: true, message, hint: 'If Jev was offered more, list the `options:`.' },
    ];
  });
}
