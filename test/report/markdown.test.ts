import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { markdownReport } from '../../src/report/markdown.js';
import { exampleSummary } from './example-summary.js';

test('verdicts come first, and declared measures stand apart from descriptive figures', () => {
  const text = markdownReport(exampleSummary());
  expect(text).toMatch(/^# [^#]*## Verdicts.*## Other pre-registered.*## Candidates/s);
  expect(text).toContain('- GO if `gain.lower > 0`: **held**');
  expect(text).toContain('| `gain` | **0.2650** | 0.0002 to 0.3100 | 3,080 |');
  expect(text).toContain('0123456789abcdef'.repeat(4));
  expect(text).toContain('A CPU, 2 cores, 8 GB');
  expect(text).not.toMatch(/\b(NaN|null|undefined)\b/);
});

test('an exploratory report names no time of locking', () => {
  const text = markdownReport({ ...exampleSummary(), status: 'exploratory' });
  expect(text).toContain('> **EXPLORATORY.**');
  expect(text).not.toContain('Locked');
});

// The judge is marked, an independent parser of GitHub's Markdown.
test('whatever a user writes stays text', () => {
  const html = (words) => marked.parse(markdownReport(exampleSummary(words)), { async: false });
  const tags = (page) => page.replace(/<\/?code>/g, '').match(/<[^>]*>/g);
  const expected = tags(html('plain'));
  const piece = fc.constantFrom(
    ...['<b>', '</td>', '|', '\\', '`', '*', '**', '_', 'a', ' ', '\n\n', '# ', '- ', '1. ', '~~'],
    ...['[a](b)', '![a](b)', '---', '> ', '&lt;', 'https://example.com', 'www.example.com'],
  );
  const words = fc
    .array(piece, { minLength: 1, maxLength: 6 })
    .map((pieces) => `${pieces.join('')}z`);
  fc.assert(
    fc.property(words, (text) => {
      const page = html(text);
      expect(tags(page)).toEqual(expected);
      const shown = text.replace(/\s+/g, ' ').trim();
      const encoded = shown
        .replaceAll('&', '&amp;')
        .replaceAll('<', '&lt;')
        .replaceAll('>', '&gt;');
      expect(page).toContain(`<h1>${encoded}</h1>`);
    }),
    { seed: 3, numRuns: 100 },
  );
});

test('a run that stopped early draws its bounds, and says that its estimate leans high', () => {
  const looks = [50, 100].map((rows) => ({
    rows,
    estimate: 0.2,
    lower: 0.2 - 15 / rows,
    upper: 0.2 + 15 / rows,
  }));
  const sequential = { rows: 100, of: 3080, stopped_early: true, looks: { gain: looks } };
  expect(markdownReport({ ...exampleSummary(), sequential })).toMatch(
    /After 100 rows, gain lies between 0\.050 and 0\.350.*early-stopping\.svg.*leans high/s,
  );
});

test('the limits of a split by time do not call its rows independent', () => {
  const summary = exampleSummary();
  Object.assign(summary.dataset, { groups: null, time: 'day' });
  expect(markdownReport(summary)).toContain('independent, apart from correlation in time.');
});
