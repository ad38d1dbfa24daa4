import { oneLine } from '../core/support/format.js';
import type { TimestampResult } from '../run/timestamps/timestamp-lock.js';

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
