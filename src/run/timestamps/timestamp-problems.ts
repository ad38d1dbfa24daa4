import { X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { z } from 'zod';
import { InputError, type Problem } from '../../core/support/errors.js';
import { unreadable } from '../../core/support/files.js';
import { oneLine } from '../../core/support/format.js';
import { canonicalJson } from '../../core/support/json.js';
import { readStored } from '../../core/support/stored.js';
import { shortDigest } from '../lock/lock.js';
import type { StoredRun } from '../open-run.js';
import { RUN_FILES } from '../run-folder.js';
import type { StoredToken } from './evidence.js';
import { digestsIn } from './gather-evidence.js';
import { summariseDating } from './summarise-timestamps.js';

export interface TimestampOptions {
  /** A file of root certificates to use in place of Node's. The lock must then have a trusted token. */
  tsaCa?: string;
  /** Gets a sentence for each token that is trusted. */
  onTrusted?: (sentence: string) => void;
}

/** Checks a run's timestamps. A timestamp that is valid but proves nothing gives a `warning`. */
export async function timestampProblems(
  run: StoredRun,
  { tsaCa, onTrusted }: TimestampOptions = {},
): Promise<Problem[]> {
  const file = join(run.folder, RUN_FILES.record);
  const tokens = run.record.dating?.timestamps ?? [];
  const problems = await summaryProblems(run);
  if (tokens.length === 0 && tsaCa === undefined) return problems;

  const roots = await readRoots(tsaCa);
  let dated = false;
  for (const token of tokens) {
    const name = `the timestamp of the lock ${shortDigest(token.lock)}`;
    const found = await judge(token, run, roots);
    if (typeof found === 'string') onTrusted?.(`${name} ${found}`);
    else problems.push({ file, ...found, message: `${name} ${found.message}` });
    dated ||= typeof found === 'string' && token.lock === run.lock.digest;
  }
  if (tsaCa !== undefined && !dated) {
    const message = `no timestamp from under a root in ${tsaCa} dates this run's lock before its start`;
    // The warnings about tokens then explain the failure, so they become errors.
    return [...problems.map((problem) => ({ ...problem, warning: false })), { file, message }];
  }
  return problems;
}

/** A problem, or what the token proves. */
async function judge(
  { lock, token }: StoredToken,
  run: StoredRun,
  roots: readonly X509Certificate[],
): Promise<Problem | string> {
  if (!digestsIn(run.lock).includes(lock)) return { message: 'is for no lock of this run' };
  const { checkToken } = await import('./check-token.js');
  const { rootOf, subjectOf } = await import('./certificates.js');
  const checked = await checkToken(Buffer.from(token, 'base64'), lock);
  if ('fault' in checked) return { message: checked.fault };

  const { time, signer, fingerprint } = checked.facts;
  const signed = `signed by ${oneLine(signer)} (SHA-256 ${fingerprint})`;
  const root = rootOf(checked.signer, checked.certificates, roots, new Date(time));
  if (!root) {
    return {
      message: `is not trusted: it is ${signed}, whose certificate does not chain to a trusted root`,
      hint: "Anyone can run an authority. If you trust this one, get its root from it, not from the run's author, and give --tsa-ca FILE.",
      warning: true,
    };
  }
  const start = run.record.started_at;
  if (!(Date.parse(time) <= Date.parse(start)))
    return { message: `is of ${time}, after the run's stated start, ${start}`, warning: true };
  return `shows that it existed by ${time}: ${signed}, under the root ${oneLine(subjectOf(root))}`;
}

async function summaryProblems({ folder, record }: StoredRun): Promise<Problem[]> {
  const file = join(folder, RUN_FILES.summary);
  const summary = await readStored(file, Infinity, z.object({ dating: z.unknown().optional() }));
  const { dating = null } = await summariseDating(record);
  if (!summary || canonicalJson(summary.dating ?? null) === canonicalJson(dating)) return [];
  return [{ file, message: `dating is not what the evidence in ${RUN_FILES.record} gives` }];
}

const PEM = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** The certificates in a PEM or DER file, or with no file those that Node ships. */
export async function readRoots(file?: string): Promise<X509Certificate[]> {
  if (file === undefined) return rootCertificates.map((pem) => new X509Certificate(pem));
  const bytes = await readFile(file).catch((error: unknown) => {
    throw unreadable(file, error);
  });
  try {
    return (bytes.toString().match(PEM) ?? [bytes]).map((one) => new X509Certificate(one));
  } catch {
    const hint = "Give the authority's root certificate, as PEM or DER.";
    throw new InputError({ file, message: 'this is not a certificate', hint });
  }
}
