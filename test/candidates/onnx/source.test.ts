import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { encoder } from '../../../src/candidates/encoder.js';
import { externalDataFiles } from '../../../src/candidates/onnx/external-data.js';
import {
  checkModel,
  modelFolder,
  modelInputs,
  pinModel,
} from '../../../src/candidates/onnx/source.js';
import { InputError } from '../../../src/core/support/errors.js';
import { folderWith } from '../../helpers/folder.js';
import { tinyCheckpoint, tinyModel } from './tiny.js';

const COMMIT = 'c0ffee'.padEnd(40, '0');
const onHub = { model: 'acme/tiny', dtype: 'fp32' } as const;
const hashesOf = (files) =>
  Object.fromEntries(
    Object.keys(files).map((name) => [
      name,
      createHash('sha256').update(files[name]).digest('hex'),
    ]),
  );
const graphNaming = (location) =>
  `\x0a\x08location\x12${String.fromCharCode(location.length)}${location}`;

afterEach(() => vi.unstubAllEnvs());

/** A hub on the loopback interface, and an empty cache. A file may be a function that replies. */
async function mockHub(files = tinyModel(), sha = COMMIT) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    if (request.url === '/api/models/acme/tiny/revision/main')
      return response.end(JSON.stringify({ sha }));
    const file = files[request.url.replace(`/acme/tiny/resolve/${COMMIT}/`, '')];
    if (typeof file === 'function') return file(response);
    response.writeHead(file === undefined ? 404 : 200).end(file);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const cache = folderWith();
  const url = `http://127.0.0.1:${server.address().port}`;
  vi.stubEnv('PREREG_CACHE_DIR', cache);
  vi.stubEnv('HF_ENDPOINT', `${url}/`);
  vi.stubEnv('HF_TOKEN', 'made-up');
  vi.stubEnv('HF_HUB_OFFLINE', '');
  return { requests, cache, url, setting: { folder: folderWith(), train: [], progress: vi.fn() } };
}

test('a model is pinned, downloaded once, and then works offline', async () => {
  const { requests, setting } = await mockHub();
  expect(await checkModel(onHub, setting)).toEqual([]);
  expect(requests).toHaveLength(0);
  const pinned = await pinModel(onHub, setting);
  expect(pinned).toEqual({ ...onHub, revision: COMMIT });
  expect(await modelInputs(pinned, setting)).toEqual(hashesOf(tinyModel()));
  expect(setting.progress).toHaveBeenCalled();
  expect(requests[1].headers.authorization).toBe('Bearer made-up');

  const folder = await modelFolder(pinned, setting);
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect(await pinModel(onHub, setting)).toEqual(pinned);
  writeFileSync(join(folder, 'onnx/table.bin'), 'other');
  await expect(modelInputs(pinned, setting)).rejects.toThrow(
    /cached model file .*table.bin is damaged/,
  );
  writeFileSync(join(folder, 'onnx/table.bin'), tinyModel()['onnx/table.bin']);
  await expect(modelFolder({ ...pinned, dtype: 'q8' }, setting)).rejects.toThrow(/HF_HUB_OFFLINE/);
  expect(requests).toHaveLength(6);
});

