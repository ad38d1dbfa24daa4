/** Why a figure is missing, or what to know about it. Programs read `code` and the fields. */
export interface Note {
  code: string;
  /** The candidate that the note is about. The sentence then starts with its name. */
  candidate?: string;
  /** The sentence, after the candidate's name if there is one. */
  says: string;
  /** Present if the note concerns only the interval. */
  about?: 'interval';
  [field: string]: string | number | undefined;
}

export const note = (code: string, says: string, fields?: Partial<Note>): Note => ({
  code,
  says,
  ...fields,
});

export const sentenceOf = ({ candidate, says }: Note): string =>
  candidate === undefined ? says : `${candidate} ${says}`;

export interface Explained {
  /** Present if and only if the estimate or a bound is null. */
  reason?: string;
  /** Caveats to show next to the figure. */
  notes: string[];
  /** The same reason and notes for programs. Absent if there are none. */
  coded?: { reason?: Note; notes: Note[] };
}

/** A figure's reason and notes, as sentences and with their codes. Repeated notes stand once. */
export function explained(reason: Note | undefined, all: readonly Note[]): Explained {
  const distinct = new Map(all.map((one) => [sentenceOf(one), one]));
  if (!reason && distinct.size === 0) return { notes: [] };
  return {
    ...(reason && { reason: sentenceOf(reason) }),
    notes: [...distinct.keys()],
    coded: { ...(reason && { reason }), notes: [...distinct.values()] },
  };
}

export const notesOf = ({ coded }: Explained): Note[] => coded?.notes ?? [];
