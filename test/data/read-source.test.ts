import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { readSource } from '../../src/data/read-source.js';
import { folderWith } from '../helpers/folder.js';
import { failure } from '../helpers/study.js';

const CSV = 'text,label\nhello,a\n';
const sha256 = createHash('sha256').update(CSV).digest('hex');
const read = (source) => readSource(source, { folder: '.', progress: () => {} });

async function hosted(status, body) {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push(request.url);
    response.writeHead(status).end(body);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return {
    seen,
    source: { url: `http://127.0.0.1:${server.address().port}/x/rows.csv`, sha256, dataset: 'toy' },
  };
}

beforeEach(() => {
  vi.stubEnv('PREREG_CACHE_DIR', folderWith());
  vi.stubEnv('PREREG_DATA_DIR', '');
});

test('a download is made once', async () => {
  const { seen, source } = await hosted(200, CSV);
  await read(source);
  expect((await read(source)).rows[0].cells).toEqual({ text: 'hello', label: 'a' });
  expect(seen).toHaveLength(1);
});

test('PREREG_DATA_DIR is looked in first, and checked', async () => {
  const { seen, source } = await hosted(200, CSV);
  vi.stubEnv('PREREG_DATA_DIR', folderWith({ 'toy/rows.csv': CSV }));
  expect((await read(source)).rows).toHaveLength(1);
  vi.stubEnv('PREREG_DATA_DIR', folderWith({ 'toy/rows.csv': `${CSV}more,b\n` }));
  expect((await failure(read(source))).message).toMatch(/is not the pinned file/);
  expect(seen).toEqual([]);
});

test('a wrong download is refused and not cached', async () => {
  const { seen, source } = await hosted(200, '<html>');
  await failure(read(source));
  expect((await failure(read(source))).message).toMatch(/is not the pinned file/);
  expect(seen).toHaveLength(2);
});

test('a failed download says how to supply the file', async () => {
  const { message, exitCode } = await failure(read((await hosted(404, '')).source));
  expect(exitCode).toBe(2);
  expect(message).toMatch(/HTTP 404\n.*DIR\/toy\/rows.csv and set PREREG_DATA_DIR/);
});
