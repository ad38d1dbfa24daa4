import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gateFileSchema } from '../../src/gate/gate-file-schema.js';
import { readGateFile, withDigest } from '../../src/gate/gate-file.js';
import { IntegrityError, loadGate } from '../../src/gate/index.js';
import { ROOT } from '../helpers/cli.js';
import { folderWith } from '../helpers/folder.js';

const FILE = join(ROOT, 'test/compatibility/fixtures/format-1/gate/gate.json');
const original = () => JSON.parse(readFileSync(FILE, 'utf8'));

/** A gate with a valid digest, so that only the schema can reject it. */
function changed(change) {
  const gate = { ...original(), digest: undefined };
  change(gate);
  return folderWith({ 'gate.json': JSON.stringify(withDigest(gate)) });
}

test('the schema keeps everything in a gate, including keys that it does not know', () => {
  expect(readGateFile(FILE, gateFileSchema).stored).toEqual(original());
  const later = changed((gate) => (gate.evidence.added = 1));
  expect(loadGate(later).evidence.added).toBe(1);
});

test.each([
  ['policy.act', (gate) => (gate.policy.act = '0.5')],
  ['policy.act', (gate) => delete gate.policy.act],
  ['question', (gate) => (gate.question = 'another')],
  ['questions.0.descriptions', (gate) => gate.questions[0].options.pop()],
  ['files', (gate) => delete gate.files],
  ['temperature', (gate) => (gate.recalibration.fits['choice:3-5'].temperature = 0)],
])('an invalid %s is rejected by name', (key, change) => {
  const folder = changed(change);
  expect(() => loadGate(folder)).toThrow(IntegrityError);
  expect(() => loadGate(folder)).toThrow(new RegExp(`${key}(: | is missing)`));
});
