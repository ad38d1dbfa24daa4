import type { Figure } from '../analysis/summary/summary.js';
import { notesOf, sentenceOf, type Explained, type Note } from '../core/note.js';

export type Remark = [subject: string, sentence: string];

/** Explains a missing estimate. */
export function whyNoEstimate({ estimate, coded }: Pick<Figure, 'estimate' | 'coded'>): Note[] {
  return estimate === null && coded?.reason ? [{ ...coded.reason, lead: 'Undefined. ' }] : [];
}

/** Explains the missing bounds of an estimate. */
export function whyNoInterval({ estimate, coded }: Figure): Note[] {
  return estimate !== null && coded?.reason ? [coded.reason] : [];
}

/** The notes that matter in a table that shows no interval. */
export const estimateNotes = (figure: Explained): Note[] =>
  notesOf(figure).filter(({ about }) => about !== 'interval');

export const remarkOf = (said: Note): string => `${said.lead ?? ''}${sentenceOf(said)}`;

/** Merges identical sentences, and prefixes each with all the subjects that it applies to. */
export function groupedRemarks(remarks: readonly Remark[], joint = ': '): string[] {
  const subjects = new Map<string, Set<string>>();
  for (const [subject, said] of remarks) {
    subjects.set(said, (subjects.get(said) ?? new Set<string>()).add(subject));
  }
  return [...subjects].map(([said, names]) => `${[...names].join(', ')}${joint}${said}`);
}

/** As `groupedRemarks`, for a table of candidates by metrics: "AUROC, ECE of jev, nano: …". */
export function gridRemarks(
  candidates: readonly string[],
  metrics: readonly { title: string; remarks: (candidate: string) => Note[] }[],
): string[] {
  return groupedRemarks(
    metrics.flatMap(({ title, remarks }) =>
      groupedRemarks(
        candidates.flatMap((name) =>
          remarks(name).map((said): Remark => [name, unnamed(name, said)]),
        ),
      ).map((line): Remark => [title, line]),
    ),
    ' of ',
  );
}

/** Leaves out the candidate's name, so that the sentences of several candidates can be merged. */
function unnamed(name: string, said: Note): string {
  return remarkOf(said.candidate === name ? { ...said, candidate: 'The candidate' } : said);
}
