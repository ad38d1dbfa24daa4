import { forReading, plainNumber, sampleSize } from '../../analysis/figure-text.js';
import {
  DESCRIPTIVE_METRICS,
  type CandidateOnQuestion,
  type DescriptiveMetric,
  type Figure,
  type QuestionSummary,
  type Summary,
} from '../../analysis/summary/summary.js';
import { notesOf } from '../../core/note.js';
import { count, counted, levelText, percent } from '../../core/support/format.js';
import { METRIC_TITLES, metricsToShow, resultsOn } from '../descriptive-metrics.js';
import {
  muted,
  notes,
  right,
  type Block,
  type Column,
  type Section,
  type Text,
} from '../document.js';
import { estimateNotes, gridRemarks, whyNoEstimate, whyNoInterval } from '../figure-notes.js';
import { isJudgedByHarm, modelsOn } from '../figures/series.js';
import { withInterval } from './gate.js';

const AFTER_ACCURACY = DESCRIPTIVE_METRICS.filter(
  (metric) => metric !== 'accuracy' && metric !== 'latency_p99',
);

export function candidatesSection(summary: Summary): Section {
  const questions = Object.keys(summary.questions);
  const blocks = questions.flatMap((name): Block[] => {
    const results = resultsOn(summary, name);
    const metrics = metricsToShow(AFTER_ACCURACY, [...results.values()]);
    return [
      { type: 'heading', text: `${name} (${shape(summary.questions[name]!)})` },
      table(summary, [name], metrics),
      ...notes(cautions(summary, name), 'warning'),
      ...notes([...flips(summary, results), ...remarks(results, metrics)]),
    ];
  });
  const detail = questions.flatMap((name): Block[] => [
    ...(questions.length > 1 ? [{ type: 'heading', text: name } as const] : []),
    ...intervalsTable(summary, name),
    ...notes(diagnosticNotes(summary, resultsOn(summary, name))),
  ]);
  const title = `${levelText(summary.intervals.level)} intervals of the other figures, and notes on them`;
  return {
    title: 'Candidates',
    blocks: [...blocks, ...notes(concurrencies(summary)), { type: 'fold', title, blocks: detail }],
  };
}

/** All questions in one table. */
export function briefCandidatesSection(summary: Summary): Section {
  const questions = Object.keys(summary.questions);
  const results = questions.flatMap((name) => [...resultsOn(summary, name).values()]);
  const metrics = metricsToShow(['completion', 'latency_p50', 'latency_p95', 'cost'], results);
  return {
    title: 'Candidates (descriptive, not pre-registered)',
    blocks: [
      table(summary, questions, metrics),
      ...notes(
        questions.flatMap((name) => cautions(summary, name)),
        'warning',
      ),
      ...notes(concurrencies(summary)),
    ],
  };
}

function table(summary: Summary, questions: string[], metrics: DescriptiveMetric[]): Block {
  const several = questions.length > 1;
  const titles = [
    METRIC_TITLES.accuracy,
    `${levelText(summary.intervals.level)} interval`,
    ...metrics.map((metric) => METRIC_TITLES[metric]),
  ];
  const columns: Column[] = [
    ...(several ? [{ title: 'Question', wraps: true }] : []),
    { title: 'Candidate', wraps: true },
    ...titles.map(right),
  ];
  const rows = questions.flatMap((question) => {
    const weak = weakOn(summary, question);
    return [...resultsOn(summary, question)].map(([who, result], at): Text[] => {
      const { estimate, interval } = forReading(result.accuracy);
      return [
        ...(several ? [at === 0 ? question : ''] : []),
        weak.includes(who) ? { text: `${who} !`, style: 'warning' } : who,
        { text: estimate, style: weak.includes(who) ? 'warning' : 'strong' },
        muted(interval),
        ...metrics.map((metric) => forReading(result[metric]).estimate),
      ];
    });
  });
  return { type: 'table', columns, rows };
}

/** The models that do not beat the majority answer. */
function weakOn(summary: Summary, question: string): string[] {
  if (isJudgedByHarm(summary, question)) return [];
  return modelsOn(summary, question)
    .filter(({ beats_majority }) => !beats_majority)
    .map(({ name }) => name);
}

function cautions(summary: Summary, question: string): string[] {
  const weak = weakOn(summary, question);
  const { answer, accuracy } = summary.questions[question]!.majority;
  const baseline = `the majority answer: always saying "${answer}" scores ${percent(accuracy)}.`;
  const verb = weak.length === 1 ? 'does' : 'do';
  const on = Object.keys(summary.questions).length > 1 ? `On ${question}, ` : '';
  return [
    ...(weak.length > 0 ? [`${weak.join(', ')} ${verb} not beat ${baseline}`] : []),
    ...[...resultsOn(summary, question)].flatMap(([who, result]) => failureNotes(who, result)),
  ].map((sentence) => on + sentence);
}

