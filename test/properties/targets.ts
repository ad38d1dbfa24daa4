import fc from 'fast-check';
import * as hash from './hash.js';
import * as log from './log.js';
import * as rules from './rules.js';

/** Noise, one piece repeated, or a sound sample with some bytes replaced. */
const bytesNear = (sample: string) =>
  fc.oneof(
    fc.uint8Array({ maxLength: 3000, size: 'max' }).map((bytes) => Buffer.from(bytes)),
    fc.tuple(fc.nat(sample.length), fc.nat(4), fc.nat(1500)).map(([at, length, times]) => {
      return Buffer.from(sample.slice(at, at + length).repeat(times));
    }),
    fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 }).map((changes) => {
      const bytes = Buffer.from(sample);
      for (const [place, byte] of changes) bytes[place % bytes.length] = byte;
      return bytes;
    }),
  );

/** Every property, by name. `npm test` runs each briefly with one seed, `npm run fuzz` at length. */
export const PROPERTIES = Object.entries({ rules, hash, log }).flatMap(
  ([target, { properties, onBytes, SAMPLE }]) =>
    Object.entries({
      ...properties,
      'no bytes crash it': fc.asyncProperty(bytesNear(SAMPLE), async (bytes) => onBytes(bytes)),
    }).map(([name, property]) => [`${target}: ${name}`, property] as const),
);
