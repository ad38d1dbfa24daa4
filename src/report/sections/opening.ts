import type { Summary } from '../../analysis/summary/summary.js';
import { seenSentence } from '../../core/status.js';
import { count, counted } from '../../core/support/format.js';
import { RUN_FILES } from '../../run/run-folder.js';
import { answerOf } from '../answer.js';
import type { ReportDetails } from '../details.js';
import { code, muted, notes, strong, type Block, type Section } from '../document.js';
import { overviewFigure } from '../figures/overview.js';
import { relockWarning } from './history.js';
import { fileLinks, relatedStudies } from './reproduce.js';
import { verdictList } from './verdicts.js';

/** The first screen of a full report. */
export function openingSection(summary: Summary, { location }: ReportDetails): Section {
  return {
    blocks: [
      ...statusBlocks(summary),
      answerOf(summary),
      ...relatedStudies(location?.related, RUN_FILES.html, '../'),
      ...overviewFigure(summary),
      ...verdictList(summary),
      ...cautions(summary),
      ...fileLinks(location),
    ],
  };
}

export function briefOpeningSection(summary: Summary): Section {
  return { blocks: [...statusBlocks(summary), answerOf(summary, { brief: true })] };
}

export function warningsSection(summary: Summary): Section {
  return { title: 'Warnings', blocks: cautions(summary) };
}

export function cautions({ disclosures = [], warnings }: Summary): Block[] {
  return [
    ...notes(warnings, 'warning'),
    ...notes(disclosures.map((text) => [strong('Disclosed:'), ` ${text}`])),
  ];
}

const CAUTIONS: Record<Summary['status'], string> = {
  confirmatory: '',
  exploratory: 'This run was not locked, so its verdicts confirm nothing.',
  amended: 'The plan was changed after it was first locked.',
  stopped:
    'This run ended early. Ordinary intervals are valid only if the decision to stop did not depend on the results.',
};

const EXPLORED = {
  dev: 'Every figure is from dev rows, also where this report says "test". No test row was asked, so a lock on those can still confirm what you find.',
  test: 'This run scored test rows without a lock. It confirms nothing, and nor will a later lock on these rows.',
};

export const REANALYSED =
  'An earlier version recorded this run. These figures come from a new analysis of its decisions, by the current methods.';

function statusBlocks(summary: Summary): Block[] {
  const { status, stopped, id, lock, dataset, history, gate, run } = summary;
  const { amendments = [], recorded, seen: explored } = summary;
  const facts = [
    code(id),
    muted(` · ${counted(dataset.rows.test, `${dataset.scored ?? 'test'} row`)}`),
  ];
  if (status !== 'exploratory' || explored) facts.push(muted(' · lock '), code(lock.slice(0, 12)));
  if (history) facts.push(muted(` · run ${history.number} of ${history.runs.length}`));
  const seen = status === 'amended' && amendments.some(({ results_seen }) => results_seen);
  let caution = seen ? 'The plan was changed after results had been seen.' : CAUTIONS[status];
  if (dataset.scored) caution = EXPLORED[dataset.scored];
  if (dataset.scored === 'dev' && gate && dataset.rows.calibration === 0)
    caution += ' No calibration row was asked either, so a gate cannot be certified here.';
  if (explored) caution = `${seenSentence(explored)}, so this run confirms nothing.`;
  const blocks: Block[] =
    status === 'confirmatory'
      ? [{ type: 'paragraph', text: [strong('Confirmatory'), muted(' · '), ...facts] }]
      : [
          { type: 'paragraph', text: facts },
          { type: 'banner', label: status.toUpperCase(), text: caution },
        ];
  blocks.push(...notes(relockWarning(summary), 'warning'));
  if (recorded) blocks.push({ type: 'paragraph', text: REANALYSED });
  for (const [name, hash] of Object.entries(run.code ?? {})) {
    const text = `The rows and the rules are fixed, but ${name} is under test: this run had the code ${hash}. Code that was changed to suit these rows scores higher than it will on new ones.`;
    blocks.push({ type: 'paragraph', text });
  }
  if (stopped) {
    const reach = `${count(dataset.rows.test)} of ${counted(stopped.planned, 'test item')}`;
    const text = `It covers the ${reach} that every candidate reached. Why it was stopped: ${stopped.reason}`;
    blocks.push({ type: 'paragraph', text });
  }
  return blocks;
}
