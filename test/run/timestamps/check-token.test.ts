// Tokens come from `openssl ts`, and `openssl ts -verify` gives the second opinion on each.
import { expect } from 'vitest';
import { rootOf } from '../../../src/run/timestamps/certificates.js';
import { checkToken } from '../../../src/run/timestamps/check-token.js';
import { readRoots } from '../../../src/run/timestamps/timestamp-problems.js';
import { testWith } from '../../helpers/resources.js';
import { authority } from './authority.js';

const [LOCK, OTHER] = ['ab'.repeat(32), 'cd'.repeat(32)];

async function rootFor(token, file, time = new Date()) {
  const { signer, certificates } = await checkToken(token, LOCK);
  return rootOf(signer, certificates, await readRoots(file), time)?.subject;
}

for (const [key, ess] of [
  ['rsa', 'sha1'],
  ['ecdsa', 'sha256'],
  ['ecdsa', 'sha512'],
]) {
  testWith(['openssl'], `${key}, named by ${ess}: only the untouched token holds`, async () => {
    const tsa = authority({ key, ess });
    const token = tsa.token(LOCK);
    const { facts } = await checkToken(token, LOCK);
    expect(tsa.accepts(token, LOCK)).toBe(true);
    const shown = String(tsa.openssl('ts -reply -config ssl.cnf -token_in -in token -text'));
    const printed = String(tsa.openssl('x509 -in signer.pem -noout -fingerprint -sha256'));
    expect(facts).toEqual({
      time: new Date(/Time stamp: (.*)/.exec(shown)[1]).toISOString(),
      signer: 'CN=signer',
      fingerprint: printed.split('=')[1].replace(/\W/g, '').toLowerCase(),
    });
    expect(await rootFor(token, tsa.root)).toBe('CN=root');

    const flipped = (at) => Buffer.from(token).fill(token[at] ^ 1, at, at + 1);
    const year = token.indexOf(facts.time.replace(/\D/g, '').slice(0, 14)) + 3;
    const moved = Buffer.from(token.toString('hex').replace(LOCK, OTHER), 'hex');
    for (const [bad, digest, fault] of [
      [token, OTHER, /another lock/],
      [moved, OTHER, /not what was signed/],
      [flipped(year), LOCK, /not what was signed/],
      [flipped(token.length - 1), LOCK, /signature does not hold/],
      [token.subarray(0, 200), LOCK, /not a readable/],
    ]) {
      expect((await checkToken(bad, digest)).fault).toMatch(fault);
      expect(tsa.accepts(bad, digest)).toBe(false);
    }
  });
}

testWith(
  ['openssl'],
  "a root of the same name, Node's, or an expired one vouch for nothing",
  async () => {
    const [tsa, stranger] = [authority(), authority()];
    const token = tsa.token(LOCK);
    expect(stranger.accepts(token, LOCK)).toBe(false);
    expect(await rootFor(token, stranger.root)).toBeUndefined();
    expect(await rootFor(token, undefined)).toBeUndefined();
    expect(await rootFor(token, tsa.root, new Date(Date.now() + 3 * 86_400_000))).toBeUndefined();
  },
);

testWith(
  ['openssl'],
  'an intermediate must be an authority that may vouch for clocks',
  async () => {
    for (const issuer of [
      'basicConstraints = critical, CA:false',
      'basicConstraints = critical, CA:true\nextendedKeyUsage = serverAuth',
      'basicConstraints = critical, CA:true\n1.2.3.4 = critical, ASN1:NULL',
    ]) {
      const tsa = authority({ issuer });
      expect(await rootFor(tsa.token(LOCK), tsa.root)).toBeUndefined();
    }
  },
);

testWith(['openssl'], 'the signer must be for time stamping, and valid at that time', async () => {
  const tsa = authority();
  tsa.write('token', tsa.token(LOCK));
  const info = tsa.openssl('cms -verify -noverify -binary -inform DER -in token');
  const signedBy = (name, content) => {
    tsa.write('info', content);
    return tsa.openssl(
      `cms -sign -cades -binary -nodetach -econtent_type id-smime-ct-TSTInfo -md sha256 -in info -signer ${name}.pem -inkey ${name}.key -certfile issuer.pem -outform DER`,
    );
  };
  expect(await checkToken(signedBy('signer', info), LOCK)).toHaveProperty('facts');

  tsa.certify('server', 'issuer');
  const byServer = signedBy('server', info);
  expect((await checkToken(byServer, LOCK)).fault).toMatch(/not for time stamping/);
  expect(tsa.accepts(byServer, LOCK)).toBe(false);

  const early = Buffer.from(
    info.toString('latin1').replace(/\d{14}Z/, '20010101000000Z'),
    'latin1',
  );
  expect((await checkToken(signedBy('signer', early), LOCK)).fault).toMatch(/not valid then/);
});
