// For junit.sh: writes a small project with seeded faults, or compares labels with those faults.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { seededRandom } from '../../dist/stats/random.js';

const TESTS = 24;
const CAUSES = ['mine', 'flaky', 'pre-existing', 'none'];

const LANGUAGES = {
  vitest: {
    file: 'prices.test.js',
    test: (name, body) => `test('${name}', () => {\n  ${body};\n});\n`,
    passes: 'expect([1, 2].length).toBe(2)',
    faults: ['expect(0.1 + 0.2).toBe(0.3)', 'JSON.parse("{}").cart.total', 'JSON.parse("{")'],
    outage: 'throw new Error("timed out waiting for the database")',
  },
  pytest: {
    file: 'test_prices.py',
    test: (name, body) => `def test_${name}():\n    ${body}\n\n`,
    passes: 'assert len([1, 2]) == 2',
    faults: ['assert 0.1 + 0.2 == 0.3', '{}["cart"]', 'int("1.5")'],
    outage: 'raise TimeoutError("timed out waiting for the database")',
  },
};

function write({ file, test, passes, faults, outage }, change, run) {
  const tests = Array.from({ length: TESTS }, (_, at) => {
    const name = `price_${at}`;
    const random = seededRandom('cause', change, at);
    const cause = CAUSES[Math.floor(random() * CAUSES.length)];
    const fault = cause === 'flaky' && random() < 0.8 ? outage : faults[Math.floor(random() * 3)];
    const fails = {
      mine: run !== 'base',
      flaky: seededRandom('luck', change, at, run)() < 0.4,
      'pre-existing': true,
    }[cause];
    if (run === 'change' && fails)
      appendFileSync('causes.jsonl', `${JSON.stringify({ change, name, cause })}\n`);
    return test(name, fails ? fault : passes);
  });
  writeFileSync(file, tests.join(''));
}

function compare(...files) {
  const [causes, rows] = files.map((file) =>
    readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse),
  );
  const wrong = causes.filter(({ change, name, cause }) => {
    const row = rows.find(({ state, group }) => group === change && state.test.endsWith(name));
    return row?.label !== cause;
  });
  // Only a flaky test that failed every rerun may be mislabelled.
  const unexplained = wrong.filter(({ cause }) => cause !== 'flaky');
  console.log(`${causes.length - wrong.length} of ${causes.length} labels are the seeded cause.`);
  if (unexplained.length > 0 || rows.length !== causes.length) process.exitCode = 1;
}

const [mode, ...rest] = process.argv.slice(2);
if (mode === 'compare') compare(...rest);
else write(LANGUAGES[mode], ...rest);
