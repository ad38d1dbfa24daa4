import type { HttpReply } from './transport.js';

const AMOUNT = /^\d+(\.\d+)?$/;
/** Gemini's `retryDelay`, or a phrase such as "try again in 1.5s". */
const DELAY_IN_BODY =
  /(?:retry_?delay\W+|(?:retry|try again) (?:in|after) )(\d+(?:\.\d+)?) ?(ms|s)/i;

/** The milliseconds that a server asks us to wait, from its headers or else its error text. */
export function retryDelay(
  headers: HttpReply['headers'] | undefined,
  text: string,
): number | undefined {
  const exact = String(headers?.['retry-after-ms'] ?? '');
  if (AMOUNT.test(exact)) return Number(exact);
  const after = String(headers?.['retry-after'] ?? '');
  if (AMOUNT.test(after)) return Number(after) * 1000;
  const date = /[a-z]/i.test(after) ? Date.parse(after) : NaN;
  if (!Number.isNaN(date)) return Math.max(0, date - Date.now());
  const [, amount, unit] = DELAY_IN_BODY.exec(text) ?? [];
  return unit === undefined ? undefined : Number(amount) * (unit.toLowerCase() === 's' ? 1000 : 1);
}
