import type { Summary } from '../../analysis/summary.js';
import { code, type Section, type Text } from '../document.js';

const WHAT_A_DIGEST_SHOWS =
  'The digest identifies the spec, the data and the local inputs that this run used. It does not show that the plan came first: the times are from the clocks of the machines that did the work.';

export function provenanceSection({ status, lock, locked_at, seed, run }: Summary): Section {
  const binding: [string, Text][] =
    status === 'exploratory'
      ? [['Digest of the inputs', code(lock)]]
      : [
          ['Lock digest', code(lock)],
          ['Locked', locked_at],
        ];
  return {
    title: 'Provenance',
    blocks: [
      {
        type: 'facts',
        facts: [
          ...binding,
          ['Run started', run.started_at],
          ['Run finished', run.finished_at ?? 'not finished'],
          ['Seed', String(seed)],
        ],
      },
      ...(status === 'exploratory'
        ? []
        : [{ type: 'paragraph', text: WHAT_A_DIGEST_SHOWS } as const]),
    ],
  };
}
