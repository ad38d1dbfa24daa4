import { DateTime } from 'luxon';
import type { DateOrder } from './dataset-schema.js';

// The machine's zone, language and digits must not change a split.
const FIXED = { zone: 'utc', locale: 'en-US', numberingSystem: 'latn' } as const;
const LONGEST = 100;

const parsers = (...formats: string[]): ReturnType<typeof DateTime.buildFormatParser>[] =>
  formats.map((format) => DateTime.buildFormatParser(format, FIXED));

/** Days with their parts joined by spaces. `yy` also takes four digits. */
const IN_ANY_ORDER = parsers('yyyy M d', 'yyyy MMM d', 'MMM d yy', 'MMMM d yy');
const IN_ORDER = {
  dmy: parsers('d M yy', 'ddMMyyyy', 'd MMM yy', 'd MMMM yy'),
  mdy: parsers('M d yy', 'MMddyyyy', 'd MMM yy', 'd MMMM yy'),
  ymd: parsers('yy M d', 'yyyyMMdd', 'd MMM yyyy', 'd MMMM yyyy'),
};

const ZONE = String.raw`(?:(?:GMT|UTC?)?[+-]\d\d?(?::?\d\d)?|Z|GMT|UTC?|[ECMP][SD]T)`;
const CLOCK = new RegExp(
  String.raw`(?:T|\bat |[\s,])(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?(?:\s*([AP])\.?M\.?)?` +
    // Git puts the year between the clock and the zone.
    String.raw`( \d{4}\b)?\s*(${ZONE}(?![\w:]))?(?: UTC| \([\w ]+\))?`,
  'i',
);
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*/i;
/** The hours of the zones that RFC 2822 names. */
const STANDARD_HOURS: Record<string, number> = { E: -5, C: -6, M: -7, P: -8 };

/** Makes a reader that gives milliseconds since 1970, or NaN. A time with no zone is UTC. */
export function timeParser(order: DateOrder): (text: string) => number {
  const days = new Map<string, number>();
  return (text) => {
    if (text.length > LONGEST) return NaN;
    const clock = CLOCK.exec(text);
    const day = clock ? text.replace(clock[0], ` ${clock[5] ?? ''} `) : text;
    if (!days.has(day)) days.set(day, startOfDay(day, order));
    return days.get(day)! + (clock ? sinceMidnight(clock) : 0);
  };
}

function startOfDay(text: string, order: DateOrder): number {
  const parts = text
    .replace(WEEKDAY, '')
    .replace(/(?<=\d)(?:st|nd|rd|th)\b/i, '')
    .replace(/\bsept\b/i, 'Sep')
    .replace(/[\s,./-]+/g, ' ')
    .trim();
  for (const parser of [...IN_ANY_ORDER, ...IN_ORDER[order]]) {
    const day = DateTime.fromFormatParser(parts, parser, FIXED);
    if (day.isValid) return day.toMillis();
  }
  return NaN;
}

function sinceMidnight([, hours, minutes, seconds = '0', half, , zone = 'Z']: string[]): number {
  const [hour, minute, second] = [
    Number(hours),
    Number(minutes),
    Number(seconds.replace(',', '.')),
  ];
  if (hour > (half ? 12 : 23) || minute > 59 || second >= 61) return NaN;
  const ofDay = half ? (hour % 12) + (half.toUpperCase() === 'P' ? 12 : 0) : hour;
  return (ofDay * 60 + minute - offsetMinutes(zone.toUpperCase())) * 60_000 + second * 1000;
}

function offsetMinutes(zone: string): number {
  const [, sign, hours, minutes = '0'] = /([+-])(\d\d??):?(\d\d)?$/.exec(zone) ?? [];
  if (sign) {
    if (Number(hours) > 14 || Number(minutes) > 59) return NaN;
    return Number(`${sign}1`) * (Number(hours) * 60 + Number(minutes));
  }
  const standard = STANDARD_HOURS[zone[0]!];
  return standard === undefined ? 0 : (standard + (zone[1] === 'D' ? 1 : 0)) * 60;
}
