import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { publishRun } from '../../src/index.js';
import { renderReports } from '../../src/report/render-reports.js';
import { CHROMIUM } from '../helpers/browser.js';
import { folderWith } from '../helpers/folder.js';
import { testWith } from '../helpers/resources.js';
import { releasedSummary } from './released-summary.js';
import { exploredStudy, MARKUP } from './explored-study.js';
import { typed } from './typed-command.js';

const SEARCH = 'Search texts and labels';

let launched;
afterAll(async () => (await launched)?.close());

/** Opens a report. The test fails if the page logs an error or requests anything else. */
async function open(folder, options = {}) {
  const browser = await (launched ??= chromium.launch({ executablePath: CHROMIUM }));
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
  const events = [];
  page.on('console', (message) => message.type() === 'error' && events.push(message.text()));
  page.on('pageerror', (error) => events.push(error.message));
  page.on('request', (request) => events.push(request.url()));
  const url = pathToFileURL(join(folder, 'report.html')).href;
  await page.goto(url);
  onTestFinished(() => expect(events).toEqual([url]));
  return page;
}

async function press(page, label, ...keys) {
  await page.getByLabel(label, { exact: true }).focus();
  for (const key of keys) await page.keyboard.press(key);
}

async function expectAccessible(page) {
  await page.evaluate("dispatchEvent(new Event('beforeprint'))");
  await page.evaluate(axe.source);
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(
      'axe.run({ preload: false, resultTypes: ["violations"] })',
    );
    const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
  }
}

const bottomOf = async (page, selector) => {
  const { y, height } = await page.locator(selector).first().boundingBox();
  return y + height;
};

testWith(
  ['browser'],
  "Banking77's answer is on the first screen, and no chart's labels overlap",
  async () => {
    const summary = releasedSummary('banking77');
    const page = await open(folderWith(await renderReports(summary)), { javaScriptEnabled: false });
    for (const part of ['.answer', '.overview svg', '.verdicts'])
      expect(await bottomOf(page, part), part).toBeLessThan(768);
    // The explorers, which need the decisions, take under three more screens.
    expect(await bottomOf(page, 'body')).toBeLessThan(5 * 768);

    await page.setViewportSize({ width: 375, height: 667 });
    expect(await bottomOf(page, '.caveats')).toBeLessThan(667);
    expect(await bottomOf(page, '.verdicts ul')).toBeLessThan(2 * 667);
    const overlaps = await page.evaluate(`
    for (const details of document.querySelectorAll('details')) details.open = true;
    [...document.querySelectorAll('.panel svg')].flatMap((svg) => {
      const texts = [...svg.querySelectorAll('text')].map((it) => [it.textContent, it.getBoundingClientRect()]);
      return texts.flatMap(([name, a], at) => texts.slice(at + 1)
        .filter(([, b]) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2)
        .map(([other]) => name + ' / ' + other));
    })`);
    expect(overlaps).toEqual([]);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
  },
);

// The counts follow from the rule in `exploredStudy`.
testWith(
  ['browser'],
  'the items can be explored by keyboard, and their text stays text',
  async () => {
    // A report offers only the columns that the spec names.
    const { out } = await exploredStudy({
      dataset: 'where: { team: [canarynorth, canarysouth] }, ',
    });
    const page = await open(out, { viewport: { width: 375, height: 667 } });
    const status = () => page.locator('.pager output').textContent();
    expect(await status()).toBe('200 of 200 items match. Page 1 of 20.');
    expect(await page.locator('.items tbody tr').nth(1).innerText()).toContain(MARKUP);

    await press(page, 'Show', 'ArrowDown', 'ArrowDown');
    expect(await status()).toMatch(/^16 of/);
    expect(await page.locator('.items thead').innerText()).toMatch(/slow\s+quick/);
    expect(await page.locator('.items tbody tr').nth(1).innerText()).toMatch(
      /t00010.*yes\s+✓ 63\.0%\s+✗\sno 63\.0%/s,
    );
    await page.getByRole('button', { name: 'Swap the two' }).press('Enter');
    expect(await status()).toMatch(/^4 of/);
    await page.getByRole('button', { name: 'Swap the two' }).press('Enter');

    await press(page, 'Show', 'ArrowDown');
    expect(await status()).toMatch(/^20 of/);
    expect(await page.locator('.items tbody tr').first().innerText()).toMatch(/16 right\s+4 right/);
    await press(page, 'Column', 'ArrowDown', 'ArrowDown');
    expect(await status()).toMatch(/^5 of/);
    await press(page, 'Value', 'ArrowDown');
    await page.getByRole('button', { name: 'Next' }).press('Enter');
    expect(await status()).toBe('15 of 200 items match. Page 2 of 2.');

    await press(page, 'Column', 'Home');
    await press(page, 'Show', 'Home');
    await page.getByLabel('Confused pair').selectOption({ label: 'no → yes (4)' });
    expect(await status()).toMatch(/^4 of/);
    await press(page, SEARCH, 'y', 'e', 's');
    expect(await status()).toMatch(/^100 of/);
    await press(page, SEARCH, 'Space', '1', '7', '4');
    expect(await status()).toMatch(/^1 of/);
    await expectAccessible(page);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
  },
);

