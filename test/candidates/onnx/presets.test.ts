import { expect, test } from 'vitest';
import { encoder } from '../../../src/candidates/encoder.js';
import { PRESETS } from '../../../src/candidates/onnx/presets.js';
import { openStudy } from '../../../src/workflows/study/open-study.js';
import { folderWith } from '../../helpers/folder.js';

async function resolved(candidate) {
  const folder = folderWith({
    'rows.csv': 'text,label\nlost card,card\na loan,loan\n',
    'test.csv': 'text,label\nmy card,card\nmy loan,loan\n',
    'spec.yaml': JSON.stringify({
      prereg: 1,
      id: 'presets',
      dataset: { train: 'rows.csv', test: 'test.csv', state: 'text' },
      questions: { topic: { type: 'choice', instructions: 'What?', label: 'label' } },
      candidates: { a: { kind: 'encoder', ...candidate } },
    }),
  });
  return (await openStudy(`${folder}/spec.yaml`, () => {})).study.spec.candidates.a;
}

test.each(PRESETS)('%s is written out to a commit, so a lock needs no manifest', async (model) => {
  const config = await resolved({ model });
  expect(config.model).toMatch(/^sentence-transformers\//);
  expect(config.revision).toMatch(/^[0-9a-f]{40}$/);
  expect(await encoder.pin(config, { folder: '.', train: [] })).toEqual(config);
});

test("a user's settings come before the preset's", async () => {
  const config = await resolved({ model: 'fast', dtype: 'fp32', neighbours: 2 });
  expect(config).toMatchObject({ dtype: 'fp32', neighbours: 2, weights: 'safetensors' });
});

test('out_of_scope must be an option, and needs neighbours', async () => {
  await expect(resolved({ model: 'fast', out_of_scope: 'oos' })).rejects.toThrow("no question's");
  const bare = resolved({ model: 'fast', out_of_scope: 'loan', neighbours: 0 });
  await expect(bare).rejects.toThrow('needs neighbours');
  expect((await resolved({ model: 'fast', out_of_scope: 'loan' })).neighbours).toBe(3);
});
