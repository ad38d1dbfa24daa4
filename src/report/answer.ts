import { DASH, forReading } from '../analysis/figure-text.js';
import type { GateCandidate, GateComparison } from '../analysis/gate/comparison.js';
import { mayAct } from '../analysis/gate/resolve-gate.js';
import type { Figure, Summary } from '../analysis/summary/summary.js';
import { hasLimit } from '../core/gate-schema.js';
import { counted, levelText, percent } from '../core/support/format.js';
import { listed, plainText, strong, type AnswerBlock, type Span } from './document.js';
import { modelsOn } from './figures/series.js';
import { guaranteeNotes } from './sections/gate.js';
import { pointFigureTitle } from './sections/point.js';

type Sentence = (string | Span)[];

const OUTCOMES = {
  GO: 'supported',
  'GO by estimate': 'met by the estimate alone',
  KILL: 'rejected',
  'KILL by estimate': 'rejected by the estimate alone',
  AMBIGUOUS: 'unsettled',
  INVALID: 'impossible to judge',
};

const STOPPED_EARLY = 'The run stopped early, so these estimates may be too favourable.';
const NOT_REVERSIBLE =
  "An exported gate will only propose its answers. To let it decide alone, the spec's gate must declare the decision reversible, and name a verifier.";

/** Which candidate to use, how accurate, fast and costly it is, and how sure that is. */
export function answerOf(summary: Summary, { brief = false } = {}): AnswerBlock {
  const { gate, checks } = summary;
  const answer = gate
    ? (gate.point ? pointAnswer : gateAnswer)(summary, gate)
    : rankingAnswer(summary);
  const { text } = answer;
  // Exploring leaves the calibration split alone, so do not say that the spec lacks one.
  const isUnasked = summary.dataset.scored === 'dev' && gate?.guarantee.basis === 'cross-fit';
  const caveats = [...answer.caveats, ...(gate ? gateCaveats(gate, { brief }) : [])].filter(
    (it) => !(isUnasked && gate.guarantee.notes.includes(it)),
  );
  const early = summary.sequential?.stopped_early || summary.stopped ? [STOPPED_EARLY] : [];
  if (checks.every(({ held }) => held))
    return { type: 'answer', text, caveats: [...early, ...caveats] };
  const failed = checks.filter(({ held }) => !held).map(({ rule }) => rule.trim());
  return {
    type: 'answer',
    text: [strong('Do not act on this run:'), ` it failed its validity check ${listed(failed)}.`],
    caveats: [],
  };
}

/** Whether to turn the gate on, what it saves, what it loses, and what the candidate is. */
function pointAnswer(summary: Summary, gate: GateComparison): Omit<AnswerBlock, 'type'> {
  const { recommended, advice, candidates, settings } = gate;
  const point = gate.point!;
  const what = point.stopped ? 'hook' : 'gate';
  const name = recommended ?? nearest(gate);
  const lead = {
    use: point.stopped || mayAct(settings) ? `Turn the ${what} on, with ${name}` : advice.lead,
    shadow: advice.lead,
    none: `Leave the ${what} off`,
  }[advice.code];
  const text = [strong(lead), advice.rest];
  if (name === undefined) return { text, caveats: [] };
  const result = candidates[name]!;
  const [percentile, wait] = Object.entries(result.wait).at(-1)!;
  const isRule = summary.candidates[name]!.baseline;
  const profile = isRule
    ? []
    : joined([speedClause(wait, percentile), costClause(summary, name, result.cost)]);
  const identity = `${name} is ${natureOf(summary, name)}.${isRule ? '' : ` It ${plainText(profile)}.`}`;
  if (point.has_bill) return { text, caveats: [identity] };
  const figures = ([point.stopped ? 'stopped' : 'saving', 'harm'] as const).flatMap((key) => {
    const { estimate, interval } = forReading(result[key]!);
    if (interval === DASH) return [];
    return `${point[key]!.toLowerCase()} ${recommended ? interval : `${estimate} (${interval})`}`;
  });
  const level = levelText(summary.intervals.level);
  const intervals = `${recommended ? `${level} intervals` : `With ${name}`}: ${figures.join('; ')}.`;
  return { text, caveats: [...(figures.length > 0 ? [intervals] : []), identity] };
}

