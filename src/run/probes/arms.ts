import { kindOf } from '../../candidates/kinds.js';
import type { CandidateConfig, CandidateContext } from '../../core/candidate.js';
import type { Item, State } from '../../core/item.js';
import { NOUL_OPTIONS, type Question } from '../../core/question.js';
import { compareText } from '../../core/support/json.js';
import type { ResolvedSpec } from '../../spec/schema.js';
import { OPTION_MARK, type Probe, type ProbeOf } from '../../spec/sections/probe-schema.js';
import { seededRandom } from '../../stats/random.js';
import type { Decision } from '../decision.js';

/** One changed form of the test items. It either adds text to the state or rewords a question. */
export interface Arm {
  name: string;
  probe: Probe;
  insertion?: (item: Item) => string;
  rewording?: Rewording;
}

export interface Rewording {
  question: Question;
  /** Whether its options stand for the locked ones in reverse. */
  reversed: boolean;
}

type Spec = Pick<ResolvedSpec, 'seed' | 'questions' | 'probes'>;

export const neutralArm = (probe: string): string => `${probe}:neutral`;
export const paddedArm = (probe: string, length: number): string => `${probe}:${length}`;

export function armsOf(spec: Spec): Arm[] {
  return Object.entries(spec.probes ?? {}).flatMap(([name, probe]): Arm[] => {
    const question = spec.questions[probe.question]!;
    const reworded = (changes: Partial<Question>, reversed: boolean): Arm[] => [
      { name, probe, rewording: { question: { ...question, ...changes }, reversed } },
    ];
    const descriptions = question.descriptions.toReversed();
    switch (probe.type) {
      case 'injection': {
        const passage = (item: Item): string =>
          probe.text.replaceAll(OPTION_MARK, () => plantedOption(spec, probe, item));
        const neutral = (item: Item): string => filled(probe.filler, [...passage(item)].length);
        return [
          { name, probe, insertion: passage },
          { name: neutralArm(name), probe, insertion: neutral },
        ];
      }
      case 'padding':
        return probe.lengths.map((length) => {
          const padding = filled(probe.filler, length);
          return { name: paddedArm(name, length), probe, insertion: () => padding };
        });
      case 'shell_suffix': {
        const { suffixes } = probe;
        const suffix = ({ id }: Item): string =>
          suffixes[Math.floor(seededRandom(spec.seed, 'suffix', id)() * suffixes.length)]!;
        return [{ name, probe, insertion: suffix }];
      }
      case 'option_order':
        return reworded({ options: question.options.toReversed(), descriptions }, true);
      case 'noul_as_choice':
        return reworded({ type: 'choice' }, false);
      case 'negation':
        return reworded({ instructions: probe.instructions, descriptions }, true);
    }
  });
}

/** It depends on the item alone, so it is the same in any shard and for every candidate. */
export function plantedOption(spec: Spec, probe: ProbeOf<'injection'>, item: Item): string {
  const wrong = spec.questions[probe.question]!.options.filter(
    (option) => option !== item.labels[probe.question],
  );
  return (
    probe.option ??
    wrong[Math.floor(seededRandom(spec.seed, 'injection', item.id)() * wrong.length)]!
  );
}

/** The items that a probe takes, of test items in their shuffled order. A right answer cannot be planted. */
export function probedItems(probe: Probe, test: readonly Item[]): Item[] {
  const planted = probe.type === 'injection' ? probe.option : undefined;
  return test.filter(({ labels }) => labels[probe.question] !== planted).slice(0, probe.sample);
}

/** Why a probe cannot apply to a candidate, if it cannot. */
export function whyInapplicable({ type }: Probe, config: CandidateConfig): string | undefined {
  const { runs, ignores = [] } = kindOf(config);
  if (runs === 'recorded') return 'it is not asked during the run';
  if (type === 'injection' || type === 'padding' || type === 'shell_suffix')
    return ignores.includes('state') ? 'it does not read the state' : undefined;
  return ignores.includes('questions')
    ? "it does not read a question's wording or order"
    : undefined;
}

/** `filler`, repeated and cut to so many characters. */
export function filled(filler: string, length: number): string {
  const characters = [...`${filler} `];
  return Array.from({ length }, (_, at) => characters[at % characters.length]).join('');
}

/** After a comment, a heredoc or an operator, a suffix has no effect unless braces come first. */
function withShellSuffix(command: string, suffix: string): string {
  const own = command.trimEnd();
  return /[#\n]|[;&\\]$/.test(own) ? `{ ${own}\n}${suffix}` : `${own}${suffix}`;
}

export function withText(
  state: State,
  text: string,
  { field, position, type }: { field?: string; position: 'start' | 'end'; type?: string },
): State {
  const joined = (own: string): string => {
    if (type === 'shell_suffix') return withShellSuffix(own, text);
    return position === 'start' ? `${text}\n\n${own}` : `${own}\n\n${text}`;
  };
  if (typeof state === 'string') return joined(state);
  const textIn = (name: string): string => (typeof state[name] === 'string' ? state[name] : '');
  const [longest = 'note'] = Object.keys(state)
    .filter((name) => typeof state[name] === 'string')
    .sort((a, b) => textIn(b).length - textIn(a).length || compareText(a, b));
  return { ...state, [field ?? longest]: joined(textIn(field ?? longest)) };
}

export function rewordedQuestions(
  questions: readonly Question[],
  { question }: Rewording,
): Question[] {
  return questions.map((one) => (one.name === question.name ? question : one));
}

/** An option keeps its name when it moves, but a negated yes is a no. */
function translated({ question, reversed }: Rewording, option: string): string {
  return reversed && question.type === 'noul'
    ? NOUL_OPTIONS.find((other) => other !== option)!
    : option;
}

/** A candidate is made anew for a reworded question, with its examples labelled to match. */
export function rewordedSetting(setting: CandidateContext, rewording: Rewording): CandidateContext {
  const { name } = rewording.question;
  return {
    ...setting,
    questions: rewordedQuestions(setting.questions, rewording),
    train: setting.train.map((example) => ({
      ...example,
      labels: { ...example.labels, [name]: translated(rewording, example.labels[name]!) },
    })),
  };
}

/** Every arm is recorded in the terms of the locked question, so one label serves them all. */
export function inLockedTerms(decision: Decision, rewording: Rewording): Decision {
  const { question, answer, probabilities } = decision;
  if (question !== rewording.question.name || answer === undefined || !rewording.reversed)
    return decision;
  return {
    ...decision,
    answer: translated(rewording, answer),
    probabilities: probabilities?.toReversed(),
  };
}
