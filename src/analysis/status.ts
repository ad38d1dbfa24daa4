import type { RunRecord } from '../run/record.js';
import type { Summary } from './summary.js';

export function statusOf({ status, stopped }: RunRecord): Summary['status'] {
  return stopped && status !== 'exploratory' ? 'stopped' : status;
}
