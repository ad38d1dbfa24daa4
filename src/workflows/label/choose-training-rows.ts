import { renderState } from '../../candidates/fields/render-state.js';
import { kindOf } from '../../candidates/kinds.js';
import { coveringRows } from '../../candidates/training/cover.js';
import { fitHeads } from '../../candidates/training/heads.js';
import { denseIndices, predict, type Row } from '../../candidates/training/linear.js';
import { featureCount, fitTfidf, vectoriser } from '../../candidates/training/tfidf.js';
import type { CandidateContext } from '../../core/candidate.js';
import { stateText, type State } from '../../core/item.js';
import { byId } from '../../data/draw-splits.js';
import type { PlacedRow } from '../../data/read-rows.js';
import { seededRandom, shuffled } from '../../stats/random.js';
import { statusOf, type Pool } from './open-pool.js';

/** A larger pool is sampled, so that choosing takes seconds. */
const MOST_ROWS = 12_000;
const MOST_ROWS_TIMES_BUDGET = 4_000_000;
const MOST_KNOWN_ROWS = 2000;
/** With fewer labels, a model's uncertainty says little. */
const LEAST_LABELS = { total: 50, perOption: 2 };
/** The most uncertain rows are often alike, so a batch is spread over this many times its size. */
const SHORTLIST_FACTOR = 10;
/** A fixed penalty, because choosing one by cross-validation needs more labels than there are. */
const PENALTY_C = 10;

/** Chooses rows that cover the data or, once there are enough labels, rows that a model is unsure of. */
export async function chooseTrainingRows(
  pool: Pool,
  free: readonly PlacedRow[],
  budget: number,
): Promise<{ chosen: PlacedRow[]; selection: 'coverage' | 'uncertainty' }> {
  const { seed } = pool.spec;
  const random = seededRandom(seed, 'label', pool.log.size);
  const sample = (rows: readonly PlacedRow[], size: number): PlacedRow[] =>
    shuffled(
      rows.toSorted((a, b) => byId(a.item, b.item)),
      random,
    ).slice(0, size);
  const size = Math.max(2 * budget, Math.min(MOST_ROWS, MOST_ROWS_TIMES_BUDGET / budget));
  const rows = sample(free, size);
  if (budget >= rows.length) return { chosen: rows, selection: 'coverage' };
  const known = sample(
    [...pool.rows.values()].filter(
      (row) => row.split === 'train' && statusOf(pool, row) !== 'unlabelled',
    ),
    MOST_KNOWN_ROWS,
  );
  const labelled = known.filter((row) => row.labelled);
  const context: CandidateContext = {
    name: 'choosing rows',
    folder: pool.file.folder,
    seed,
    progress: pool.progress,
    questions: pool.questions,
    testIds: [],
    train: labelled.map(({ item: { state, labels, group } }) => ({ state, labels, group })),
  };
  const all = [...rows, ...known];
  const { vectors, features } = await vectorsOf(
    pool,
    all.map(({ item }) => item.state),
    context,
  );
  const byRow = new Map(all.map((row, at) => [row, vectors[at]!]));
  const vectorOf = (row: PlacedRow): Row => byRow.get(row)!;
  const cover = (among: PlacedRow[], covered: PlacedRow[]): PlacedRow[] => {
    pool.progress({ task: 'choosing training rows' });
    return coveringRows(among.map(vectorOf), covered.map(vectorOf), budget, random).map(
      (at) => among[at]!,
    );
  };

  const canLearn = pool.questions.every(
    ({ name, options }) =>
      labelled.length >= Math.max(LEAST_LABELS.total, LEAST_LABELS.perOption * options.length) &&
      new Set(labelled.map(({ item }) => item.labels[name])).size > 1,
  );
  if (!canLearn) return { chosen: cover(rows, known), selection: 'coverage' };
  const heads = await fitHeads({ rows: labelled.map(vectorOf), features }, PENALTY_C, context);
  const shortlist = rows
    .map((row) => ({
      row,
      margin: Math.min(...heads.map((head) => marginOf(predict(head, vectorOf(row))))),
    }))
    .sort((a, b) => a.margin - b.margin)
    .slice(0, Math.max(budget, Math.min(SHORTLIST_FACTOR * budget, rows.length / 2)))
    .map(({ row }) => row);
  return { chosen: cover(shortlist, []), selection: 'uncertainty' };
}

/** The gap between the two highest probabilities. A small gap means that the model is unsure. */
function marginOf(probabilities: Float64Array): number {
  const sorted = probabilities.toSorted();
  return sorted.at(-1)! - sorted.at(-2)!;
}

/** Uses the spec's first candidate that can embed states. Without one, uses TF-IDF, which needs no download. */
async function vectorsOf(
  { spec }: Pool,
  states: readonly State[],
  context: CandidateContext,
): Promise<{ vectors: Row[]; features: number }> {
  const declared = Object.values(spec.candidates).find(
    (config) => kindOf(config).embed !== undefined,
  );
  if (declared) {
    const kind = kindOf(declared);
    const config = (await kind.pin?.(declared, context)) ?? declared;
    const embedded = await kind.embed!(
      config,
      context,
      states.map((state) => renderState(state, config)[0]!),
    );
    const indices = denseIndices(embedded[0]!.length);
    return { vectors: embedded.map((values) => ({ indices, values })), features: indices.length };
  }
  const texts = states.map(stateText);
  const tfidf = fitTfidf(texts, { word_ngrams: [1, 1], char_ngrams: [3, 4], max_terms: 20_000 });
  const vectorise = vectoriser(tfidf);
  const vectors = texts.map((text) => {
    // The vectoriser reuses its buffers, so each row is copied.
    const { indices, values } = vectorise(text);
    return { indices: indices.slice(), values: values.slice() };
  });
  return { vectors, features: featureCount(tfidf) };
}