function remarks(
  results: Map<string, CandidateOnQuestion>,
  metrics: DescriptiveMetric[],
): string[] {
  return gridRemarks(
    [...results.keys()],
    (['accuracy', ...metrics] as const).map((metric) => ({
      title: METRIC_TITLES[metric],
      remarks: (who) => {
        const figure = results.get(who)![metric];
        return metric === 'accuracy'
          ? [...whyNoInterval(figure), ...notesOf(figure)]
          : [...whyNoEstimate(figure), ...estimateNotes(figure)];
      },
    })),
  );
}

function flips({ candidates }: Summary, results: Map<string, CandidateOnQuestion>): string[] {
  return [...results].flatMap(([who, { flip_rate }]) => {
    if (!flip_rate || flip_rate.estimate === null) return [];
    const { estimate, interval } = forReading(flip_rate);
    const asked = `Asked ${candidates[who]!.repeats} times`;
    return [
      `${asked}, ${who} changed its answer on ${estimate} ${interval} of ${counted(flip_rate.n, 'item')}.`,
    ];
  });
}

function concurrencies({ candidates }: Summary): string[] {
  const loaded = Object.entries(candidates)
    .filter(([, { concurrency = 1 }]) => concurrency > 1)
    .map(([who, { concurrency }]) => `${who} ${concurrency}`);
  return loaded.length > 0
    ? [`Latency was measured with this many concurrent calls: ${loaded.join(', ')}.`]
    : [];
}

function shape({ type, options }: QuestionSummary): string {
  if (type === 'noul') return 'yes or no';
  return counted(options.length, type === 'score' ? 'level' : 'option');
}

function failureNotes(
  who: string,
  { failures, truncated, accuracy }: CandidateOnQuestion,
): string[] {
  const failed = Object.values(failures).reduce((sum, times) => sum + times, 0);
  const kinds = Object.entries(failures).map(([kind, times]) => `${count(times)} ${kind}`);
  const all = counted(accuracy.n, 'item');
  return [
    ...(failed > 0
      ? [`${who} failed on ${count(failed)} of ${all} (${kinds.join(', ')}). A failure is a miss.`]
      : []),
    ...(truncated > 0 ? [`${who} saw a truncated input on ${count(truncated)} of ${all}.`] : []),
  ];
}

/** The intervals that the candidates' table has no room for. */
function intervalsTable(summary: Summary, question: string): Block[] {
  const results = resultsOn(summary, question);
  const others = DESCRIPTIVE_METRICS.filter((metric) => metric !== 'accuracy');
  const metrics = metricsToShow(others, [...results.values()]);
  const remarks = gridRemarks(
    [...results.keys()],
    metrics.map((metric) => ({
      title: METRIC_TITLES[metric],
      remarks: (who) => whyNoInterval(results.get(who)![metric]),
    })),
  );
  const cell = (figure: Figure): Text =>
    figure.estimate === null || figure.n === summary.dataset.rows.test
      ? withInterval(figure)
      : [...[withInterval(figure)].flat(), muted(`, n = ${sampleSize(figure)}`)];
  return [
    {
      type: 'table',
      columns: [
        { title: 'Candidate', wraps: true },
        ...metrics.map((metric): Column => ({ title: METRIC_TITLES[metric], align: 'right' })),
      ],
      rows: [...results].map(([who, result]) => [who, ...metrics.map((it) => cell(result[it]))]),
    },
    ...notes(remarks),
  ];
}

const MANY_TIED = 0.2;

/** Notes that affect how to read the AUROC and ECE columns of the candidates' table. */
function diagnosticNotes(
  { candidates }: Summary,
  results: Map<string, CandidateOnQuestion>,
): string[] {
  const tied: string[] = [];
  const atFloor: string[] = [];
  for (const [who, { diagnostics }] of results) {
    // A majority candidate has one confidence by design.
    if (!diagnostics || candidates[who]?.baseline) continue;
    const share = diagnostics.tied_at_top.estimate ?? 0;
    if (share >= MANY_TIED) tied.push(`${who} ${percent(share)}`);
    const floor = diagnostics.ece_floor.estimate;
    if (diagnostics.ece_at_floor && floor) atFloor.push(`${who} ${plainNumber(floor, 'score')}`);
  }
  const listed = (lead: string, items: string[]): string[] =>
    items.length > 0 ? [`${lead}: ${items.join(', ')}.`] : [];
  return [
    ...listed('Answers tied at the top confidence, which no threshold can split', tied),
    ...listed(
      'ECE is no higher than a perfectly calibrated model could show by chance at this sample size',
      atFloor,
    ),
  ];
}
