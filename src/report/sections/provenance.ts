import type { Summary } from '../../analysis/summary/summary.js';
import { shortDigest } from '../../run/lock/lock.js';
import { absenceSentence, type GitEvidence } from '../../run/timestamps/evidence.js';
import type { TimestampSummary } from '../../run/timestamps/summarise-timestamps.js';
import { code, notes, type Block, type Section, type Text } from '../document.js';

const WHAT_A_DIGEST_SHOWS =
  'The digest identifies the spec, the data and the local inputs that this run used. It does not show that the plan came first: the times are from the clocks of the machines that did the work.';

const WHOM_TO_TRUST: Text = [
  'Anyone can run a timestamp authority, so a timestamp counts only if you trust its signer. ',
  code('prereg verify --tsa-ca FILE'),
  ' checks it against a root of your choice.',
];

export function provenanceSection(summary: Summary): Section {
  const { status, seen, lock, locked_at, seed, run } = summary;
  const isUnlocked = status === 'exploratory' && !seen;
  const binding: [string, Text][] = isUnlocked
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
      ...(isUnlocked ? [] : whatIsProven(summary)),
    ],
  };
}

function whatIsProven({ dating, lock }: Summary): Block[] {
  const stamps = dating?.timestamps ?? [];
  const sound = stamps.filter((stamp) => 'time' in stamp);
  return [
    { type: 'paragraph', text: WHAT_A_DIGEST_SHOWS },
    ...notes([
      ...(dating ? [commitNote(dating.git)] : []),
      ...stamps.map((stamp) => timestampNote(stamp, lock)),
      ...(sound.some((stamp) => stamp.lock === lock)
        ? []
        : ['This lock has no trusted timestamp.']),
      ...(sound.length > 0 ? [WHOM_TO_TRUST] : []),
      'Nothing rules out an earlier private run on the same data.',
    ]),
  ];
}

function commitNote(git: GitEvidence): Text {
  if ('absent' in git) return absenceSentence(git.absent);
  const among = git.shallow ? ' in a shallow clone' : '';
  const remote = git.on_remote ? 'a remote branch' : 'no remote branch';
  return [
    `The earliest commit${among} that holds this lock is `,
    code(git.commit),
    `, dated ${git.committed_at}. A git date is set by the committer, so it is not proof. As far as the clone knew when the run started, the commit was on ${remote}.`,
  ];
}

function timestampNote(stamp: TimestampSummary, lock: string): Text {
  const which = stamp.lock === lock ? 'this lock' : `the earlier lock ${shortDigest(stamp.lock)}`;
  if ('fault' in stamp) return `A timestamp of ${which} proves nothing: it ${stamp.fault}.`;
  const order = stamp.before_start
    ? 'That is before the start of the run, which is self-reported.'
    : 'That is after the self-reported start of the run, so it does not show that the lock came first.';
  return [
    `An RFC 3161 timestamp states that ${which} existed by ${stamp.time}. ${order} It is signed by `,
    code(stamp.signer),
    ', whose certificate has the SHA-256 ',
    code(stamp.fingerprint),
    '.',
  ];
}
