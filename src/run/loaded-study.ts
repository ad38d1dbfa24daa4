import { kindOf } from '../candidates/kinds.js';
import { drawShots } from '../candidates/training/shots.js';
import { questionsFor } from '../candidates/wording.js';
import type { CandidateConfig, CandidateContext, NumberSource } from '../core/candidate.js';
import { SPLITS, type Dataset, type Item, type State, type StudyRows } from '../core/item.js';
import { Masker } from '../core/masking/masker.js';
import type { Problem } from '../core/support/errors.js';
import type { Json } from '../core/support/json.js';
import type { Progress } from '../core/support/progress.js';
import { mapValues } from '../core/support/records.js';
import { cellNumber } from '../data/cell-number.js';
import { cellAt as valueAtPath } from '../data/cell-path.js';
import type { Source } from '../data/dataset-schema.js';
import { SOURCE_KEYS } from '../data/read-tables.js';
import { curvesOf, type CurvePoint } from '../spec/curves.js';
import type { SpecFile } from '../spec/read-spec.js';
import type { ResolvedSpec } from '../spec/schema.js';

/** A spec with its data, ready to lock or run. */
export interface LoadedStudy {
  file: SpecFile;
  spec: ResolvedSpec;
  items: StudyRows;
}

/** What a candidate may know of a study. No label of a row that it is tested on passes through here. */
export function contextOf(
  study: Omit<LoadedStudy, 'spec'> & {
    spec: Pick<ResolvedSpec, 'seed' | 'questions' | 'candidates' | 'dataset' | 'point'>;
  },
  name: string,
  progress: Progress,
  heldOut?: number,
): CandidateContext {
  const isOwn = ({ candidate }: CurvePoint): boolean => candidate === name;
  const curve = [...curvesOf(study.spec).values()].find((points) => points.some(isOwn));
  const drawn = ({ shots, question }: CurvePoint): readonly Item[] =>
    drawShots(study.items.train, shots, question, study.spec.seed);
  const own = curve?.find(isOwn);
  const largest = curve?.findLast(({ question }) => question === own?.question);
  const train = own ? drawn(own) : study.items.train;
  const config = study.spec.candidates[name]!;
  const source = kindOf(config).reads?.(config);
  const byFold = learnsByFold(study, name);
  const learnt = byFold ? study.items.test.filter(({ fold }) => fold !== heldOut) : train;
  const setting = {
    name,
    folder: study.file.folder,
    encoding: study.spec.dataset.encoding,
    seed: study.spec.seed,
    questions: questionsFor(config, Object.values(study.spec.questions)),
    train: train.map(({ state, labels, group }) => ({ state, labels, group })),
    ...(largest && { pool: drawn(largest).map(({ state }) => state) }),
    ...(source && { numbers: numbersOf(source, study.items, learnt) }),
    holdsCommands: study.spec.point?.type === 'approval',
    testIds: study.items.test.map((item) => item.id),
    progress,
  };
  const context = byFold ? withFolds(setting, study.items.test, heldOut) : setting;
  const kind = kindOf(config);
  // A gate holds the rows of a kind that cannot save what it learnt, so the study uses them masked.
  return kind.supervised?.(config) && !kind.save ? withMaskedRows(context) : context;
}

function withMaskedRows(context: CandidateContext): CandidateContext {
  const masker = new Masker();
  const train = context.train.map(({ state, labels, group }) => ({
    state: masker.json(state) as State,
    labels,
    group: group && masker.key(group),
  }));
  return { ...context, train };
}

export function learnsByFold(
  { spec, items }: Parameters<typeof contextOf>[0],
  name: string,
): boolean {
  const config = spec.candidates[name]!;
  const kind = kindOf(config);
  const learns = kind.supervised?.(config) ?? kind.reads?.(config).learns;
  return items.test[0]?.fold !== undefined && learns === true;
}

/** The tables that a study reads: its dataset, labels and recorded answers. */
export function sourcesOf({ dataset, candidates }: ResolvedSpec): Source[] {
  const recorded = Object.values(candidates).flatMap(
    (config) => kindOf(config).answersTable?.(config) ?? [],
  );
  return [
    ...SOURCE_KEYS.map((key) => dataset[key]).filter(
      (source) => source !== undefined && typeof source !== 'number',
    ),
    ...(dataset.labels === undefined ? [] : [dataset.labels]),
    // A lock has resolved `use:` into a download.
    ...recorded.map(({ source }) => source as Source),
  ];
}

/**
 * A candidate's context under cross-validation. It is trained on every fold except `heldOut`, and
 * tested on that one. Without `heldOut` it is trained on all folds, as an exported model is.
 */
function withFolds(
  setting: CandidateContext,
  test: readonly Item[],
  heldOut?: number,
): CandidateContext {
  const train = test
    .filter(({ fold }) => fold !== heldOut)
    .map(({ state, labels, group }) => ({ state, labels, group }));
  return { ...setting, train, pool: test.map(({ state }) => state) };
}

export function cellAt(
  { cells, state }: Item,
  { column, field }: Omit<NumberSource, 'learns'>,
): Json | undefined {
  if (column !== undefined) return cells[column];
  return typeof state === 'string' || field === undefined ? undefined : valueAtPath(state, field);
}

export function numberAt(item: Item, source: Omit<NumberSource, 'learns'>): number {
  return cellNumber(cellAt(item, source), item.origin?.notation((source.column ?? source.field)!));
}

/** The one column that a candidate reads. `train` holds the items of its `CandidateContext.train`. */
function numbersOf(
  source: NumberSource,
  items: Dataset,
  train: readonly Item[],
): CandidateContext['numbers'] {
  const numberOf = (item: Item): number => numberAt(item, source);
  const all = SPLITS.flatMap((split) => items[split]);
  return {
    byId: new Map(all.map((item) => [item.id, numberOf(item)])),
    train: train.map(numberOf),
  };
}

const MOST = 10;
const MADE_UP = 'This is a trial, to see that the model answers.';

/** States to try a candidate on, none of them from test. Without other rows, one is made up. */
export function trialStates({ items }: Pick<LoadedStudy, 'items'>): State[] {
  const others = items.train.length > 0 ? items.train : items.calibration;
  if (others.length > 0) return others.slice(0, MOST).map(({ state }) => state);
  const shape = items.test[0]!.state;
  return [typeof shape === 'string' ? MADE_UP : mapValues(shape, () => MADE_UP)];
}

/** Adds the candidate's name and its place in the spec to a problem. */
export function ofCandidate(name: string, problem: Problem): Problem {
  const path = ['candidates', name, ...(problem.path ?? [])];
  return { ...problem, path, message: `candidate "${name}": ${problem.message}` };
}

/** Lists what this machine is missing to run a candidate, such as an API key. */
export function lackedBy(config: CandidateConfig, setting: CandidateContext): Problem[] {
  const lacking = kindOf(config).lacks?.(config, setting) ?? [];
  return lacking.map((problem) => ofCandidate(setting.name, { ...problem, warning: false }));
}
