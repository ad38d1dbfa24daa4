// Measures how much `prereg label` gains over random training labels on Banking77, with `fast`.
// The labels are hidden, and revealed only for the rows that a sheet asks for. Build first.
// Arguments: the number of seeds (default 5), and the batches to label in turn (default 200).
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { kindOf } from '../../dist/candidates/kinds.js';
import { loadEmbedder } from '../../dist/candidates/onnx/embedder.js';
import { embedCached } from '../../dist/candidates/training/embedding-cache.js';
import { encoderCandidate } from '../../dist/candidates/training/encoder-candidate.js';
import { fitEncoder } from '../../dist/candidates/training/fit-encoder.js';
import { mostProbable } from '../../dist/core/question.js';
import { parseTable } from '../../dist/data/parse-table.js';
import { readSource } from '../../dist/data/read-source.js';
import { readManifest } from '../../dist/data/resolve-dataset.js';
import { contextOf } from '../../dist/run/loaded-study.js';
import { seededRandom, shuffled } from '../../dist/stats/random.js';
import { labelSpec } from '../../dist/workflows/label/label-spec.js';
import { openStudy } from '../../dist/workflows/study/open-study.js';

const [seeds = 5, ...given] = process.argv.slice(2).map(Number);
const batches = given.length > 0 ? given : [200];
const progress = () => {};
const folder = mkdtempSync(join(tmpdir(), 'prereg-label-budget-'));
const write = (name, rows) =>
  writeFileSync(join(folder, name), rows.map((row) => JSON.stringify(row)).join('\n'));

const { dataset } = await readManifest('banking77');
const rowsOf = async (split) =>
  (await readSource(dataset[split], { folder, progress })).rows.map(({ cells }, at) => ({
    id: `${split}-${at}`,
    ...cells,
  }));
const [train, test] = [await rowsOf('train'), await rowsOf('test')];
const truth = new Map(train.map(({ id, category }) => [id, category]));
const options = [...new Set(truth.values())].sort();
write(
  'hidden.jsonl',
  train.map(({ id, text }) => ({ id, text })),
);
write('test.jsonl', test);

function writeSpec(name, seed) {
  write(`${name}.yaml`, [
    {
      ...{ prereg: 1, id: name, seed },
      dataset: { train: 'hidden.jsonl', test: 'test.jsonl', id: 'id', state: 'text' },
      questions: { intent: { type: 'choice', instructions: 'Which?', label: 'category', options } },
      candidates: { fast: { kind: 'encoder', model: 'fast', threads: 1 } },
    },
  ]);
  return join(folder, `${name}.yaml`);
}

let embedder;
/** Trains `fast` as a run does. The test rows' vectors come from the cache, to save time. */
async function reveal(spec, ids) {
  write(
    'filled.jsonl',
    ids.map((id) => ({ id, category: truth.get(id) })),
  );
  await labelSpec(spec, { import: join(folder, 'filled.jsonl') });
  const { study } = await openStudy(spec, progress);
  const [declared, context] = [study.spec.candidates.fast, contextOf(study, 'fast', progress)];
  const config = await kindOf(declared).pin(declared, context);
  embedder ??= await loadEmbedder(config, context);
  const vectors = await embedCached(
    embedder,
    test.map(({ text }) => text),
    progress,
  );
  const { partOf } = embedder.inputLayer;
  const whole = (text) => vectors.get(text);
  const cached = {
    ...embedder,
    embed: async (text) => ({ vector: whole(text) }),
    inputLayer: {
      load: async () => async (text) => ({ vector: partOf(whole(text)), whole: () => whole(text) }),
    },
  };
  const candidate = await encoderCandidate(cached, await fitEncoder(embedder, config, context));
  let right = 0;
  for (const { text: state, category } of test) {
    const { intent } = (await candidate.decide({ state, questions: context.questions })).answers;
    const answer =
      intent.answer ?? options[mostProbable(context.questions[0], intent.probabilities)];
    if (answer === category) right++;
  }
  return (100 * right) / test.length;
}

try {
  const sums = batches.map(() => ({ chosen: 0, random: 0 }));
  for (let seed = 1; seed <= seeds; seed++) {
    const specs = {
      chosen: writeSpec(`chosen-${seed}`, seed),
      random: writeSpec(`random-${seed}`, seed),
    };
    const order = shuffled([...truth.keys()], seededRandom(seed, 'baseline'));
    for (const [at, take] of batches.entries()) {
      const sheet = join(folder, `sheet-${seed}-${at}.csv`);
      await labelSpec(specs.chosen, { take, sheet });
      const { rows } = await parseTable(readFileSync(sheet), sheet);
      const chosen = await reveal(
        specs.chosen,
        rows.map(({ cells }) => cells.id),
      );
      const random = await reveal(specs.random, order.splice(0, take));
      sums[at].chosen += chosen / seeds;
      sums[at].random += random / seeds;
      console.log(
        `seed ${seed}, batch ${at + 1}: chosen ${chosen.toFixed(1)}%, random ${random.toFixed(1)}%`,
      );
    }
  }
  sums.forEach(({ chosen, random }, at) =>
    console.log(
      `Mean after batch ${at + 1}: chosen ${chosen.toFixed(1)}%, random ${random.toFixed(1)}%`,
    ),
  );
} finally {
  await embedder?.close();
  rmSync(folder, { recursive: true });
}