test('a redirect is followed without the token', async () => {
  const store = await mockHub();
  const location = `${store.url}/acme/tiny/resolve/${COMMIT}/config.json`;
  const redirect = (response) => response.writeHead(302, { location }).end();
  const { setting } = await mockHub({ ...tinyModel(), 'config.json': redirect });
  expect(await modelInputs(onHub, setting)).toEqual(hashesOf(tinyModel()));
  expect(store.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test.each([
  ['is absent', undefined],
  ['is refused', (response) => response.writeHead(401).end()],
  [
    'is a web page',
    (response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>'),
  ],
  [
    'breaks off',
    (response) =>
      response.writeHead(200, { 'content-length': 99 }).write('x', () => response.destroy()),
  ],
])('a file that %s leaves nothing behind, and the error says what to do', async (_, reply) => {
  const { cache, setting } = await mockHub({ ...tinyModel(), 'onnx/model.onnx': reply });
  const error = await modelFolder(onHub, setting).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toContain('by hand');
  expect(error.message).toContain(join(cache, 'models/acme/tiny', COMMIT));
  expect(readdirSync(cache, { recursive: true }).join()).not.toContain('model.onnx');
});

test('no name from a hub can lead out of the cache', async () => {
  const { setting } = await mockHub({ 'onnx/model.onnx': `\x3a\x13${graphNaming('../../x')}` });
  await expect(modelFolder(onHub, setting)).rejects.toThrow(/outside its folder/);
  await mockHub({}, '../x');
  await expect(pinModel(onHub, setting)).rejects.toThrow(/named no commit/);
});

test('external data is found across the chunks of a large graph', async () => {
  for (const before of [3, 11, 12, 15]) {
    const folder = folderWith({ 'm.onnx': ' '.repeat(2 ** 20 - before) + graphNaming('weights') });
    expect(await externalDataFiles(folder, 'm.onnx')).toEqual(['weights']);
  }
});

test('a folder, relative or absolute, hashes the same whatever its line ends', async () => {
  const crlf = tinyModel()['tokenizer.json'].toString().replaceAll('\n', '\r\n');
  const folder = folderWith({ ...tinyModel('my/tiny/'), 'my/tiny/tokenizer.json': crlf });
  for (const model of ['my/tiny', './my/tiny', join(folder, 'my/tiny')]) {
    const config = { ...onHub, model };
    expect(await pinModel(config, { folder })).toEqual(config);
    expect(await modelInputs(config, { folder })).toEqual(hashesOf(tinyModel()));
  }
});

test.each([
  [{ model: './nowhere' }, [/does not exist/]],
  [{ model: 'acme/../nowhere' }, [/neither a folder nor a hub name/]],
  [{ revision: '../x' }, [/not a branch/]],
  [{ model: './tiny', revision: 'main' }, [/has no revision/]],
  [{ model: 'tiny', dtype: 'q8' }, [/model_quantized\.onnx/]],
  [{ model: 'bare' }, [/no config/, /no tokenizer\./, /no tokenizer_config/, /no weights/]],
])('check refuses %j', async (settings, messages) => {
  const folder = folderWith({ ...tinyModel('tiny/'), 'bare/model.onnx': graphNaming('weights') });
  const problems = await checkModel({ ...onHub, ...settings }, { folder });
  expect(problems.map(({ message }) => message)).toEqual(
    messages.map((m) => expect.stringMatching(m)),
  );
});

const flipped = (bytes) => Buffer.from(bytes).map((byte, at) => (at === 20 ? byte ^ 1 : byte));

test.each([
  ['onnx/table.bin', flipped, true],
  ['onnx/table.bin', flipped, false],
  ['onnx/model.onnx', (bytes) => bytes.subarray(0, 99), false],
  ['tokenizer.json', () => '', false],
])('a damaged %s is downloaded again, and never hashed (%#)', async (name, damage, hasChecksum) => {
  const table = tinyModel()['onnx/table.bin'];
  const tagged = (response) =>
    response.writeHead(200, { 'x-linked-etag': `"${hashesOf({ table }).table}"` }).end(table);
  const { setting } = await mockHub({ ...tinyModel(), 'onnx/table.bin': tagged });
  const path = join(await modelFolder(onHub, setting), name);
  writeFileSync(path, damage(tinyModel()[name]));
  // Release 1 kept no checksums.
  if (!hasChecksum) rmSync(`${path}.sha256`);
  expect(await modelInputs(onHub, setting)).toEqual(hashesOf(tinyModel()));
  expect(setting.progress).toHaveBeenCalledWith({
    task: expect.stringContaining('damaged in the cache'),
  });
});

test("an encoder is locked with the model's own pooling and prefix, unless the spec sets them", async () => {
  const own = {
    '1_Pooling/config.json': '{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}',
    'config_sentence_transformers.json': '{"prompts": {"query": "q: ", "passage": "p: "}}',
  };
  const { setting } = await mockHub({ ...tinyModel(), ...own });
  const expected = { pooling: 'cls', prefix: 'q: ' };
  expect(await encoder.pin(onHub, setting)).toMatchObject(expected);
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect(await encoder.pin(onHub, setting)).toMatchObject(expected);

  const inFolder = (files, settings = {}) =>
    encoder.pin({ model: '.', ...settings }, { folder: folderWith(files), train: [] });
  const plain = { pooling: 'mean', prefix: '' };
  expect(await inFolder(own)).toMatchObject(expected);
  expect(await inFolder(own, plain)).toMatchObject(plain);
  expect(await inFolder({})).toMatchObject(plain);
  const weighted = { '1_Pooling/config.json': '{"pooling_mode": "weightedmean"}' };
  await expect(inFolder(weighted)).rejects.toThrow('by weightedmean');
});

test('a model with no ONNX file is locked to its safetensors, also offline', async () => {
  const { setting } = await mockHub(tinyCheckpoint('bert'));
  const pinned = await encoder.pin(onHub, setting);
  expect(pinned).toMatchObject({ weights: 'safetensors', revision: COMMIT });
  expect(Object.keys(await modelInputs(pinned, setting))).toContain('model.safetensors');
  vi.stubEnv('HF_HUB_OFFLINE', '1');
  expect(await encoder.pin(onHub, setting)).toEqual(pinned);

  const both = await mockHub({ ...tinyCheckpoint('bert'), ...tinyModel() });
  expect((await encoder.pin(onHub, both.setting)).weights).toBeUndefined();
});

test('safetensors that cannot be run are refused before they are downloaded', async () => {
  const files = { ...tinyCheckpoint('bert'), 'config.json': '{"model_type":"t5"}' };
  const { requests, setting } = await mockHub(files);
  await expect(encoder.pin(onHub, setting)).rejects.toThrow(/model\.onnx.*this is "t5"/s);
  expect(requests.map(({ url }) => url).join()).not.toContain('safetensors');
});
