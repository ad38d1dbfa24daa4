import type { CandidateContext, Reply, Usage } from '../../core/candidate.js';
import { InputError, type Problem } from '../../core/support/errors.js';
import { quoted } from '../../core/support/format.js';
import { isRecord } from '../../core/support/json.js';
import { groupBy } from '../../core/support/records.js';
import { listSome, suggest } from '../../core/support/suggest.js';
import { parsedCell } from '../../data/cell-path.js';
import { normaliseLabel } from '../../data/labels.js';
import { RowProblems, type Table } from '../../data/table.js';
import { withCost } from '../remote/price.js';
import { readUsage, totalUsage } from '../remote/usage.js';
import { answerReader, SPELL_ALIKE } from './answers.js';
import { cellsReader, NOTHING, numberIn, type Cells, type Field } from './cells.js';
import { checkIndexes, classesOf } from './classes.js';
import type { Layout } from './layout.js';
import type { RecordedConfig } from './recorded.js';

/** Reads a table of recorded answers into one reply for each item id. `check` passes `warn`. */
export function recordedReplies(
  { table, layout }: { table: Table; layout: Layout },
  config: RecordedConfig,
  context: CandidateContext,
  warn?: (problem: Problem) => void,
): Map<string, Reply> {
  const { questions } = context;
  const only = config.question ?? (questions.length === 1 ? questions[0]!.name : undefined);
  checkColumns(table, layout, config, only);
  const problems = new RowProblems();
  const byQuestion = groupBy(
    table.rows.map(cellsReader(table, layout, problems)),
    (cells) => config.question ?? (cells.text('question').trim() || only),
  );
  const replies = new Map<string, Reply>();
  for (const [name, rows] of byQuestion) {
    const question = questions.find((one) => one.name === name);
    for (const cells of rows) {
      if (cells.text('id').trim() === '') cells.fault('id', 'is empty');
      else if (name === undefined) cells.fault('question', 'is empty');
    }
    // A file may also answer questions that this study does not ask.
    if (question === undefined) {
      const similar = questions.find(
        (one) => normaliseLabel(one.name) === normaliseLabel(name ?? ''),
      );
      const message = `the question ${quoted(name ?? '')} differs from "${similar?.name}" only in case or spacing, and its rows are skipped`;
      if (similar) warn?.({ ...rows[0]!.place, message, hint: SPELL_ALIKE, warning: true });
      continue;
    }
    const classes = classesOf(rows, question, config.classes);
    if (warn) checkIndexes(rows, question, classes);
    if (classes.assumption)
      warn?.({
        message: classes.assumption,
        hint: 'State the order under `classes:`.',
        warning: true,
      });
    const reader = answerReader(question, classes, config);
    for (const cells of rows) {
      const id = cells.text('id').trim();
      if (id === '') continue;
      const reply = replies.get(id) ?? { answers: {} };
      if (Object.hasOwn(reply.answers, question.name)) {
        const hint = 'Remove one, or choose rows with `where:`.';
        cells.fault('id', `gives a second answer to "${name}" for item "${id}"`, hint);
      }
      const usage = usageIn(cells);
      const answer = reader.read(cells);
      const price =
        answer.cost_usd === undefined && (usage || !('failure' in answer))
          ? config.price
          : undefined;
      const { cost_usd, warnings = [] } = withCost({ answers: {}, usage }, price);
      answer.cost_usd ??= cost_usd;
      reply.answers[question.name] = answer;
      // A run's log repeats the usage of the whole call on the line of each question.
      if (usage)
        reply.usage = layout.isRunLog || !reply.usage ? usage : totalUsage([reply.usage, usage]);
      if (!NOTHING.test(cells.text('model').trim())) reply.model = cells.text('model').trim();
      if (classes.assumption) warnings.push(classes.assumption);
      if (warnings.length > 0)
        reply.warnings = [...new Set([...(reply.warnings ?? []), ...warnings])];
      replies.set(id, reply);
    }
    for (const warning of reader.warnings()) warn?.(warning);
  }
  problems.throwIfAny();

  const answered = [...byQuestion.keys()] as string[];
  if (replies.size === 0) {
    const hint = `Its column "${layout.columns.question}" holds ${listSome(answered, 3)}. If that is not a question's name, set \`question:\`.`;
    throw new InputError({ message: `${table.file} answers none of the spec's questions`, hint });
  }
  for (const { name } of only === undefined ? questions : []) {
    const message = `${table.file} has no row for "${name}", so each item fails that question`;
    if (!byQuestion.has(name)) warn?.({ message, hint: suggest(name, answered), warning: true });
  }
  return replies;
}

function checkColumns(
  table: Table,
  { columns }: Layout,
  config: RecordedConfig,
  only: string | undefined,
): void {
  const nameIt = `Name one under \`columns:\`. It has ${listSome(table.columns)}.`;
  const refuse = (missing: string, hint: string): never => {
    throw new InputError({ message: `${table.file} has no column ${missing}`, hint });
  };
  if (columns.answer === undefined && columns.probabilities === undefined)
    refuse('"answer" or "probabilities"', nameIt);
  if (columns.question === undefined && only === undefined)
    refuse(
      '"question", and the spec asks several',
      'Add that column, or say which one it answers with `question:`.',
    );
  if (config.price?.input && (columns.usage ?? columns.input_tokens) === undefined)
    refuse('"input_tokens", which `price` needs', nameIt);
  if (config.price?.output && (columns.usage ?? columns.output_tokens) === undefined)
    refuse('"output_tokens", which `price` needs', nameIt);
}

/** Reads a provider's `usage` object, and any token counts that have their own columns. */
function usageIn(cells: Cells): Usage | undefined {
  const cell = parsedCell(cells.raw('usage'));
  const given = isRecord(cell) ? cell : {};
  const counts = Object.entries({
    prompt_tokens: tokensIn(cells, 'input_tokens'),
    completion_tokens: tokensIn(cells, 'output_tokens'),
    reasoning_tokens: tokensIn(cells, 'reasoning_tokens'),
    cached_tokens: tokensIn(cells, 'cached_input_tokens') ?? given.cached_input_tokens,
    cache_creation_input_tokens: given.cache_write_tokens,
  }).filter(([, tokens]) => tokens !== undefined);
  const usage = readUsage({ ...given, ...Object.fromEntries(counts) });
  return (usage.input_tokens ?? usage.output_tokens) === undefined ? undefined : usage;
}

/** A token count is an integer, so the mark in 1,200 or 1.200 separates thousands. */
function tokensIn(cells: Cells, field: Field): number | undefined {
  const text = cells.text(field).trim();
  return /^\d{1,3}(?:[.,]\d{3})+$/.test(text)
    ? Number(text.replace(/\D/g, ''))
    : numberIn(cells, field);
}
