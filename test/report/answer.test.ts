import { expect, test } from 'vitest';
import { lateChanges, removedHypotheses } from '../../src/report/late-changes.js';
import { markdownReport } from '../../src/report/markdown.js';
import { upgradeSummary } from '../../src/workflows/results/migrate.js';
import { exampleSummary } from './example-summary.js';
import { releasedSummary } from './released-summary.js';

const firstScreen = (summary) => markdownReport(summary).split('\n---\n')[0].replaceAll('**', '');

// The expected figures are those of the tables that release 1 published.
test("Banking77's first screen says which model, how good, how fast, at what cost and how sure", () => {
  const text = firstScreen(releasedSummary('banking77'));
  expect(text).toMatch(
    /Use balanced: .*94\.4%.*93\.5% to 95\.2%.*10\.0 ms.*no cost.*91\.8%.*2\.4%/,
  );
  expect(text).toContain('cannot tell it from "best"');
  expect(text).toMatch(/GO: .* KILL: .* AMBIGUOUS: /);
});

test('a late change stands beside the verdicts that it affects, and beside no other', () => {
  const banking = releasedSummary('banking77');
  expect(['H1', 'H2', 'H3', 'H4'].map((name) => lateChanges(banking, name))).toEqual([
    [],
    [],
    ['Changed after results were seen: the candidate fast.', 'It was KILL in run 1.'],
    [],
  ]);
  expect(firstScreen(releasedSummary('clinc150'))).toMatch(
    /H2: .*\n +- Added after results were seen/,
  );
});

const amended = (changes, more = {}) =>
  upgradeSummary({
    ...exampleSummary(),
    status: 'amended',
    amendments: [{ changes, results_seen: true, runs_before: 1, ...more }],
  });

test('an amendment that only discloses a change gives its reason beside every verdict', () => {
  const summary = amended(['disclosures was added: ["Wider"]'], { reason: 'Widen the intervals' });
  expect(lateChanges(summary, 'H1')).toEqual([
    'Amended after results were seen: Widen the intervals.',
  ]);
});

test('several amendments share one sentence', () => {
  const seed = amended(['seed changed from 1 to 2']);
  const more = amended(['seed changed from 2 to 3', 'the folds changed']);
  const both = { ...seed, amendments: [...seed.amendments, ...more.amendments] };
  expect(lateChanges(both, 'H1')).toEqual([
    'Changed after results were seen: the seed and the data.',
  ]);
});

test.each([
  ['hypotheses.H1.go changed from "a" to "b"', 'its rule'],
  ['measures.gain.where was added: {}', 'the measure gain'],
  ['candidate "encoder": model.onnx changed', 'the candidate encoder'],
  ['resolved: candidates.encoder.revision changed from "a" to "b"', 'the candidate encoder'],
  ['the rows of the test split changed, from 10 to 9', 'the data'],
  ['the statistical methods changed from version 1 to 2', 'the statistical methods'],
  ['seed changed from 1 to 2', 'the seed'],
  ['hypotheses.H10.go changed from "a" to "b"', undefined],
  ['candidates.words.tokens was added: "code"', undefined],
  ['gate.max_error changed from 0.05 to 0.1', undefined],
  ['title changed from "a" to "b"', undefined],
])('%s', (change, subject) => {
  const expected = subject ? [`Changed after results were seen: ${subject}.`] : [];
  expect(lateChanges(amended([change]), 'H1')).toEqual(expected);
  expect(lateChanges(amended([change], { results_seen: false, runs_before: 0 }), 'H1')).toEqual([]);
});

test('a hypothesis that was removed after its KILL is still named', () => {
  const history = { runs: [{ status: 'confirmatory', verdicts: { H1: 'GO', H2: 'KILL' } }] };
  expect(removedHypotheses({ ...amended(['hypotheses.H2 was removed']), history })).toEqual([
    'H2 was removed after results were seen. It was KILL in run 1.',
  ]);
});

test('a failed check replaces the recommendation', () => {
  const checks = [{ rule: 'gain > 0.9', held: false, measures: ['gain'] }];
  const text = firstScreen({ ...releasedSummary('banking77'), checks });
  expect(text).toContain('Do not act on this run');
  expect(text).not.toContain('Use balanced');
});

test('the best of models that all lose to the majority answer is not praised', () => {
  const summary = exampleSummary();
  delete summary.candidates.encoder;
  delete summary.candidates.jev;
  expect(firstScreen(summary)).toMatch(/38\.0%.*does not beat always answering .* 40\.0%/);
});
