import { expect, test } from 'vitest';
import { checkSpec } from '../../src/index.js';
import { openStudy } from '../../src/workflows/study/open-study.js';
import { failure, smallStudy, SPEC } from '../helpers/study.js';

test('all problems come at once, each with its line and a suggestion', async () => {
  const spec = SPEC.replace('seed:', 'sead:')
    .replace('state: text', 'state: txt')
    .replace('minus: floor', 'minus: flor')
    .replace('metric:', 'metrc:')
    .replace('gain.upper', 'gian.upper');
  const { exitCode, problems } = await failure(checkSpec(smallStudy({ 'spec.yaml': spec }).spec));
  expect(exitCode).toBe(2);
  expect(problems.map(({ line, hint }) => `${line} ${hint}`)).toEqual([
    '3 Did you mean "seed"?',
    '8 Did you mean "text"?',
    '8 Did you mean "text"?',
    '15 Did you mean "metric"?',
    '15 Did you mean "floor"?',
    '17 Did you mean "gain"?',
  ]);
});

test.each([
  ['prereg: 1', 'prereg: 2', /:1: this is spec format 2/],
  ['seed: 3', 'seed: many', /:3: seed is "many"\n {2}It must be a/],
  ['seed: 3', 'seed: 3\nseed: 4', /:4: "seed" appears twice/],
  ['seed: 3', 'seed: [3', /not valid YAML/],
  ['seed: 3', 'seed: &a [*a]', /nested over/],
  ['id: small', 'id: ../up', /an id holds only/],
  ['type: choice', 'type: choise', /Did you mean "choice"/],
  ['[billing, login]', '[billing, billing]', /lists "billing" twice/],
  [
    '[billing, login]',
    '[billing, logins]',
    /train.csv:2: the label "login".*\n {2}Did you mean "logins"/,
  ],
  ['  train: train.csv\n', '', /learns from labels/],
  ['  state: text\n', '', /needs a state/],
  ['test.csv', 'tests.csv', /:6: cannot read tests.csv.*\n {2}Did you mean "test.csv"/],
  ['test.csv', 'train.csv', /splits may not share/],
  ['train: train.csv', 'use: banking7', /Did you mean "banking77"/],
  ['minus: floor', 'where: { topc: login }', /no column "topc"/],
  ['gain.lower > 0.1', 'process.exit(1)', /:17: .*rule/],
])('%s → %s is refused', async (from, to, message) => {
  const error = await failure(checkSpec(smallStudy({ 'spec.yaml': SPEC.replace(from, to) }).spec));
  expect(error).toMatchObject({ exitCode: 2, message: expect.stringMatching(message) });
});

test.each([
  [
    '[no, 010, 1.10, null, None, billing, login]',
    ['no', '010', '1.10', 'null', 'None', 'billing', 'login'],
  ],
  ['{ billing: a, 2: b, 1: c, 1.0: , login: d }', ['billing', '2', '1', '1.0', 'login']],
])('options %s stay text, in order', async (options, expected) => {
  const { spec } = smallStudy({ 'spec.yaml': SPEC.replace('[billing, login]', options) });
  expect((await openStudy(spec, () => {})).study.spec.questions.topic.options).toEqual(expected);
});
