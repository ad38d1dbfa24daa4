import { expect, test, vi } from 'vitest';
import { OPENAI, resolveEndpoint } from '../../../src/candidates/remote/endpoint.js';

test("OpenAI's own API gets the key, the organisation and the project, and no other server does", () => {
  vi.stubEnv('OPENAI_BASE_URL', '');
  vi.stubEnv('OPENAI_API_KEY', 'a-made-up-key');
  vi.stubEnv('OPENAI_ORG_ID', 'org-1');
  vi.stubEnv('OPENAI_PROJECT_ID', 'proj-1');
  const headersFor = (config) => resolveEndpoint(config, OPENAI, { folder: '.' }).headers;
  expect(headersFor({})).toMatchObject({
    authorization: 'Bearer a-made-up-key',
    'openai-organization': 'org-1',
    'openai-project': 'proj-1',
  });
  expect(Object.keys(headersFor({ base_url: 'http://127.0.0.1:1/v1' }))).toEqual([
    'accept',
    'content-type',
    'user-agent',
  ]);
});
