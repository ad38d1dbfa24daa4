import { DOMParser, Element, onErrorStopParsing, Text } from '@xmldom/xmldom';
import { InputError, messageOf } from '../../../core/support/errors.js';
import { isoTime } from '../../../core/support/iso-time.js';
import { MOST_JSON_DEPTH } from '../../../core/support/limits.js';
import { groupBy } from '../../../core/support/records.js';
import { fileBytes } from '../../../data/bytes.js';
import { decodeWhole, isEncoding } from '../../../data/decode-text.js';
import { FAULTS, MOST_RECORD_SIZE } from '../../../data/transcripts/json-lines.js';

export interface TestFailure {
  exception: string;
  message: string;
  trace: string;
}

/** One test. It holds several attempts if the runner retried it, and none if it was skipped. */
export interface TestCase {
  test: string;
  suite: string;
  /** The suite's `hostname`. Playwright puts the browser's project there. */
  host: string;
  time?: string;
  passes: number;
  failures: number;
  /** The first failure that has a text. Later ones are left out because they reveal the label. */
  first?: TestFailure;
}

const NAMESPACE_PREFIX = /[<\s](?!xml)([\w.-]+):[A-Za-z_]/g;
const XML_ENCODING = /^<\?xml[^>]*\sencoding=["']([\w.:-]+)/;

const FAILURES = ['failure', 'error'];
const RETRIES = ['flakyFailure', 'flakyError', 'rerunFailure', 'rerunError'];

/** The tests of one run, which may have several reports. Files that are other XML go to `onOther`. */
export async function readRun(
  files: readonly string[],
  encoding: string | undefined,
  onOther: (file: string) => void,
): Promise<(TestCase & { file: string })[]> {
  const cases = [];
  for (const file of files) {
    const report = readReport(await reportText(file, encoding), file);
    if (report) cases.push(report.map((one) => ({ ...one, file })));
    else onOther(file);
  }
  return cases.flat();
}

/** Without `encoding`, a report that is not UTF-8 is read as its XML declaration says. */
async function reportText(file: string, encoding?: string): Promise<string> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of (await fileBytes(file))()) {
    if ((size += piece.length) > MOST_RECORD_SIZE)
      throw new InputError({ file, message: `this report is ${FAULTS.long}` });
    pieces.push(piece);
  }
  const bytes = Buffer.concat(pieces);
  const [, declared = ''] = XML_ENCODING.exec(bytes.toString('latin1', 0, 200)) ?? [];
  // A declaration that can be read as ASCII is not in UTF-16, whatever it says.
  if (isEncoding(declared) && !/^utf/i.test(declared)) encoding ??= declared;
  return decodeWhole(bytes, file, { encoding, setting: '--encoding', allowNul: true });
}

