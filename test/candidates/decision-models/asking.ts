import { folderWith } from '../../helpers/folder.js';
import { serve } from '../../helpers/server.js';

export const question = (name, type, options, descriptions = options.map(() => null)) => ({
  name,
  type,
  instructions: `${name}?`,
  options,
  descriptions,
});

export const TOPIC = question('topic', 'choice', ['card', 'loan'], ['Cards', null]);
export const URGENT = question('urgent', 'noul', ['no', 'yes'], [null, 'Money is at risk']);
export const ANGER = question('anger', 'score', ['calm', 'cross'], [null, 'Shouts']);

export const named = (count) => Array.from({ length: count }, (_, at) => `option ${at}`);

export const settingOf = (questions = [TOPIC], files = {}) => ({
  name: 'it',
  folder: folderWith(files),
  seed: 1,
  questions,
  train: [],
  testIds: [],
  progress: () => {},
});

/** A candidate of the kind, before a loopback server that takes `steps`. */
export async function asking(kind, config, ...steps) {
  const { url, requests } = await serve(...steps);
  const candidate = await kind.create(kind.schema.parse({ base_url: url, ...config }), settingOf());
  const ask = (questions = [TOPIC], state = 'card lost', signal = new AbortController().signal) =>
    candidate.decide({ id: 'a', state, questions, signal });
  return { ask, requests, candidate, url };
}

/** What `check` says, each line led by its weight. It makes no call. */
export async function checked(kind, config, questions, states = ['card lost']) {
  const problems = await kind.check(kind.schema.parse(config), settingOf(questions), states);
  return problems
    .map(({ warning, message }) => `${warning ? 'warn' : 'stop'}: ${message}`)
    .join('\n');
}