testWith(
  ['browser'],
  'a default bundle shows disagreements, and no text, label or list of errors',
  async () => {
    const { out, folder: study } = await exploredStudy();
    const { folder } = await publishRun(out, { to: join(study, 'site') });
    const read = (name) => readFileSync(join(folder, name), 'utf8');
    expect(read('report.html').match(/canary|"labels":|most confident errors/g)).toBeNull();
    for (const name of ['report.md', 'summary.json'])
      expect(read(name)).not.toMatch(/canary|t000\d\d/);
    const page = await open(folder);
    await press(page, 'Show', 'End');
    expect(await page.locator('.pager output').textContent()).toMatch(/^20 of/);
    expect(await page.locator('.items').innerText()).not.toMatch(/[✓✗]|right/);
  },
);

testWith(
  ['browser'],
  'past 10,000 items the page states its cap, and still draws only a page of rows',
  async () => {
    const page = await open((await exploredStudy({ test: 10_100 })).out);
    expect(await page.locator('[data-explorer=items]').innerText()).toContain(
      '10,000 of the 10,100',
    );
    await press(page, SEARCH, 'c', 'a', 'n');
    expect(await page.locator('.pager output').textContent()).toMatch(/^10,000 of 10,000/);
    expect(await page.locator('.items tbody tr').count()).toBe(11);
  },
);

const LATENCY = 'Latency budget (p95)';
const POINT = 'point: { type: compaction, size: size, shortcut: no }';

for (const [more, limit, threshold, figures] of [
  [
    'gate: { latency: { p95: 100ms }, max_error: 0.05 }',
    'Error limit',
    'Threshold (least confidence)',
    ['coverage', 'selective_error'],
  ],
  [
    `gate: { latency: { p95: 100ms }, max_harm: 0.1 }\n${POINT}`,
    'Harm limit',
    'Threshold (highest risk)',
    ['saving', 'harm'],
  ],
]) {
  testWith(['browser'], `the sliders show what their command prints: ${limit}`, async () => {
    const { out } = await exploredStudy({ calibration: 300, more });
    const page = await open(out);
    // Accuracy misleads under a harm limit, so the first screen leaves it out.
    expect(/is right on|Accuracy/.test(await page.locator('header').innerText())).toBe(
      limit === 'Error limit',
    );
    const explorer = page.locator('[data-explorer=gate]');
    const seen = [];
    for (const [control, ...keys] of [
      [LATENCY],
      [limit, 'End'],
      [LATENCY, 'ArrowLeft'],
      [threshold, 'End', 'ArrowLeft'],
    ]) {
      await press(page, control, ...keys);
      const command = await explorer.locator('pre').innerText();
      const compared = JSON.parse(await typed(out, [...command.split(' '), '--json']));
      expect(await explorer.locator('[aria-live]').innerText()).toBe(compared.recommendation);
      const rows = await explorer.locator('tbody tr').allInnerTexts();
      Object.values(compared.candidates).forEach((result, at) => {
        const cells = rows[at].split('\t');
        expect(cells[1]).toBe(result.within_budget ? 'yes' : 'no');
        figures.forEach((key, column) => {
          const shown = cells[3 + column].match(/[\d.]+/g) ?? [];
          const { estimate, lower, upper } = result[key];
          expect(shown.length > 0, `${command}: ${key}`).toBe(estimate !== null);
          shown.forEach((text, place) =>
            expect(Math.abs(text - 100 * [estimate, lower, upper][place])).toBeLessThan(0.0501),
          );
        });
      });
      seen.push([command, rows.join()]);
    }
    expect(seen[3][0]).toMatch(/^prereg compare \. --latency p95=50ms --threshold [\d.e-]+$/);
    expect(new Set(seen.map(([, table]) => table)).size).toBe(4);
    expect(await page.getByLabel(limit).getAttribute('aria-valuetext')).toMatch(/as in the spec/);
    await press(page, limit, 'End');
    expect(await page.getByLabel(threshold).getAttribute('aria-valuetext')).toBe('automatic');
  });
}

testWith(['browser'], 'after Back, the controls agree with the results', async () => {
  const more = 'gate: { max_error: 0.05 }';
  const { out } = await exploredStudy({ calibration: 300, more });
  const browser = await (launched ??= chromium.launch({ executablePath: CHROMIUM }));
  const page = await browser.newPage();
  await page.goto(pathToFileURL(join(out, 'report.html')).href);
  const shown = async () => [
    await page.getByLabel('Error limit').inputValue(),
    await page.locator('[data-explorer=gate] pre').innerText(),
    await page.getByLabel('Show').inputValue(),
    await page.locator('.pager output').textContent(),
  ];
  const initial = await shown();
  await press(page, 'Error limit', 'End');
  await press(page, 'Show', 'End');
  const moved = await shown();
  expect(moved.filter((value, at) => value === initial[at])).toEqual([]);
  await page.goto('about:blank');
  await page.goBack();
  expect([initial, moved]).toContainEqual(await shown());
});
