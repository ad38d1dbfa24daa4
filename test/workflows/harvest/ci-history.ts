import { seededRandom } from '../../../src/stats/random.js';

const FLAKY = ['Timed out waiting for the database', 'connect ECONNRESET'];
const REAL = [
  'expected 3 to be 4',
  'Cannot read properties of undefined',
  'no café\u0301 on the menu',
];

/** A report of these tests. Each is a name, and a message if it failed. */
export const junitReport = (tests) =>
  `<testsuite name="shop">${tests
    .map(([name, message]) => {
      const failure = `<failure type="Error" message="${message}">at /home/me/${name}.js\r\nat run</failure>`;
      return `<testcase classname="shop" name="${name}">${message ? failure : ''}</testcase>`;
    })
    .join('')}</testsuite>`;

/**
 * The reports of `count` changes, in which 12 tests fail. Of those, 3 in 10 are flaky, 1 in 10
 * failed before, and 1 in 25 has a message of the other kind. `causes` is by change and test.
 */
export function ciHistory(count) {
  const [files, causes] = [{}, {}];
  const random = seededRandom(1, 'ci');
  for (let change = 0; change < count; change++) {
    const tests = Array.from({ length: 12 }, (_, at) => {
      const draw = random();
      const cause = draw < 0.3 ? 'flaky' : draw < 0.4 ? 'pre-existing' : 'mine';
      const messages = (cause === 'flaky') === random() > 0.04 ? FLAKY : REAL;
      causes[`${change} shop::t${at}`] = cause;
      return { name: `t${at}`, cause, message: messages[Math.floor(random() * messages.length)] };
    });
    const run = (fails) =>
      junitReport(tests.map(({ name, cause, message }) => [name, fails(cause) && message]));
    files[`ci/${change}/base.xml`] = run((cause) => cause === 'pre-existing');
    files[`ci/${change}/change.xml`] = run(() => true);
    files[`ci/${change}/reruns/1.xml`] = run((cause) => cause !== 'flaky');
  }
  return { files, causes };
}
