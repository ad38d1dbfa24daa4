import { analyse } from '../../src/analysis/analyse.js';
import { resolveMeasure } from '../../src/analysis/measures/resolve-measure.js';

/** The input of analyse for one question. `answers` and `calibration.answers` go by candidate. */
export function studyOf({
  labels,
  answers,
  measures = {},
  hypotheses = {},
  spec = {},
  groups = undefined,
  train = [],
  calibration = { labels: [], answers: {} },
  question = {},
  resamples = 1000,
}) {
  const options = ['a', 'b'];
  const questions = {
    q: { name: 'q', type: 'choice', instructions: '?', label: 'gold', options, ...question },
  };
  const items = (split, list) =>
    list.map((label, row) => ({
      id: `${split}:${row}`,
      group: split === 'test' ? groups?.[row] : undefined,
      state: '',
      labels: { q: label },
      cells: { gold: label, row },
    }));
  const decisions = (split, byCandidate) =>
    Object.entries(byCandidate).flatMap(([candidate, list]) =>
      list.map((given, row) => ({
        format: 1,
        candidate,
        item: `${split}:${row}`,
        split,
        question: 'q',
        repeat: 0,
        arm: 'base',
        ...(typeof given === 'string' ? { answer: given } : given),
      })),
    );
  const resolved = {
    id: 'study',
    title: 'A study',
    seed: 0,
    dataset: {},
    repeats: 1,
    questions,
    candidates: Object.fromEntries(
      Object.keys(answers).map((name) => [name, { kind: 'recorded' }]),
    ),
    intervals: { level: 0.95, resamples },
    measures: Object.fromEntries(
      Object.entries(measures).map(([name, measure]) => [name, resolveMeasure(measure, questions)]),
    ),
    checks: [],
    hypotheses,
    ...spec,
  };
  return {
    lock: { digest: 'digest', locked_at: '', resolved, splits: { unused: { ids: [] } } },
    record: {
      lock: 'digest',
      status: 'confirmatory',
      started_at: '',
      machines: [],
      candidates: {},
    },
    dataset: {
      train: items('train', train),
      calibration: items('calibration', calibration.labels),
      test: items('test', labels),
    },
    decisions: [...decisions('test', answers), ...decisions('calibration', calibration.answers)],
  };
}

export const summarise = (study) => analyse(studyOf(study));

export const times = (count, value) => Array.from({ length: count }, () => value);
