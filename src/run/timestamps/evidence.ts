import { z } from 'zod';
import { readStored, writeStored } from '../../core/support/stored.js';
import { besideSpec } from '../lock/lock-file.js';

const gitAbsenceSchema = z.enum(['no git', 'no repository', 'not committed', 'unreadable']);

const lockCommitSchema = z.object({
  commit: z.string(),
  /** The time that the committer stated, which proves nothing. */
  committed_at: z.string(),
  /** Whether a remote-tracking branch contained the commit. No remote is contacted. */
  on_remote: z.boolean(),
  /** Present if the clone lacked older commits. */
  shallow: z.literal(true).optional(),
});

const storedTokenSchema = z.object({
  /** The digest of the lock that was timestamped. */
  lock: z.string(),
  /** An RFC 3161 TimeStampToken: DER, in base64. */
  token: z.string(),
});

/** The evidence of a lock's date that existed when a run started. It is stored in run.json. */
export const dateEvidenceSchema = z.object({
  git: z.union([lockCommitSchema, z.object({ absent: gitAbsenceSchema })]),
  /** The tokens for this lock and for those that it amends. */
  timestamps: z.array(storedTokenSchema),
});

export type DateEvidence = z.infer<typeof dateEvidenceSchema>;
export type GitEvidence = DateEvidence['git'];
export type GitAbsence = z.infer<typeof gitAbsenceSchema>;
export type LockCommit = z.infer<typeof lockCommitSchema>;
export type StoredToken = z.infer<typeof storedTokenSchema>;

/** What a valid token states. Each reader decides whether to trust its signer. */
export interface TokenFacts {
  time: string;
  /** The subject of the signer's certificate. */
  signer: string;
  /** The SHA-256 of that certificate. */
  fingerprint: string;
}

const CAUSES: Record<GitAbsence, string> = {
  'no git': 'git was not installed',
  'no repository': 'the spec was in no git repository',
  'not committed': 'the lock was not committed',
  unreadable: 'git could not read the repository',
};

export function absenceSentence(absent: GitAbsence): string {
  return `No commit dates the lock: when the run started, ${CAUSES[absent]}.`;
}

const TIMESTAMPS_FORMAT = 1;

const timestampsSchema = z.object({ tokens: z.array(storedTokenSchema) });

export function timestampsPath(specPath: string): string {
  return besideSpec(specPath, '.timestamps.json');
}

export async function readTokens(file: string): Promise<StoredToken[]> {
  return (await readStored(file, TIMESTAMPS_FORMAT, timestampsSchema))?.tokens ?? [];
}

/** Older tokens are kept, because the oldest one is the strongest evidence. */
export async function addToken(file: string, token: StoredToken): Promise<void> {
  const stored = { format: TIMESTAMPS_FORMAT, tokens: [...(await readTokens(file)), token] };
  await writeStored(file, stored);
}
