import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { folderWith } from './folder.js';

const WORDS = { billing: 'invoice refund charge', login: 'password locked reset' };

export const ticketRows = (count, from = 0) =>
  Array.from({ length: count }, (_, at) => {
    const topic = at % 3 === 0 ? 'login' : 'billing';
    return `r${from + at},${WORDS[topic]} ${from + at},${topic}\n`;
  }).join('');

export const SPEC = `prereg: 1
id: small
seed: 3
dataset:
  train: train.csv
  test: test.csv
  id: id
  state: text
questions:
  topic: { type: choice, instructions: What is it about?, label: topic, options: [billing, login] }
candidates:
  floor: { kind: majority }
  words: { kind: lexical }
measures:
  gain: { metric: accuracy, of: words, minus: floor }
hypotheses:
  H1: { claim: Words help., go: gain.lower > 0.1, kill: gain.upper < 0.1 }
`;

/** A small study in a folder of its own. Two thirds of its rows are about billing. */
export function smallStudy(files = {}) {
  const folder = folderWith({
    'spec.yaml': SPEC,
    'train.csv': `id,text,topic\n${ticketRows(30)}`,
    'test.csv': `id,text,topic\n${ticketRows(30, 100)}`,
    ...files,
  });
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  const write = (name, text) => writeFileSync(join(folder, name), text);
  const edit = (name, from, to) => {
    const changed = read(name).replace(from, to);
    expect(changed).not.toBe(read(name));
    write(name, changed);
  };
  return { folder, spec: join(folder, 'spec.yaml'), out: join(folder, 'out'), read, write, edit };
}

/** The error that a promise rejects with. */
export const failure = (promise) =>
  promise.then(
    () => expect.fail('it should have failed'),
    (error) => error,
  );