/** Where none qualifies: the candidate with a threshold that gains the most. */
function nearest({ candidates }: GateComparison): string | undefined {
  const gain = ({ stopped, harm, saving }: GateCandidate): number =>
    stopped ? 1 - (harm!.estimate ?? 1) : (saving!.estimate ?? 0);
  return Object.entries(candidates)
    .filter(([, result]) => result.threshold !== null && gain(result) > 0 && gain(result) < 1)
    .sort(([, a], [, b]) => gain(b) - gain(a))[0]?.[0];
}

const NATURES: Record<string, string> = {
  majority: 'a fixed rule, with no model',
  constant: 'a fixed rule, with no model',
  column: 'a rule on one number of each row',
  lexical: 'a logistic regression on the words and numbers of each row',
  shell: 'a parser of shell commands, with a logistic regression on their words',
  encoder: 'a local text encoder with a trained head',
  'zero-shot': 'a local model that saw no labels',
  classifier: 'a local, pretrained classifier',
  'local-llm': 'a local language model',
  chat: 'a chat model',
  systemone: 'a decision model behind an API',
  'openai-decisions': "a model of OpenAI's Decisions API",
  recorded: 'a file of recorded answers',
};

function natureOf({ candidates }: Summary, name: string): string {
  const { kind, models } = candidates[name]!;
  const nature = NATURES[kind] ?? "the study's own code";
  return models.length > 0 ? `${nature} (${listed(models)})` : nature;
}

function gateAnswer(summary: Summary, gate: GateComparison): Omit<AnswerBlock, 'type'> {
  const { recommended, recommendation, advice, settings, tied_with } = gate;
  const { lead } = advice;
  if (recommended === null) {
    const best = bestOn(summary, settings.question);
    return {
      text: [strong('No candidate should decide alone.'), ' ', ...(best ? best.sentence : [])],
      caveats: [recommendation],
    };
  }
  const result = gate.candidates[recommended]!;
  const [percentile, wait] = Object.entries(result.wait).at(-1)!;
  const profile = joined([
    accuracyClause(summary, result.accuracy),
    speedClause(wait, percentile),
    costClause(summary, recommended, result.cost),
  ]);
  const doubt = advice.code === 'shadow' ? result.shadow : undefined;
  const { coverage, selective_error } = result;
  const alone: Sentence =
    settings.max_error === undefined || selective_error.estimate === null
      ? []
      : [
          ' It decides ',
          strong(forReading(coverage).estimate),
          ' of items alone, and errs on ',
          ...withBounds(selective_error, ' of those'),
          '.',
        ];
  return {
    text: [strong(`${lead}:`), ' it ', ...profile, '.', ...alone, ...(doubt ? [` ${doubt}`] : [])],
    caveats: [
      ...(tied_with.length > 0
        ? [`The data cannot tell it from ${listed(tied_with.map((name) => `"${name}"`))}.`]
        : []),
      ...(result.straddles_budget
        ? ['It is so near the budget that another run might put it over.']
        : []),
    ],
  };
}

/** How far a gate can be trusted. `brief` leaves out a guarantee that holds, since it repeats the limit. */
export function gateCaveats(gate: GateComparison, { brief = false } = {}): string[] {
  const asks = gate.recommended !== null && !gate.point?.stopped && !mayAct(gate.settings);
  const isSaid = gate.recommended === null || (brief && gate.guarantee.holds);
  const isShown = gate.advice.code === 'use' && !gate.guarantee.holds && hasLimit(gate.settings);
  const support = isShown ? ['Its support is the test interval, which lies within the limit.'] : [];
  return [...(isSaid ? [] : guaranteeNotes(gate)), ...support, ...(asks ? [NOT_REVERSIBLE] : [])];
}

/** Without a gate there is no recommendation, so the answer is the verdicts and the best candidate. */
function rankingAnswer(summary: Summary): Omit<AnswerBlock, 'type'> {
  const [first, ...others] = Object.keys(summary.questions).flatMap(
    (question) => bestOn(summary, question) ?? [],
  );
  const rest = others.map(
    ({ question, name, figure }) => `${name} on ${question} (${forReading(figure).estimate})`,
  );
  return {
    text: [...tally(summary), ...(first?.sentence ?? [])],
    caveats: [
      ...(first?.caveats ?? []),
      ...(rest.length > 0 ? [`The best on the other questions: ${listed(rest)}.`] : []),
      'The spec declares no gate, so no candidate is certified to decide alone.',
    ],
  };
}

