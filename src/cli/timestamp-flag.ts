import type { TimestampResult } from '../dating/timestamp-lock.js';
import { oneLine } from '../report/one-line.js';

export interface Stamping {
  timestamp?: string;
}

export function timestampLines(stamp: TimestampResult | undefined): string[] {
  if (!stamp) return [];
  return [
    `Timestamped at ${stamp.time} by ${oneLine(stamp.signer)} (SHA-256 ${stamp.fingerprint}).`,
    `Commit ${stamp.path} with the lock.`,
  ];
}
