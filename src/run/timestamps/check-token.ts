import { createHash, X509Certificate } from 'node:crypto';
import { ObjectIdentifier, OctetString, Sequence } from 'asn1js';
import {
  AlgorithmIdentifier,
  Certificate,
  ContentInfo,
  getCrypto,
  SignedData,
  TSTInfo,
  type SignerInfo,
} from 'pkijs';
import { shortDigest } from '../lock/lock.js';
import { isForTimestamps, isValidAt, subjectOf } from './certificates.js';
import type { TokenFacts } from './evidence.js';
import { OID, STRONG_HASHES } from './oids.js';

export interface ValidToken {
  facts: TokenFacts;
  signer: X509Certificate;
  /** All that the token carries. Anyone can add to them. */
  certificates: X509Certificate[];
  nonce?: bigint;
}

/** Completes "the timestamp …". */
class Fault extends Error {}

function demand(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new Fault(fault);
}

/** Validates an RFC 3161 token, except for trust in its signer. It needs no network and no clock. */
export async function checkToken(
  der: Uint8Array,
  digest: string,
): Promise<ValidToken | { fault: string }> {
  try {
    return await validToken(der, digest);
  } catch (error) {
    return { fault: error instanceof Fault ? error.message : 'is not a readable RFC 3161 token' };
  }
}

async function validToken(der: Uint8Array, digest: string): Promise<ValidToken> {
  const { contentType, content: inner } = ContentInfo.fromBER(new Uint8Array(der)) as {
    contentType: string;
    content: unknown;
  };
  const signed = new SignedData({ schema: inner });
  const { eContentType, eContent } = signed.encapContentInfo;
  demand(
    contentType === OID.signedData && eContentType === OID.tstInfo,
    'is not an RFC 3161 token',
  );
  const content = Buffer.from(eContent!.getValue());
  const { messageImprint, genTime, nonce } = TSTInfo.fromBER(content);
  const imprint = Buffer.from(messageImprint.hashedMessage.getValue()).toString('hex');
  demand(
    messageImprint.hashAlgorithm.algorithmId === OID.sha256 && imprint === digest,
    `is for another lock (${shortDigest(imprint)}, not ${shortDigest(digest)})`,
  );

  demand(signed.signerInfos.length === 1, 'does not have exactly one signature');
  const signature = signed.signerInfos[0]!;
  const certificates = (signed.certificates ?? [])
    .filter((one) => one instanceof Certificate)
    .map((one) => new X509Certificate(Buffer.from(one.toSchema().toBER())));
  const signer = certificates.find(isNamedBy(signature));
  demand(signer, "lacks its signer's certificate");
  await checkSignature(signature, content, signer);
  demand(isForTimestamps(signer), 'was signed with a certificate that is not for time stamping');
  demand(isValidAt(signer, genTime), 'was signed with a certificate that was not valid then');

  const facts = {
    time: genTime.toISOString(),
    signer: subjectOf(signer),
    fingerprint: createHash('sha256').update(signer.raw).digest('hex'),
  };
  return { facts, signer, certificates, nonce: nonce?.toBigInt() };
}

function signedAttribute({ signedAttrs }: SignerInfo, id: string): unknown {
  return signedAttrs?.attributes.find(({ type }) => type === id)?.values[0];
}

/** The signature covers the hash of its certificate (RFC 5035), so no other can take its place. */
function isNamedBy(signature: SignerInfo): (certificate: X509Certificate) => boolean {
  const modern = signedAttribute(signature, OID.signingCertificateV2);
  const named = modern ?? signedAttribute(signature, OID.signingCertificate);
  demand(named, "does not name its signer's certificate");
  const fields = (value: unknown): unknown[] => (value as Sequence).valueBlock.value;
  const [first, second] = fields(fields(fields(named)[0])[0]);
  const [algorithm, hash] =
    first instanceof Sequence
      ? [new AlgorithmIdentifier({ schema: first }).algorithmId, second]
      : [modern ? OID.sha256 : OID.sha1, first];
  const name = algorithm === OID.sha1 ? 'SHA-1' : STRONG_HASHES.get(algorithm)!;
  return ({ raw }) => isHashOf(hash, name, raw);
}

function isHashOf(hash: unknown, algorithm: string, content: Buffer): boolean {
  const expected = createHash(algorithm).update(content).digest();
  return hash instanceof OctetString && expected.equals(Buffer.from(hash.getValue()));
}

async function checkSignature(
  info: SignerInfo,
  content: Buffer,
  signer: X509Certificate,
): Promise<void> {
  const hash = STRONG_HASHES.get(info.digestAlgorithm.algorithmId);
  demand(hash, 'is signed with a hash other than SHA-256, SHA-384 or SHA-512');
  const type = signedAttribute(info, OID.contentType);
  demand(
    type instanceof ObjectIdentifier && type.getValue() === OID.tstInfo,
    'has a signature that is not for a timestamp',
  );
  demand(
    isHashOf(signedAttribute(info, OID.messageDigest), hash, content),
    'was altered: its content is not what was signed',
  );
  const holds = await getCrypto(true).verifyWithPublicKey(
    info.signedAttrs!.encodedValue,
    info.signature,
    Certificate.fromBER(signer.raw).subjectPublicKeyInfo,
    info.signatureAlgorithm,
    // Only this identifier does not name the hash algorithm.
    info.signatureAlgorithm.algorithmId === OID.rsaEncryption ? hash : undefined,
  );
  demand(holds, 'was altered: its signature does not hold');
}