/** Returns undefined for XML that is not a JUnit report. Entities of a DTD are never expanded. */
export function readReport(xml: string, file: string): TestCase[] | undefined {
  // Test runners copy colour codes into reports, although XML forbids them.
  const cleaned = xml.replace(/(?:\p{Cc}|&#27;|&#x1b;)\[[\d;]*m|(?![\t\n\r])\p{Cc}/giu, '');
  if (nestsTooDeep(cleaned))
    throw new InputError({ file, message: `this report is ${FAULTS.deep}` });
  const root = parseXml(cleaned, file);
  return root && /^testsuites?$/.test(root.tagName) ? casesIn(root, root) : undefined;
}

/** Checked before parsing, because reading deep elements overflows the stack. */
function nestsTooDeep(xml: string): boolean {
  let depth = 0;
  for (const [mark] of xml.matchAll(
    /<!\[CDATA\[[^]*?(?:\]\]>|$)|<!--[^]*?(?:-->|$)|<\/|<[^!?]|\/>/g,
  )) {
    if (mark === '</' || mark === '/>') depth = Math.max(0, depth - 1);
    else if (mark[1] !== '!' && ++depth > MOST_JSON_DEPTH) return true;
  }
  return false;
}

function parseXml(xml: string, file: string): Element | null {
  const parser = new DOMParser({
    onError: onErrorStopParsing,
    // The default follows XML 1.1, which also changes U+2028 and U+2029 in a failure message.
    normalizeLineEndings: (text) => text.replace(/\r\n?/g, '\n'),
    // Tools that merge reports can keep a namespace prefix and drop its declaration.
    xmlns: Object.fromEntries(
      Array.from(xml.matchAll(NAMESPACE_PREFIX), ([, prefix]) => [prefix!, `urn:${prefix}`]),
    ),
  });
  try {
    return parser.parseFromString(xml, 'text/xml').documentElement;
  } catch (error) {
    const cause = messageOf(error).replace(/^Reporting \w+ "(.*)" caused .*$/s, '$1');
    const line = (error as { locator?: { lineNumber?: number } }).locator?.lineNumber;
    throw new InputError({
      file,
      message: `not valid XML: ${cause.split('\n')[0]}${line ? ` (line ${line})` : ''}`,
      hint: 'A test run that was killed can leave an incomplete report. DTD entities are not supported.',
    });
  }
}

function casesIn(suite: Element, root: Element, outerTime?: string): TestCase[] {
  const time = isoTime(attribute(suite, 'timestamp')) ?? outerTime;
  const cases = children(suite, 'testcase').map((element) => ({
    ...readCase(element, suite),
    time,
  }));
  return [
    ...mergeRetries(cases, retryStyle(suite, root)),
    ...children(suite, 'testsuite').flatMap((inner) => casesIn(inner, root, time)),
  ];
}

function retryStyle(suite: Element, root: Element): RetryStyle {
  const names = [suite, root].map((element) => attribute(element, 'name'));
  if (names.some((name) => /^(?:vitest|jest|mocha) tests$/i.test(name))) return 'none';
  return names.some((name) => /^pytest(?: tests)?$/.test(name)) ? 'empty-first' : 'failures-first';
}

function readCase(element: Element, parent: Element): TestCase {
  const suite = attribute(element, 'classname') || attribute(parent, 'name');
  const test = `${suite}::${attribute(element, 'name')}`;
  const named = { suite, test, host: attribute(parent, 'hostname') };
  const hasFailed = children(element, ...FAILURES).length > 0;
  const disabled = /^(?:notrun|disabled|skipped)$/.test(attribute(element, 'status'));
  if (!hasFailed && (disabled || children(element, 'skipped').length > 0))
    return { ...named, passes: 0, failures: 0 };
  // Several <failure> elements may be the assertions of one attempt, so they count once.
  const failures = Number(hasFailed) + children(element, ...RETRIES).length;
  const [first] = children(element, ...FAILURES, ...RETRIES);
  return { ...named, passes: Number(!hasFailed), failures, first: first && readFailure(first) };
}

/**
 * Surefire wraps the trace of a flaky attempt in `<stackTrace>`, but not the trace of a failure.
 * Both are read into the same form, so that the state does not reveal the label.
 */
function readFailure(element: Element): TestFailure {
  const wrapped = children(element, 'stackTrace')[0];
  const ownText = [...element.childNodes].map((node) =>
    node instanceof Text ? node.nodeValue : '',
  );
  return {
    exception: attribute(element, 'type'),
    message: attribute(element, 'message'),
    trace: wrapped?.textContent ?? ownText.join(''),
  };
}

function attribute(element: Element, name: string): string {
  return element.getAttribute(name) ?? '';
}

function children(element: Element, ...names: string[]): Element[] {
  return [...element.childNodes].filter(
    (node): node is Element => node instanceof Element && names.includes(node.tagName),
  );
}

/**
 * How a runner reports a retried test as several `<testcase>` elements with one name.
 * - `failures-first`: each failed attempt has its failure, as in Gradle.
 * - `empty-first`: failed attempts before the last are empty, as in pytest-rerunfailures.
 * - `none`: the runner never does, so a repeated name is another test.
 */
export type RetryStyle = 'failures-first' | 'empty-first' | 'none';

/** Joins the attempts of each retried test in one suite. Other repeated names are left as they are. */
function mergeRetries(cases: readonly TestCase[], style: RetryStyle): TestCase[] {
  return [...groupBy(cases, ({ test }) => test).values()].flatMap((sameName) => {
    // pytest reports a failure and an error in the teardown of the same attempt as two elements.
    const attempts = sameName.filter(
      (one, at) =>
        at === 0 ||
        !sameName[at - 1]!.first ||
        !one.first?.message.startsWith('failed on teardown'),
    );
    const [earlier, last] = [attempts.slice(0, -1), attempts.at(-1)!];
    const failedEarlier = ({ first, passes }: TestCase): boolean =>
      style === 'empty-first' ? passes === 1 && !first : first !== undefined && passes === 0;
    if (style === 'none' || !earlier.every(failedEarlier)) return attempts;
    const first = attempts.find((one) => one.first)?.first;
    const failures = earlier.reduce((sum, one) => sum + Math.max(1, one.failures), last.failures);
    return { ...last, failures, first };
  });
}