function tally({ hypotheses }: Summary): Sentence {
  const verdicts = Object.values(hypotheses).map(({ verdict, by_estimate }) =>
    by_estimate ? `${verdict} by estimate` : verdict,
  );
  const counts = Object.entries(OUTCOMES)
    .map(([verdict, outcome]) => ({ outcome, n: verdicts.filter((it) => it === verdict).length }))
    .filter(({ n }) => n > 0);
  if (counts.length === 0) return [];
  const parts = counts.map(({ outcome, n }) => `${n} ${n === 1 ? 'is' : 'are'} ${outcome}`);
  const all = verdicts.length === 2 ? 'Both claims are' : `All ${verdicts.length} claims are`;
  const sentence =
    counts.length > 1
      ? `Of ${counted(verdicts.length, 'claim')}, ${listed(parts)}.`
      : `${verdicts.length === 1 ? 'The claim is' : all} ${counts[0]!.outcome}.`;
  return [strong(sentence), ' '];
}

interface Best {
  question: string;
  name: string;
  /** The figure that ranks the candidates. */
  figure: Figure;
  sentence: Sentence;
  caveats: string[];
}

/** The most accurate model on a question, or in a reranking study the one with the highest MRR. */
function bestOn(summary: Summary, question: string): Best | undefined {
  const point = summary.point?.settings.question === question ? summary.point : undefined;
  const ranks = point !== undefined && point.decided_by === undefined;
  const [best, next] = modelsOn(summary, question)
    .map((it) => ({ ...it, figure: ranks ? point.candidates[it.name]!.figures.mrr! : it.accuracy }))
    .filter(({ figure }) => figure.estimate !== null)
    .sort((a, b) => b.figure.estimate! - a.figure.estimate!);
  if (!best) return undefined;
  const { name, figure } = best;
  const on = Object.keys(summary.questions).length > 1 ? ` on ${question}` : '';
  const profile = joined([
    ranks ? ['has an MRR of ', ...withBounds(figure)] : accuracyClause(summary, figure),
    speedClause(best.latency_p95, 'p95'),
    costClause(summary, name, best.cost),
  ]);
  const { answer, accuracy } = summary.questions[question]!.majority;
  const baseline =
    ranks || best.beats_majority
      ? ''
      : ` That does not beat always answering "${answer}", which scores ${percent(accuracy)}.`;
  const atPoint = Object.entries(point && !ranks ? point.candidates[name]!.figures : {}).map(
    ([key, it]) => `${pointFigureTitle(point!.settings, key)}: ${forReading(it).estimate}.`,
  );
  const role = !next ? 'model tested' : ranks ? 'best ranker' : 'most accurate model';
  return {
    question,
    name,
    figure,
    sentence: [`The ${role}${on} is `, strong(name), ': it ', ...profile, '.', baseline],
    caveats: [...(next ? [runnerUp(figure, next)] : []), ...atPoint],
  };
}

function runnerUp(best: Figure, { name, figure }: { name: string; figure: Figure }): string {
  const apart = best.lower !== null && figure.upper !== null && best.lower > figure.upper;
  const certainty = apart
    ? 'their intervals do not overlap'
    : 'their intervals overlap, so these figures alone do not show which is better';
  return `Next is "${name}" with ${forReading(figure).estimate}; ${certainty}.`;
}

function accuracyClause({ intervals }: Summary, accuracy: Figure): Sentence {
  const label = `${levelText(intervals.level)} interval: `;
  return ['is right on ', ...withBounds(accuracy, ' of items', label)];
}

function speedClause(wait: Figure, percentile: string): Sentence {
  if (wait.estimate === null) return [];
  const time = strong(`${forReading(wait).estimate} ms`);
  return ['responds within ', time, ` (${percentile})`];
}

function costClause({ candidates }: Summary, name: string, { estimate }: Figure): Sentence {
  if (estimate === 0) return ['has no cost per call'];
  if (estimate === null)
    return [candidates[name]!.runs === 'local' ? 'runs locally' : 'has an unknown cost'];
  return ['costs ', strong(`$${Number(estimate.toPrecision(3))}`), ' per 1,000 decisions'];
}

function withBounds(figure: Figure, noun = '', label = ''): Sentence {
  const { estimate, interval } = forReading(figure);
  return [strong(estimate), noun, interval === DASH ? '' : ` (${label}${interval})`];
}

function joined(clauses: Sentence[]): Sentence {
  return clauses
    .filter((clause) => clause.length > 0)
    .flatMap((clause, at, all) => [
      at === 0 ? '' : at === all.length - 1 ? ' and ' : ', ',
      ...clause,
    ]);
}
