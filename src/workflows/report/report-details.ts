import { excerpt } from '../../analysis/inspect/item-answers.js';
import { itemTable } from '../../analysis/inspect/item-table.js';
import type { Summary } from '../../analysis/summary/summary.js';
import { kindOf } from '../../candidates/kinds.js';
import type { CandidateConfig } from '../../core/candidate.js';
import type { Item } from '../../core/item.js';
import { count } from '../../core/support/format.js';
import type { Progress } from '../../core/support/progress.js';
import type { Location, ReportDetails } from '../../report/details.js';
import type { Decision } from '../../run/decision.js';
import type { RunWithData } from '../../run/open-run.js';
import { scoreRun } from '../inspect/score-run.js';
import { sourcesOf } from '../publish/data-files.js';
import { gateScenarios } from './gate-scenarios.js';

/** The explorer reads the decisions a second time, which would slow a larger run down. */
const MOST_DECISIONS = 300_000;

export interface ReportForm {
  form: Location['form'];
  /** Whether texts, labels and the names of groups are shown. */
  withData: boolean;
}

export interface Rendering {
  /** The run's decisions, if they were already read. */
  decisions?: readonly Decision[];
  progress?: Progress;
}

export async function reportDetails(
  summary: Summary,
  run: RunWithData,
  { form, withData }: ReportForm,
  { decisions, progress }: Rendering = {},
): Promise<ReportDetails> {
  const spec = run.lock.resolved;
  const names = Object.keys(spec.candidates);
  const details: ReportDetails = {
    location: {
      form,
      localData: sourcesOf(spec).some((source) => typeof source === 'string'),
      unbundled: names.filter((name) => needsOwnFiles(spec.candidates[name]!)),
    },
    ...(withData && { errors: errorDetails(summary, run.dataset.test) }),
  };
  // Such a study is published without its answers, so its page must not hold them either.
  if (form === 'summary-only') return details;
  const size = summary.dataset.rows.test * names.length * Object.keys(spec.questions).length;
  if (size > MOST_DECISIONS) {
    const tooLarge = `This page has no explorer, because the run has over ${count(MOST_DECISIONS)} test decisions. Use prereg compare and prereg inspect.`;
    return { ...details, tooLarge };
  }
  progress?.({ task: 'rendering the report' });
  const study = await scoreRun(run, decisions);
  return { ...details, gates: gateScenarios(study), items: itemTable(study, { withData }) };
}

function needsOwnFiles(config: CandidateConfig): boolean {
  const kind = kindOf(config);
  if (kind.answersTable) return false;
  // A `model` is a path only if it is relative, or the lock's stand-in for an absolute one.
  const isPath = (key: string, value: unknown): boolean =>
    typeof value === 'string' && (key !== 'model' || /^[.<]/.test(value));
  return kind.ownCode ?? (kind.pathKeys ?? []).some((key) => isPath(key, config[key]));
}

function errorDetails(summary: Summary, test: readonly Item[]): ReportDetails['errors'] {
  const named = new Set(
    Object.values(summary.candidates)
      .flatMap(({ questions }) => Object.values(questions))
      .flatMap(({ diagnostics }) => diagnostics?.confident_errors ?? [])
      .map(({ id }) => id),
  );
  return Object.fromEntries(
    test
      .filter(({ id }) => named.has(id))
      .map(({ id, state, labels }) => [id, { text: excerpt(state), labels }]),
  );
}
