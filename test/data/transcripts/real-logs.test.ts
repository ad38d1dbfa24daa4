import { join } from 'node:path';
import { expect } from 'vitest';
import { testWith } from '../../helpers/resources.js';
import { readAll } from './helpers.js';

// Calls, requests with usage, and their tokens were counted by a Python script, by the logs' own ids.
for (const [format, calls, requests, tokens] of [
  ['claude-code', 588, 440, [75737, 1725745, 1313548, 45246146, 173562]],
  ['codex', 611, 410, [2711679, 0, 0, 49574144, 155050]],
  ['pi', 640, 682, [4240, 4662683, 0, 71116559, 192465]],
]) {
  testWith(['data'], `real logs of ${format} give their calls and tokens`, async () => {
    const found = await readAll(join(process.env.PREREG_DATA_DIR, 'traces', format));
    expect(found.read.tool_calls + found.read.nested_tool_calls).toBe(calls);
    expect(found.requests.filter(({ usage }) => usage)).toHaveLength(requests);
    expect(Object.values(found.tokens)).toEqual(tokens);
  });
}
