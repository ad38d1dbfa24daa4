import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { seededRandom } from '../../dist/stats/random.js';
import { accuracies, megabytes, seconds, under, within } from '../support/figures.js';
import { GATE, megabytesIn } from '../support/gate.js';
import { banking77, jsonl, lockedStudy } from '../support/study.js';

const ROWS = { train: 5000, test: 1000 };

/** A row is a real request, two of its option's four made-up keywords, and one of any option's. */
function generated(requests, options) {
  const random = seededRandom(0, 'options');
  const pick = (list) => list[Math.floor(random() * list.length)];
  const word = () =>
    Array.from({ length: pick([4, 5, 6, 7]) }, () => pick('abcdefghijklmnoprstuvw')).join('');
  const keywords = Array.from({ length: options }, () => [word(), word(), word(), word()]);
  return Array.from({ length: ROWS.train + ROWS.test }, (_, row) => {
    const own = keywords[row % options];
    const words = [pick(requests).text, pick(own), pick(pick(keywords)), pick(own)];
    return { text: words.join(' '), label: `option ${row % options}` };
  });
}

export async function options(folder) {
  const { train: requests, dataset } = await banking77(folder);
  const questions = { intent: { type: 'choice', instructions: 'Which?', label: 'label' } };
  const measure = async (count) => {
    const rows = generated(requests, count);
    writeFileSync(join(folder, 'train.jsonl'), jsonl(rows.slice(0, ROWS.train)));
    writeFileSync(join(folder, 'test.jsonl'), jsonl(rows.slice(ROWS.train)));
    const study = { dataset, questions, gate: GATE };
    return (await lockedStudy(folder, `options-${count}`, study, { kind: 'lexical' }))();
  };
  const [few, many] = [await measure(77), await measure(1000)];
  await many.exportTo('gate');
  return {
    peer: 'our own run with 77 options',
    lines: [
      within('fit with our search for c', seconds, many.fit_s, few.fit_s, 10),
      { ...under('peak memory', megabytes, many.megabytes, 600), peer: megabytes(few.megabytes) },
      { figure: 'standalone gate', ours: megabytes(megabytesIn(join(folder, 'gate'))) },
      accuracies(many, few),
    ],
  };
}
