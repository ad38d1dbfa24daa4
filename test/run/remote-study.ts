import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { lockSpec } from '../../src/index.js';
import { json } from '../helpers/server.js';
import { smallStudy, ticketRows } from '../helpers/study.js';

export const numberOf = (request) => Number(/\d+$/.exec(request.body.state)?.[0]);

/** Says billing unless an item's number ends in 0 to 2, and is the surer the higher its last digit. */
export function answerTo(request, model = 'm-1') {
  const digit = numberOf(request) % 10 || 0;
  const top = 0.55 + digit / 25;
  const billing = digit < 3 ? 1 - top : top;
  const probabilities = { billing, login: 1 - billing };
  const choice = digit < 3 ? 'login' : 'billing';
  return {
    model,
    answers: { topic: { type: 'choice', choice, confidence: top, probabilities } },
    usage: { input_tokens: 1000, output_tokens: 0 },
  };
}

export const answers = json((request) => answerTo(request));

export const remote = (url, settings = '') =>
  `{ kind: systemone, model: m-1, base_url: "${url}", ${settings} }`;

/** A locked study of `rows` test items, numbered from 100. */
export async function remoteStudy(candidates, { rows = 30, top = '', files = {} } = {}) {
  const [first] = Object.keys(candidates);
  const study = smallStudy({
    'test.csv': `id,text,topic\n${ticketRows(rows, 100)}`,
    'spec.yaml': `prereg: 1
id: remote
dataset: { train: train.csv, test: test.csv, id: id, state: text }
questions:
  topic: { type: choice, instructions: What is it about?, label: topic, options: [billing, login] }
candidates:
${Object.entries(candidates)
  .map(([name, entry]) => `  ${name}: ${entry}`)
  .join('\n')}
measures:
  accuracy: { metric: accuracy, of: ${first} }
  auroc: { metric: auroc, of: ${first} }
  ece: { metric: ece, of: ${first} }
  cost: { metric: cost, of: ${first} }
intervals: { resamples: 1000 }
${top}
`,
    ...files,
  });
  await lockSpec(study.spec);
  const decisions = (folder = study.out) =>
    readFileSync(join(folder, 'decisions.jsonl'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  return { ...study, decisions };
}
